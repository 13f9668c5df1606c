//! What the usual work costs, in requests.

use uaix_core::memory::NewEntry;

use crate::fixture::{Fixture, path, persona, project};
use crate::wire::WRITE;

#[test]
#[ignore = "needs a DynamoDB emulator in UAIX_TEST_DYNAMO"]
fn the_usual_calls_take_few_requests() {
    let fixture = Fixture::new();
    let project = project(&fixture.wired);
    project.import("mira", &persona(27)).unwrap();
    assert_eq!(
        fixture
            .wire
            .mend()
            .iter()
            .filter(|operation| *operation == WRITE)
            .count(),
        1
    );

    // The first asks whether the loading of a save was cut off.
    let mira = project.package("mira").unwrap();
    assert_eq!(fixture.wire.mend(), ["GetItem", "GetItem", "BatchGetItem"]);

    let packet = mira.boot().unwrap();
    assert_eq!(fixture.wire.mend(), ["GetItem", "BatchGetItem"]);

    let record = packet
        .records()
        .iter()
        .find(|r| r.logical_path().as_str() == path(0));
    mira.put(path(0), "Changed.\n", record.unwrap().revision_id())
        .unwrap();
    assert_eq!(fixture.wire.mend(), ["GetItem", WRITE]);

    // A key's receipt is read with the state.
    let keyed = mira.with_key("rain").unwrap();
    keyed
        .append("notes", ["It rained."; 90].map(NewEntry::new))
        .unwrap();
    assert_eq!(fixture.wire.mend(), ["TransactGetItems", WRITE]);
}
