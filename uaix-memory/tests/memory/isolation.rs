//! No hit crosses a package, project, context, clearance or timeline.

use uaix_core::store::MemoryStore;
use uaix_core::{Binding, Engine, Grant, Package, Sensitivity};
use uaix_memory::{Context, Memory, Note, Query};

use crate::{add, find, memory_of, package, texts};

#[test]
fn packages_and_projects_keep_their_own_memories() {
    let engine = Engine::new(MemoryStore::new());
    let places = [("game", "mara"), ("game", "tam"), ("other", "mara")];
    let memories = places.map(|(project, name)| Memory::new(add(&engine, project, name)));
    memories[0].remember([Note::new("toll")]).unwrap();
    assert_eq!(
        memories.map(|memory| find(&memory, "toll").len()),
        [1, 0, 0]
    );
}

#[test]
fn a_context_is_searched_only_by_a_query_that_names_it_or_asks_for_all() {
    let [tam, bea] = ["tam", "bea"].map(|name| Context::player(name).unwrap());
    let memory = memory_of([
        Note::new("toll"),
        Note::new("toll of Tam").context(tam.clone()),
        Note::new("toll of Bea").context(bea),
    ]);
    assert_eq!(find(&memory, "toll"), ["toll"]);
    assert_eq!(
        texts(&memory, Query::text("toll").context(tam)),
        ["toll", "toll of Tam"]
    );
    assert_eq!(texts(&memory, Query::text("toll").all_contexts()).len(), 3);
}

#[test]
fn a_hidden_neighbour_does_not_give_itself_away() {
    let package = package();
    let note = |text| Note::new(text).thread("talk");
    let notes = [
        note("smuggler").context(Context::game(1).unwrap()),
        note("weather"),
        note("poison").sensitivity(Sensitivity::Private),
    ];
    Memory::new(package.clone()).remember(notes).unwrap();
    let public = Memory::new(package.with_clearance(Sensitivity::Public));
    assert_eq!(find(&public, "smuggler poison"), [""; 0]);
    assert_eq!(find(&Memory::new(package), "poison")[0], "poison");
}

#[test]
fn a_rewind_reaches_an_index_that_is_already_built() {
    let package = package();
    let memory = Memory::new(package.clone());
    package.checkpoint("before").unwrap();
    memory.remember([Note::new("the theft")]).unwrap();
    package.checkpoint("after").unwrap();
    for (save, hits) in [("after", 1), ("before", 0), ("after", 1)] {
        package.rewind(save).unwrap();
        assert_eq!(find(&memory, "theft").len(), hits);
    }
}

#[test]
fn a_forgotten_memory_stays_forgotten_after_a_rewind_and_a_restore() {
    let engine = Engine::new(MemoryStore::new());
    let package = add(&engine, "game", "mara");
    let memory = Memory::new(package.clone());
    let ids = memory
        .remember(["the theft", "a theft of time"].map(Note::new))
        .unwrap();
    package.checkpoint("save").unwrap();
    let mut archive = std::io::Cursor::new(Vec::new());
    package.export_full(&mut archive).unwrap();
    assert_eq!(find(&memory, "theft").len(), 2);

    Memory::new(package.clone()).forget([ids[0]]).unwrap();
    assert_eq!(find(&memory, "theft"), ["a theft of time"]);
    package.rewind("save").unwrap();
    assert_eq!(find(&memory, "theft"), ["a theft of time"]);
    package.purge().unwrap();
    engine
        .project("game")
        .unwrap()
        .import("mara", &Package::from_bytes(archive.get_ref()).unwrap())
        .unwrap();
    assert_eq!(find(&memory, "theft"), ["a theft of time"]);
}

#[test]
fn a_pool_is_shared_until_the_token_is_revoked() {
    let engine = Engine::new(MemoryStore::new());
    add(&engine, "game", "guild");
    let join = |name| {
        let home = add(&engine, "game", name);
        let issued = home
            .issue_token(Grant::runtime().pool(Binding::new("guild").unwrap()))
            .unwrap();
        let pool = engine
            .authenticate(&issued.token)
            .unwrap()
            .pool("guild")
            .unwrap();
        (Memory::new(pool), move || {
            home.revoke_token(issued.credential.id).unwrap()
        })
    };
    let ((producer, _), (consumer, revoke)) = (join("mara"), join("tam"));
    producer.remember([Note::new("the ford is safe")]).unwrap();
    assert_eq!(
        consumer.recall(&Query::text("ford")).unwrap().hits[0]
            .producer
            .as_str(),
        "mara"
    );
    revoke();
    assert_eq!(
        consumer.recall(&Query::text("ford")).unwrap_err().code(),
        "unauthenticated"
    );
}

#[test]
fn a_blank_id_makes_no_context_for_strangers_to_share() {
    for id in ["", " "] {
        assert_eq!(
            Context::player(id).unwrap_err().cause,
            "the player's id is blank"
        );
    }
}
