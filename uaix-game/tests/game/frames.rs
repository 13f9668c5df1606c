//! Nothing blocks a frame, and nothing that was queued is lost.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};

use uaix_core::Engine;
use uaix_game::{Expect, World, WorldOptions};
use uaix_memory::{Note, Query};
use uaix_store_sqlite::SqliteStore;

use crate::fixture::*;

#[test]
fn calls_return_while_the_store_stands_still_and_never_reach_it_from_the_games_thread() {
    let (mut world, _, store) = open(WorldOptions::new());
    store.callers.lock().unwrap().clear();
    let gate = store.gate.lock().unwrap();
    world.save("first").unwrap();
    world.spawn("bob", &guard("calm")).unwrap();
    world.put("ada", MOOD, "angry", Expect::Any).unwrap();
    world.remember("bob", [Note::new("A horse.")]).unwrap();
    world.recall("bob", Query::text("horse")).unwrap();
    assert!(world.poll().is_empty() && world.persona("bob").is_none());
    assert_eq!(mood(&world, "ada"), "calm");

    drop(gate);
    assert_eq!(codes(&mut world), ["ok"; 5]);
    assert_eq!(
        (mood(&world, "ada"), mood(&world, "bob")),
        ("angry".into(), "calm".into())
    );
    let callers = store.callers.lock().unwrap();
    assert!(callers.len() == 1 && !callers.contains(&thread::current().id()));
}

#[test]
fn the_queue_is_full_until_results_are_collected() {
    let (mut world, _, _) = open(WorldOptions::new().queue(2));
    let (first, second) = (world.slots().unwrap(), world.slots().unwrap());
    world.flush();
    assert!(world.room() == 0 && world.save("refused").is_err());
    world.wait(second).unwrap();
    assert_eq!(world.wait(second).unwrap_err().code(), "not_found");
    assert_eq!((world.room(), world.poll()[0].ticket), (1, first));
    assert_eq!(world.room(), 2);
}

#[test]
fn writes_of_many_characters_share_a_transaction() {
    let (mut world, _, store) = open(WorldOptions::new());
    let gate = store.gate.lock().unwrap();
    // The worker stands still in this call while the rest are queued.
    world.slots().unwrap();
    store.transactions.store(0, Ordering::SeqCst);
    for number in 0..50 {
        let id = format!("guard-{number}");
        world.spawn(&id, &guard("calm")).unwrap();
        world.remember(&id, [Note::new("A bell.")]).unwrap();
        world
            .edit(&id, MOOD, |mood| format!("less {mood}"))
            .unwrap();
    }
    drop(gate);
    assert_eq!(codes(&mut world), ["ok"; 151]);
    assert_eq!(store.transactions.load(Ordering::SeqCst), 1);
    assert_eq!(
        (world.characters().len(), mood(&world, "guard-49")),
        (51, "less calm".into())
    );
}

#[test]
fn shutting_down_and_dropping_carry_out_what_is_queued() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        let store = SqliteStore::open(folder.path().join("world.db")).unwrap();
        World::open(Engine::new(store).project("game").unwrap()).unwrap()
    };
    let mut world = open();
    world.spawn("ada", &guard("calm")).unwrap();
    world.despawn("nobody").unwrap();
    let results: Vec<_> = world
        .shutdown()
        .iter()
        .map(|done| done.result.is_ok())
        .collect();
    assert_eq!(results, [true, false]);

    let mut world = open();
    for _ in 0..300 {
        world.edit("ada", MOOD, |mood| format!("{mood}!")).unwrap();
    }
    drop(world);
    assert_eq!(mood(&open(), "ada").len(), "calm".len() + 300);
}

#[test]
fn a_panic_of_the_games_fails_one_call_and_one_of_the_stores_fails_the_rest() {
    let (mut world, _, store) = open(WorldOptions::new());
    world
        .edit("ada", MOOD, |_| panic!("the game has a bug"))
        .unwrap();
    world.put("ada", MOOD, "angry", Expect::Any).unwrap();
    assert_eq!(codes(&mut world), ["invalid_argument", "ok"]);

    store.panics.store(true, Ordering::SeqCst);
    for _ in 0..2 {
        world.save("never").unwrap();
        assert_eq!(codes(&mut world), ["store_unavailable"]);
    }
    assert_eq!(mood(&world, "ada"), "angry");
}

#[test]
fn a_world_can_be_kept_where_things_must_be_send_and_sync() {
    let (world, _, _) = open(WorldOptions::new());
    let seen = thread::scope(|scope| scope.spawn(|| mood(&world, "ada")).join());
    assert_eq!(seen.unwrap(), "calm");
}

#[test]
fn results_that_were_only_borrowed_are_freed_by_the_worker() {
    struct Telltale(Sender<ThreadId>);
    impl Drop for Telltale {
        fn drop(&mut self) {
            self.0.send(thread::current().id()).unwrap();
            panic!("the game has a bug");
        }
    }

    let (mut world, _, _) = open(WorldOptions::new());
    let (tell, told) = channel();
    world.run("ada", |_| Ok(Telltale(tell))).unwrap();
    world.flush();
    assert_eq!(world.poll().len(), 1);
    assert_ne!(told.recv().unwrap(), thread::current().id());
    world.slots().unwrap();
    assert_eq!(codes(&mut world), ["ok"]);
}
