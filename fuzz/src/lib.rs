//! What must hold for whatever a parser has accepted.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use uaix_core::store::MemoryStore;
use uaix_core::{
    AdoptOptions, BootOptions, Digest, Engine, Environment, Package, Project, Sensitivity,
    StoredPackage, Timestamp,
};
use uaix_memory::{Memory, Query, Review};

/// The same in every run, so that a finding can be repeated.
#[derive(Default)]
pub struct Counter(AtomicU64);

impl Environment for Counter {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(1_778_238_000_000 + self.0.fetch_add(1, Ordering::Relaxed))
    }

    fn sleep(&self, _: Duration) {}

    fn fill_random(&self, bytes: &mut [u8]) {
        let noise = Digest::of(self.now().unix_millis().to_be_bytes());
        let noise = noise.as_bytes().iter().cycle();
        bytes.iter_mut().zip(noise).for_each(|(b, n)| *b = *n);
    }
}

pub fn options() -> AdoptOptions {
    AdoptOptions::new().environment(Arc::new(Counter::default()))
}

pub fn empty_project() -> Project {
    let later = Counter(AtomicU64::new(1 << 20));
    let engine = Engine::builder(MemoryStore::new()).environment(Arc::new(later));
    engine.build().project("fuzz").unwrap()
}

/// Its archive opens strictly and gives the same archive again, and booting it does not panic.
pub fn check_package(package: &Package) {
    let archive = package.to_bytes().unwrap();
    assert!(Package::from_bytes(&archive).unwrap().to_bytes().unwrap() == archive);
    for clearance in [Sensitivity::Public, Sensitivity::FULL] {
        if let Ok(packet) = package.boot_with(&BootOptions::new().clearance(clearance)) {
            let _ = packet.prompt();
        }
    }
}

/// It is sound, no read of it panics, and it can be written, pruned and exported.
pub fn check_stored(package: &StoredPackage) {
    package.verify().unwrap();
    for file in package.files().unwrap() {
        package
            .history(file.logical_path())
            .unwrap()
            .for_each(|past| drop(past.unwrap()));
    }
    package.conflicts().unwrap();
    let _ = package.boot();
    let _ = Review::new(package.clone()).all();
    let _ = Memory::new(package.clone()).recall(&Query::text("the lens").all_contexts());
    for checkpoint in package.checkpoints().unwrap() {
        package.rewind(&checkpoint.name).unwrap();
    }
    let _ = package.put(".uai/fuzz.uai", "A write.", None);
    package.prune().unwrap();
    package.verify().unwrap();

    let mut archive = Cursor::new(Vec::new());
    package.export_full(&mut archive).unwrap();
    let exported = Package::from_bytes(archive.get_ref()).unwrap();
    empty_project()
        .import(package.binding(), &exported)
        .unwrap();
}
