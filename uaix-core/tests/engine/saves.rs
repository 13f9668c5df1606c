//! Save slots over a whole project.

use uaix_core::memory::NewEntry;
use uaix_core::{Expect, Package, Project, StoredPackage};
use uaix_testing::{Call, Fault};

use crate::fixture::*;

/// A world with the slots `early` and `late`, and what each of them has.
pub(crate) fn played() -> (World, [Vec<String>; 2]) {
    let (world, ada) = World::with_ada();
    let spawn = |name| world.project.spawn(name, &guard(&[])).unwrap();
    let (bob, cy) = (spawn("bob"), spawn("cy"));
    spawn("idle");
    ada.remember("a greeting");
    cy.set(VOICE, "Mumbles.\n");
    world.project.save("early").unwrap();
    let early = scene(&world.project);

    ada.set(VOICE, "Shouts.\n");
    ada.remember("a theft");
    bob.remember("a murder");
    cy.despawn().unwrap();
    spawn("dee").set(VOICE, "Sings.\n");
    world.project.save("late").unwrap();
    let late = scene(&world.project);
    (world, [early, late])
}

pub(crate) fn loaded(project: &Project, slot: &str) -> Vec<String> {
    project.load(slot).unwrap();
    scene(project)
}

#[test]
fn loading_hides_what_came_after_and_a_later_slot_still_loads() {
    let (world, [early, late]) = played();
    assert_eq!(
        early[..3],
        [
            r#"ada: Speaks softly. ["a greeting"]"#,
            "bob: Speaks softly. []",
            "cy: Mumbles. []"
        ]
    );
    for _ in 0..2 {
        assert_eq!(loaded(&world.project, "early"), early);
        world
            .project
            .package("bob")
            .unwrap()
            .remember("another future");
        assert_eq!(loaded(&world.project, "late"), late);
    }
}

#[test]
fn a_save_is_one_commit_and_a_load_writes_only_to_what_has_changed() {
    let (world, _) = played();
    let commits = |work: &dyn Fn()| {
        let before = world.store.commit_count();
        work();
        world.store.commit_count() - before
    };
    assert_eq!(commits(&|| drop(world.project.save("now").unwrap())), 1);
    let load = || world.project.load("early").unwrap().changed;
    // Two are the intent's.
    assert_eq!(commits(&|| assert_eq!(load().len(), 4)), 2 + 4);
    assert_eq!(commits(&|| assert!(load().is_empty())), 2);
    world.project.prune().unwrap();
    assert_eq!(commits(&|| assert!(load().is_empty())), 2);
}

