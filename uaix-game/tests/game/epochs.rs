//! A write that was made before a load never lands after it.

use uaix_game::{Expect, WorldOptions};
use uaix_memory::{Note, Query};

use crate::fixture::*;

#[test]
fn what_is_queued_before_a_load_is_undone_and_what_follows_it_stays() {
    let (mut world, _, store) = open(WorldOptions::new());
    let gate = store.gate.lock().unwrap();
    world.save("start").unwrap();
    world
        .remember("ada", [Note::new("A stolen horse.")])
        .unwrap();
    world.put("ada", MOOD, "angry", Expect::Any).unwrap();
    world.load("start").unwrap();
    world
        .remember("ada", [Note::new("A groomed horse.")])
        .unwrap();
    drop(gate);
    assert_eq!(codes(&mut world), ["ok"; 5]);
    assert_eq!(mood(&world, "ada"), "calm");
    assert_eq!(recalled(&mut world, "ada", "horse"), ["A groomed horse."]);
}

#[test]
fn an_answer_that_was_begun_before_a_load_is_dropped() {
    let (mut world, _, _) = open(WorldOptions::new());
    world.save("start").unwrap();
    let began = world.epoch();
    let answer = |world: &mut uaix_game::World| world.remember("ada", [Note::new("A horse.")]);
    world.load("no such slot").unwrap();
    world.in_epoch(began, answer).unwrap();
    world.load("start").unwrap();
    world.in_epoch(began, answer).unwrap();
    assert_eq!(
        codes(&mut world),
        ["ok", "not_found", "ok", "ok", "reloaded"]
    );
    assert!(world.epoch() > began && recalled(&mut world, "ada", "horse").is_empty());
}

#[test]
fn another_programs_load_drops_what_the_game_queues_until_it_has_heard_of_it() {
    let (mut world, project, _) = open(WorldOptions::new());
    world.save("start").unwrap();
    world.put("ada", MOOD, "angry", Expect::Any).unwrap();
    world.spawn("bob", &guard("calm")).unwrap();
    assert_eq!(codes(&mut world), ["ok"; 3]);

    project.load("start").unwrap();
    world.remember("ada", [Note::new("A horse.")]).unwrap();
    world.save("start").unwrap();
    assert_eq!(codes(&mut world), ["reloaded"; 2]);
    assert_eq!(
        (mood(&world, "ada"), world.characters().len()),
        ("calm".into(), 1)
    );
    world.remember("ada", [Note::new("A pony.")]).unwrap();
    assert_eq!(recalled(&mut world, "ada", "horse pony"), ["A pony."]);
}

#[test]
fn the_game_hears_of_a_load_in_its_own_work_with_that_works_result() {
    let (mut world, _, _) = open(WorldOptions::new());
    let began = world.epoch();
    world.save("start").unwrap();
    world
        .run_in_project(|project| project.load("start"))
        .unwrap();
    assert_eq!(codes(&mut world), ["ok"; 2]);
    assert!(world.epoch() > began);
    world.remember("ada", [Note::new("A horse.")]).unwrap();
    assert_eq!(codes(&mut world), ["ok"]);
}

#[test]
fn an_answer_that_starts_from_a_recall_is_dropped_if_the_same_poll_has_a_load() {
    let (mut world, _, _) = open(WorldOptions::new());
    world.save("start").unwrap();
    world.put("ada", MOOD, "angry", Expect::Any).unwrap();
    world.recall("ada", Query::text("horse")).unwrap();
    world.load("start").unwrap();
    world.put("ada", MOOD, "glad", Expect::Any).unwrap();
    world.flush();
    let epochs: Vec<_> = world.poll().iter().map(|done| done.epoch).collect();
    assert_eq!(
        Vec::from_iter(epochs.iter().map(|e| e.get())),
        [0, 0, 0, 1, 1]
    );
    let answer = |world: &mut uaix_game::World| world.remember("ada", [Note::new("A horse.")]);
    world.in_epoch(epochs[2], answer).unwrap();
    assert_eq!(codes(&mut world), ["reloaded"]);
}

#[test]
fn a_slot_of_the_empty_world_starts_a_new_game() {
    let (mut world, _, _) = open(WorldOptions::new());
    world.despawn("ada").unwrap();
    world.save("new game").unwrap();
    world.spawn("bob", &guard("calm")).unwrap();
    world.remember("bob", [Note::new("A horse.")]).unwrap();
    world.load("new game").unwrap();
    world.spawn("bob", &guard("calm")).unwrap();
    assert_eq!(codes(&mut world), ["ok"; 6]);
    assert!(recalled(&mut world, "bob", "horse").is_empty());
}
