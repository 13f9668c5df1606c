//! What `uaix-core` does with no operating system. `scripts/check-targets` runs it as WebAssembly.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use uaix_core::store::MemoryStore;
use uaix_core::{AdoptOptions, Engine, Environment, Package, Timestamp};

/// Stands for the host's clock and randomness. A real one must be unpredictable.
#[derive(Default)]
struct Host(AtomicU8);

impl Environment for Host {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(1_800_000_000_000)
    }

    fn sleep(&self, _: Duration) {}

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(self.0.fetch_add(1, Ordering::Relaxed));
    }
}

fn main() -> uaix_core::Result<()> {
    let host = Arc::new(Host::default());
    let path = ".uai/persona.uai";
    let options = AdoptOptions::new().environment(host.clone());
    let persona = Package::from_files([(path, "Wary.")], &options)?;

    let engine = Engine::builder(MemoryStore::new()).environment(host);
    let game = engine.build().project("my-game")?;
    game.import("odile", &persona)?;
    let odile = game.package("odile")?;
    odile.put(path, "Trusts the player.", odile.get(path)?.revision_id())?;
    let archive = odile.export()?.to_bytes()?;

    // Opening and booting need no environment.
    let prompt = Package::from_bytes(&archive)?.boot()?.prompt().to_string();
    assert!(prompt.contains("Trusts the player."));
    Ok(())
}