#[test]
fn slots_are_listed_overwritten_and_deleted() {
    let (world, [_, late]) = played();
    let project = &world.project;
    let names = || {
        Vec::from_iter(
            project
                .slots()
                .unwrap()
                .iter()
                .map(|slot| slot.name.to_string()),
        )
    };
    assert_eq!(names(), ["late", "early"]);
    assert_eq!(project.save("early").unwrap().packages, 4);
    assert_eq!(names(), ["early", "late"]);
    project.delete_slot("late").unwrap();
    assert_eq!(
        (
            code(project.load("late")),
            code(project.delete_slot("late"))
        ),
        ("not_found", "not_found")
    );
    assert_eq!(loaded(project, "early"), late);
    assert_eq!(code(project.save(" ")), "invalid_argument");
    assert!(
        world
            .engine
            .project("other")
            .unwrap()
            .slots()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_prune_keeps_what_a_slot_needs_until_it_is_deleted() {
    let (world, [early, late]) = played();
    let project = &world.project;
    project.package("ada").unwrap().prune().unwrap();
    assert_eq!(loaded(project, "early"), early);
    project.prune().unwrap();
    assert_eq!(loaded(project, "late"), late);
    assert_eq!(loaded(project, "early"), early);

    let future = ["a theft", "a murder", "Shouts", "Sings"];
    assert!(future.iter().all(|text| world.store.holds(text)));
    project.delete_slot("late").unwrap();
    assert!(project.prune().unwrap().revisions > 0);
    assert!(!future.iter().any(|text| world.store.holds(text)));
    assert_eq!(loaded(project, "early"), early);
}

#[test]
fn playing_saving_and_pruning_over_and_over_does_not_grow_the_store() {
    let (world, ada) = World::with_ada();
    world.project.save("start").unwrap();
    let round = || {
        ada.set(VOICE, "Shouts.\n");
        ada.remember("a theft");
        world
            .project
            .spawn("bob", &guard(&[]))
            .unwrap()
            .set(VOICE, "Sings.\n");
        world.project.save("quick").unwrap();
        world.project.load("start").unwrap();
        world.project.prune().unwrap();
        let (revisions, rows) = world.store.stored();
        (revisions.len(), rows.len())
    };
    let sizes: Vec<_> = (0..6).map(|_| round()).collect();
    assert_eq!(sizes[2], sizes[5]);
}

#[test]
fn a_save_that_a_prune_overtakes_is_made_again() {
    let (world, ada) = World::with_ada();
    world.project.save("first").unwrap();
    world.store.before(Call::Commit, move || {
        ada.set(VOICE, "Shouts.\n");
        ada.prune().unwrap();
    });
    world.project.save("second").unwrap();
    world.project.load("first").unwrap();
    assert_eq!(loaded(&world.project, "second"), ["ada: Shouts. []"]);
}

#[test]
fn a_load_is_all_or_nothing_whichever_call_fails() {
    for fault in [Fault::Refused, Fault::RequestLost, Fault::ReplyLost] {
        for skipped in 0.. {
            let (world, [early, late]) = played();
            world.store.fail(skipped, fault, true);
            let outcome = world.project.load("early");
            if !world.store.heal() {
                assert!(skipped > 20);
                break;
            }
            let now = scene(&world.project);
            assert!(
                now == early || (now == late && outcome.is_err()),
                "{fault:?} {skipped}: {now:?}"
            );
        }
    }
}

#[test]
fn a_second_finisher_of_a_load_undoes_nothing_that_came_after_it() {
    let (world, _) = played();
    let (project, store) = (world.project.clone(), world.store.clone());
    // After the intent's commit, when the finisher reads the first package's log.
    world.store.before(Call::Commit, move || {
        store.before(Call::Rows, move || {
            _ = project.package("bob").unwrap().remember("the present")
        });
    });
    assert!(
        loaded(&world.project, "early").contains(&r#"bob: Speaks softly. ["the present"]"#.into())
    );
}

#[test]
fn a_damaged_package_refuses_the_load_and_a_purged_one_stays_gone() {
    let (world, [_, late]) = played();
    world.store.flip(Call::Revisions);
    assert_eq!(code(world.project.load("early")), "corrupt");
    world.store.heal();
    assert_eq!(scene(&world.project), late);

    let ada = world.project.package("ada").unwrap();
    let export = Package::from_bytes(&ada.export().unwrap().to_bytes().unwrap()).unwrap();
    ada.purge().unwrap();
    world.add("ada", &export);
    assert_eq!(world.project.load("early").unwrap().purged, 1);
    assert_eq!(code(world.project.package("ada")), "not_found");
}

#[test]
fn a_load_undoes_what_waits_for_review() {
    let (world, ada) = World::with_ada();
    ada.set_review_policy([(LOG, true)]).unwrap();
    world.project.save("before").unwrap();
    ada.remember("held");
    assert_eq!(world.project.load("before").unwrap().changed.len(), 1);
}

pub(crate) fn dispose(project: &Project) {
    let (subject, by, why) = ("steam:7".parse(), "player".parse(), "asked".parse());
    project
        .dispose(&subject.unwrap(), Expect::Any, &by.unwrap(), &why.unwrap())
        .unwrap();
}

pub(crate) fn learn(package: &StoredPackage, text: &str) {
    let about = NewEntry::new(text).about(&"steam:7".parse().unwrap());
    package.append(LOG, [about]).unwrap();
}

#[test]
fn no_load_brings_back_what_was_forgotten_or_disposed_of() {
    let (world, ada) = World::with_ada();
    let bob = world.project.spawn("bob", &guard(&[])).unwrap();
    let secret = ada.remember("a secret");
    learn(&bob, "an address");
    world.project.save("before").unwrap();
    ada.forget(LOG, [secret]).unwrap();
    bob.despawn().unwrap();
    dispose(&world.project);
    assert!(!world.store.holds("an address"));
    assert_eq!(
        loaded(&world.project, "before"),
        ["ada: Speaks softly. []", "bob: Speaks softly. []"]
    );
}

#[test]
fn a_copy_of_the_project_has_its_slots() {
    let ((world, [early, late]), there) = (played(), World::new());
    for _ in 0..2 {
        world.project.copy_to(&there.project, |_, _| {}).unwrap();
    }
    assert_eq!(there.store.stored().0.len(), world.store.stored().0.len());
    assert_eq!(
        there.project.slots().unwrap(),
        world.project.slots().unwrap()
    );
    assert_eq!(loaded(&there.project, "early"), early);
    assert_eq!(loaded(&there.project, "late"), late);
}

#[test]
fn a_prune_of_the_project_loses_no_slot_whichever_call_fails() {
    for fault in [Fault::Refused, Fault::ReplyLost] {
        for skipped in (0..).step_by(2) {
            let (world, [early, _]) = played();
            world.project.load("early").unwrap();
            world.project.delete_slot("late").unwrap();
            world.project.package("ada").unwrap().set(VOICE, "Hums.\n");
            world.store.fail(skipped, fault, true);
            let outcome = world.project.prune();
            if !world.store.heal() {
                assert!(skipped > 20 && outcome.is_ok());
                break;
            }
            world.project.prune().unwrap();
            assert!(
                !world.store.holds("Sings") && !world.store.holds("a theft"),
                "{skipped}"
            );
            assert_eq!(
                loaded(&world.project, "early"),
                early,
                "{fault:?} {skipped}"
            );
        }
    }
}

#[test]
fn the_key_of_a_spawn_an_import_or_a_despawn_that_a_load_has_undone_works_again() {
    let (world, ada) = World::with_ada();
    let keyed = world.project.with_key("act one").unwrap();
    world.project.save("start").unwrap();
    for _ in 0..2 {
        for _ in 0..2 {
            keyed.spawn("bob", &guard(&[])).unwrap();
            keyed.import("cy", &persona()).unwrap();
            ada.with_key("act one").unwrap().despawn().unwrap();
        }
        assert_eq!(
            scene(&world.project),
            ["bob: Speaks softly. []", "cy: Speaks softly. []"]
        );
        world.project.package("bob").unwrap().despawn().unwrap();
        assert_eq!(loaded(&world.project, "start"), ["ada: Speaks softly. []"]);
    }
}

#[test]
fn a_keyed_load_of_many_packages_has_its_answer_in_a_copy_too() {
    let (world, there) = (World::new(), World::new());
    world.project.save("start").unwrap();
    for number in 0..100 {
        let name = format!("{}-{number}", "guard".repeat(10));
        world.project.spawn(name, &guard(&[])).unwrap();
    }
    let load = |world: &World| world.project.with_key("once").unwrap().load("start");
    let first = load(&world).unwrap();
    assert_eq!(first.changed.len(), 100);
    world.project.copy_to(&there.project, |_, _| {}).unwrap();
    assert_eq!(load(&there).unwrap(), first);
}

#[test]
fn a_prune_drops_what_a_despawned_package_learned_after_its_last_save() {
    let (world, ada) = World::with_ada();
    ada.remember("a greeting");
    world.project.save("start").unwrap();
    ada.remember("a theft");
    ada.despawn().unwrap();
    world.project.prune().unwrap();
    assert!(!world.store.holds("a theft"));
    assert_eq!(
        loaded(&world.project, "start"),
        [r#"ada: Speaks softly. ["a greeting"]"#]
    );
}

#[test]
fn a_load_stores_no_more_after_many_loads_and_each_slot_still_loads() {
    let (world, ada) = World::with_ada();
    let bytes_of_cycle = |number: usize| {
        ada.remember("kept");
        world.project.save(format!("slot {}", number / 20)).unwrap();
        ada.remember("undone");
        let before = world.store.commit_count();
        world.project.load(format!("slot {}", number / 20)).unwrap();
        let commits = world.store.commits();
        let rows = commits[before..].iter().flat_map(|commit| &commit.rows);
        rows.map(|new| new.row.value.len()).sum::<usize>()
    };
    let bytes = Vec::from_iter((0..60).map(bytes_of_cycle));
    assert!(bytes[59] < bytes[0] + 20, "{bytes:?}");
    for slot in [0, 2, 1, 0] {
        world.project.load(format!("slot {slot}")).unwrap();
        assert_eq!(ada.memories(), vec!["kept"; 20 * (slot + 1)]);
        ada.remember("undone");
    }
}

#[test]
fn saving_and_pruning_in_turn_leaves_a_package_alone_that_does_not_change() {
    let (world, ada) = World::with_ada();
    ada.set(VOICE, "Shouts.\n");
    let round = |_| {
        world.project.save("auto").unwrap();
        let mut pruning = world.project.begin_pruning().unwrap();
        std::iter::repeat_with(|| pruning.step())
            .flatten()
            .next()
            .unwrap()
            .unwrap();
        ada.status().unwrap().sequence
    };
    let sequences = [(); 3].map(round);
    assert_eq!(sequences, [sequences[0]; 3]);
    assert!(!world.store.holds("Speaks softly"));
}

#[test]
fn a_load_that_a_step_of_a_prune_overtakes_still_loads() {
    let (world, ada) = World::with_ada();
    world.project.save("early").unwrap();
    ada.set(VOICE, "Shouts.\n");
    let (mut pruning, store) = (world.project.begin_pruning().unwrap(), world.store.clone());
    // The load reads the slot's rows, and then the log's.
    let prune = move || assert!(pruning.step().is_none());
    (world.store).before(Call::Rows, move || store.before(Call::Rows, prune));
    assert_eq!(loaded(&world.project, "early"), ["ada: Speaks softly. []"]);
}
