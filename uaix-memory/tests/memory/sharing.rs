//! One indexer for many packages and callers, beside erasures that race with it or fail.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use uaix_core::memory::{Erased, Index};
use uaix_core::store::{MemoryStore, PackageKey};
use uaix_core::{Engine, EntryId, Error, Result, Sensitivity, Sequence, StoredPackage};
use uaix_memory::{Context, EmbeddedIndex, Embedder, Indexer, Memory, Model, Note, Query};

use crate::meaning::Topics;
use crate::saved::Saved;
use crate::{add, find, package};

#[test]
fn no_hit_crosses_a_package_project_or_clearance_however_small_the_cache() {
    for bytes in [0, 1 << 20] {
        let indexer = Indexer::new(EmbeddedIndex::new().cache_bytes(bytes)).cache_bytes(bytes);
        let (indexer, engine) = (Arc::new(indexer), Engine::new(MemoryStore::new()));
        let memory =
            |package: &StoredPackage| Memory::with_indexer(package.clone(), indexer.clone());
        let mara = add(&engine, "game", "mara");
        // The same package id, in another project.
        let other = engine.project("other").unwrap();
        other.import("mara", &mara.export().unwrap()).unwrap();
        let packages = [
            mara,
            add(&engine, "game", "tam"),
            other.package("mara").unwrap(),
        ];
        for (package, number) in packages.iter().zip(0..) {
            let secret =
                Note::new(format!("secret toll {number}")).sensitivity(Sensitivity::Private);
            memory(package)
                .remember([secret, Note::new(format!("toll {number}"))])
                .unwrap();
        }
        for (package, number) in packages.iter().zip(0..).cycle().take(6) {
            let both = [format!("secret toll {number}"), format!("toll {number}")];
            assert_eq!(find(&memory(package), "secret toll"), both);
            let public = memory(&package.with_clearance(Sensitivity::Public));
            let best = public.recall(&Query::text("secret toll").limit(1)).unwrap();
            assert_eq!(best.hits[0].text().unwrap().expose(), &both[1]);
        }
    }
}

#[test]
fn no_score_of_a_note_tells_what_another_context_holds() {
    let memory = Memory::new(package());
    memory
        .remember(["the toll", "a toll for Tam", "rain"].map(Note::new))
        .unwrap();
    let hits = || memory.recall(&Query::text("Tam's toll")).unwrap().hits;
    let before = hits();
    let hidden = Note::new("toll toll toll")
        .speaker("Tam")
        .context(Context::game(1).unwrap());
    memory.remember([hidden]).unwrap();
    assert_eq!((before.len(), hits()), (2, before));
}

/// A model during whose work a memory is forgotten.
struct Overtaken(StoredPackage, Mutex<Option<EntryId>>);

impl Embedder for Overtaken {
    fn model(&self) -> Model {
        Topics::default().model()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.0.forget("long-term", self.1.lock().unwrap().take())?;
        Topics::default().embed(texts)
    }
}

#[test]
fn a_slow_indexer_cannot_put_back_what_was_forgotten_meanwhile() {
    let saved = Saved::new();
    let ids = saved
        .open()
        .remember(["smuggler", "lantern"].map(Note::new))
        .unwrap();
    let model = Overtaken(saved.package.clone(), Mutex::new(Some(ids[0])));
    let indexer =
        Indexer::new(EmbeddedIndex::in_folder(saved.folder.path())).embedder(Arc::new(model));
    Memory::with_indexer(saved.package.clone(), Arc::new(indexer))
        .catch_up(drop)
        .unwrap();
    assert!(saved.holds("lantern") && !saved.holds("smuggler"));
}

/// An index whose first erasure fails.
#[derive(Default)]
struct Flaky {
    has_failed: AtomicBool,
    has_erased: AtomicBool,
}

impl Index for Flaky {
    fn indexed_through(&self, _: &StoredPackage, _: Sequence) -> Result<Sequence> {
        Ok(Sequence::default())
    }

    fn erase(&self, _: &PackageKey, _: Erased<'_>) -> Result<()> {
        if !self.has_failed.swap(true, SeqCst) {
            return Err(Error::Busy);
        }
        self.has_erased.store(true, SeqCst);
        Ok(())
    }
}

#[test]
fn an_erasure_that_did_not_reach_the_index_is_finished_by_the_next_caller() {
    for is_purge in [false, true] {
        let index = Arc::new(Flaky::default());
        let engine = Engine::builder(MemoryStore::new())
            .index(index.clone(), None)
            .build();
        let package = add(&engine, "game", "mara");
        let memory = Memory::new(package.clone());
        let ids = memory.remember([Note::new("smuggler")]).unwrap();
        package.boot().unwrap();
        if is_purge {
            package.purge().unwrap_err();
            engine.project("game").unwrap().package("mara").unwrap_err();
        } else {
            memory.forget(ids).unwrap_err();
            assert_eq!(find(&memory, "smuggler"), [""; 0]);
            memory.remember([Note::new("rain")]).unwrap();
        }
        assert!(index.has_erased.load(SeqCst));
    }
}

#[test]
fn startup_fails_at_its_deadline_and_the_next_goes_on_from_there() {
    let topics = Arc::new(Topics::default());
    let indexer = Arc::new(Indexer::default().embedder(topics.clone()));
    let engine = Engine::builder(MemoryStore::new()).index(indexer, Duration::ZERO);
    let package = add(&engine.build(), "game", "mara");
    Memory::new(package.clone())
        .remember(vec![Note::new("rain"); 200])
        .unwrap();
    assert_eq!(package.boot().unwrap_err().code(), "index_behind");
    package.boot().unwrap();
    assert_eq!(topics.passages(), 200);
}

#[test]
fn a_memory_searches_through_its_engines_indexer() {
    let topics = Arc::new(Topics::default());
    let indexer = Arc::new(Indexer::default().embedder(topics.clone()));
    let engine = Engine::builder(MemoryStore::new()).index(Arc::new(Flaky::default()), None);
    let package = add(&engine.index(indexer, None).build(), "game", "mara");
    Memory::new(package.clone())
        .remember([Note::new("rain")])
        .unwrap();
    for _ in 0..2 {
        assert_eq!(find(&Memory::new(package.clone()), "rain"), ["rain"]);
        assert_eq!(topics.passages(), 1);
    }
}
