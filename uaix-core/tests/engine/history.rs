//! A record's history, the package's log, and diffs.

use uaix_core::{ChangeKind, Difference, Moment, Operation, RecordState, Sequence};

use crate::fixture::*;

#[test]
fn history_follows_one_record_through_other_records_commits() {
    let (_, ada) = World::with_ada();
    let mut expected = vec!["Speaks softly.\n".to_owned()];
    for round in 0..12 {
        (0..round * round).for_each(|n| drop(ada.try_set(NOTES, &n.to_string())));
        ada.set(VOICE, &format!("voice {round}"));
        expected.insert(0, format!("voice {round}"));
    }
    assert_eq!(ada.line(VOICE), expected);
    let states: Vec<_> = ada
        .history(VOICE)
        .unwrap()
        .map(|p| p.unwrap().metadata.record_state())
        .collect();
    assert_eq!(states[..2], [RecordState::Active, RecordState::Superseded]);
}

#[test]
fn a_revision_is_found_only_through_its_own_record() {
    let (_, ada) = World::with_ada();
    assert_eq!(code(ada.get_revision(VOICE, ada.head(NOTES))), "not_found");
    assert_eq!(code(ada.history(".uai/none.uai")), "not_found");
}

#[test]
fn the_log_lists_the_heads_that_each_commit_moved() {
    let (_, ada) = World::with_ada();
    ada.set(VOICE, "x");
    ada.remember("moves no head");
    ada.rename(NOTES, ".uai/diary.uai", ada.head(NOTES))
        .unwrap();
    ada.delete(VOICE, ada.head(VOICE), "mute").unwrap();
    let log: Vec<_> = ada.log().unwrap().map(Result::unwrap).collect();
    let summary: Vec<_> = log
        .iter()
        .map(|e| (e.operation, e.changes[0].kind, e.changes.len()))
        .collect();
    assert_eq!(
        summary,
        [
            (Operation::Delete, ChangeKind::Deleted, 1),
            (Operation::Rename, ChangeKind::Renamed, 1),
            (Operation::Put, ChangeKind::Changed, 1),
            (Operation::Import, ChangeKind::Added, 4),
        ]
    );
    assert_eq!(log[0].reason.as_ref().unwrap().as_str(), "mute");
    assert_eq!(
        log[1].changes[0].previous_path.as_ref().unwrap().as_str(),
        NOTES
    );
}

fn summary(differences: &[Difference]) -> Vec<(&str, ChangeKind)> {
    differences
        .iter()
        .map(|d| (d.logical_path().as_str(), d.kind))
        .collect()
}

#[test]
fn a_diff_compares_commits_checkpoints_and_packages() {
    let (world, ada) = World::with_ada();
    let save = ada.checkpoint("save").unwrap();
    ada.set(VOICE, "x");
    ada.set(".uai/new.uai", "y");
    ada.rename(NOTES, ".uai/diary.uai", ada.head(NOTES))
        .unwrap();
    ada.delete(MOOD, ada.head(MOOD), "gone").unwrap();
    let expected = [
        (".uai/diary.uai", ChangeKind::Renamed),
        (".uai/new.uai", ChangeKind::Added),
        (MOOD, ChangeKind::Deleted),
        (VOICE, ChangeKind::Changed),
    ];
    for then in [
        Moment::Checkpoint(save.name),
        Moment::Commit(Sequence::new(1)),
    ] {
        assert_eq!(summary(&ada.diff(&then, &Moment::Now).unwrap()), expected);
    }
    assert_eq!(
        code(ada.files_at(&Moment::Commit(Sequence::new(99)))),
        "not_found"
    );

    let files = |name, source| world.add(name, &source).files_at(&Moment::Now).unwrap();
    let between = Difference::between(
        files("a", persona()),
        files("b", persona_with(&[(VOICE, "x")])),
    );
    assert_eq!(summary(&between), [(VOICE, ChangeKind::Changed)]);
}

#[test]
fn a_commit_of_as_many_files_as_a_package_can_have_is_logged_and_replayed() {
    let world = World::new();
    let name = |n| format!(".uai/{}/{n}.uai", "long".repeat(50));
    let source = |text| {
        let files = (0..uaix_core::limits::FILES).map(|n| (name(n), text));
        uaix_core::Package::from_files(files, &uaix_core::AdoptOptions::new()).unwrap()
    };
    let big = world.add("big", &source("one"));
    let (once, second) = (big.with_key("k").unwrap(), source("two"));
    let receipt = once.import(&second).unwrap();
    assert_eq!(once.import(&second).unwrap(), receipt);
    assert_eq!(big.line(&name(77)), ["two", "one"]);
    assert_eq!(big.verify().unwrap().revisions, 2 * 4096);
    assert_eq!(
        code(big.try_set(".uai/one-more.uai", "x")),
        "limit_exceeded"
    );
}
