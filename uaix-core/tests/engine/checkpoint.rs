//! Checkpoints, rewind and the timeline.

use uaix_core::Choice;
use uaix_core::memory::NewEntry;

use crate::fixture::*;

#[test]
fn a_rewind_brings_back_the_records_and_destroys_nothing() {
    let (_, ada) = World::with_ada();
    ada.checkpoint("save").unwrap();
    let prompt = ada.boot().unwrap().prompt().to_string();
    ada.set(VOICE, "future");
    ada.set(".uai/later.uai", "future");
    ada.delete(MOOD, ada.head(MOOD), "gone").unwrap();
    ada.rename(NOTES, MOOD, ada.head(NOTES)).unwrap();
    let untouched = ada.head(IDENTITY);

    ada.rewind("save").unwrap();
    assert_eq!(ada.boot().unwrap().prompt().to_string(), prompt);
    assert_eq!(
        ada.line(VOICE),
        ["Speaks softly.\n", "future", "Speaks softly.\n"]
    );
    assert_eq!(
        (ada.head(IDENTITY), code(ada.get(".uai/later.uai"))),
        (untouched, "not_found")
    );
    ada.verify().unwrap();
}

#[test]
fn each_checkpoint_has_the_memory_of_its_own_timeline() {
    let (_, ada) = World::with_ada();
    ada.remember("dawn");
    ada.checkpoint("morning").unwrap();
    ada.remember("took the left road");
    ada.checkpoint("left").unwrap();
    ada.rewind("morning").unwrap();
    assert_eq!(ada.memories(), ["dawn"]);
    ada.remember("took the right road");
    ada.checkpoint("right").unwrap();
    for (save, road) in [
        ("left", "took the left road"),
        ("right", "took the right road"),
    ] {
        ada.rewind(save).unwrap();
        assert_eq!(ada.memories(), ["dawn", road]);
    }
}

#[test]
fn replay_sees_only_the_current_timeline() {
    let (_, ada) = World::with_ada();
    let meet = |text| {
        ada.with_key("meeting")
            .unwrap()
            .append(LOG, [NewEntry::new(text)])
    };
    ada.checkpoint("before").unwrap();
    let first = meet("met a friend").unwrap();
    ada.checkpoint("after").unwrap();
    ada.rewind("before").unwrap();
    meet("met a foe").unwrap();
    assert_eq!(ada.memories(), ["met a foe"]);
    ada.rewind("after").unwrap();
    assert_eq!(meet("met a friend").unwrap(), first);
    assert_eq!(code(meet("met a foe")), "key_reused");
}

#[test]
fn a_checkpoint_carries_open_conflicts() {
    let (_, ada) = World::with_ada();
    ada.set(VOICE, "ours");
    assert_eq!(
        code(ada.import(&persona_with(&[(VOICE, "theirs")]))),
        "diverged"
    );
    ada.checkpoint("torn").unwrap();
    ada.resolve(VOICE, &ada.conflicts().unwrap()[0].resolution(Choice::Ours))
        .unwrap();
    ada.checkpoint("settled").unwrap();
    ada.prune().unwrap();
    ada.rewind("torn").unwrap();
    assert_eq!(ada.conflicts().unwrap()[0].theirs[0].text(), "theirs");
    ada.rewind("settled").unwrap();
    assert_eq!(ada.conflicts().unwrap(), []);
    ada.verify().unwrap();
}

#[test]
fn a_checkpoint_is_replaced_by_name_and_gone_once_dropped() {
    let (_, ada) = World::with_ada();
    ada.checkpoint("slot").unwrap();
    ada.set(VOICE, "two");
    ada.checkpoint("slot").unwrap();
    ada.set(VOICE, "three");
    ada.rewind("slot").unwrap();
    assert_eq!(
        (ada.text(VOICE).as_str(), ada.checkpoints().unwrap().len()),
        ("two", 1)
    );
    ada.drop_checkpoint("slot").unwrap();
    assert_eq!(code(ada.rewind("slot")), "not_found");
    assert_eq!(code(ada.drop_checkpoint("slot")), "not_found");
}
