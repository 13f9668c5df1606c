//! A persona starts whole from a store, or not at all.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use uaix_core::memory::{Erased, Index, NewEntry};
use uaix_core::store::PackageKey;
use uaix_core::{
    BootOptions, Dimension, Engine, Environment, ProblemKind, RecordState, Result, Sequence,
    StoredPackage, SystemEnvironment, Timestamp, Trigger,
};

use super::persona::{self, VALUES, VOICE};
use super::transport::Transport;
use super::{NAME, import, refused};
use crate::check::{Check, Mismatch, present, same, same_list};
use crate::trial::Trial;

#[track_caller]
fn cannot_boot_without(package: &StoredPackage, path: &str) -> Check {
    let error = refused("the startup", "cannot_boot", package.boot())?;
    let found = error.problems().iter().map(|p| (p.kind, p.file.as_deref()));
    let expected = [(ProblemKind::Missing, Some(path))];
    same_list("the startup's problems", &expected, &Vec::from_iter(found))
}

pub(crate) fn scenario_04_missing_required_dimension_stops_startup(t: &Trial) -> Check {
    let project = t.owner()?;
    let source = persona::of(|dimension| dimension != Dimension::Voice, &[])?;
    let missing = project.import(NAME, &source)?.missing;
    same_list("the paths reported missing", &[VOICE.parse()?], &missing)?;
    let package = project.package(NAME)?;
    cannot_boot_without(&package, VOICE)?;
    package.put(VOICE, "Says little.\n", None)?;
    present("the added voice", package.boot()?.get(VOICE)).map(drop)
}

pub(crate) fn scenario_07_triggered_dimension_takes_its_place(t: &Trial) -> Check {
    let (package, winter) = (t.persona()?, Dimension::WinterStyle.path());
    package.put(winter.as_str(), "An oilskin and two scarves.\n", None)?;
    let sort_key = package.get(winter.as_str())?.sort_key().get();
    same("the sort key of the winter style", 131, sort_key)?;
    let place = |options| -> Check<_> {
        let packet = package.boot_with(&options)?;
        Ok((packet.records().iter()).position(|record| *record.logical_path() == winter))
    };
    let in_winter = place(BootOptions::new().trigger(Trigger::Winter))?;
    same("its place in a winter startup", Some(1), in_winter)?;
    same("its place in any other", None, place(BootOptions::new())?)
}

/// Time passes only when the engine sleeps.
#[derive(Default)]
struct Clock(AtomicU64);

impl Environment for Clock {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(self.0.load(SeqCst))
    }

    fn sleep(&self, duration: Duration) {
        self.0.fetch_add(duration.as_millis().max(1) as u64, SeqCst);
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        SystemEnvironment.fill_random(bytes);
    }
}

/// An index that reads `pace` more commits each time that it is asked.
struct Lagging {
    through: AtomicU64,
    pace: u64,
}

impl Index for Lagging {
    fn indexed_through(&self, _: &StoredPackage, _: Sequence) -> Result<Sequence> {
        let through = self.through.fetch_add(self.pace, SeqCst) + self.pace;
        Ok(Sequence::new(through))
    }

    fn erase(&self, _: &PackageKey, _: Erased<'_>) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn scenario_16_startup_waits_for_a_lagging_index(t: &Trial) -> Check {
    let package = t.persona()?;
    let mut needed = 0;
    for memory in ["a crossing", "a storm", "a fare unpaid"] {
        needed = package
            .append("days", [NewEntry::new(memory)])?
            .sequence()
            .get();
    }
    let boot = |pace| -> Check<_> {
        let through = AtomicU64::new(needed - 3);
        let index = Arc::new(Lagging { through, pace });
        let engine = Engine::builder(t.store.clone())
            .environment(Arc::new(Clock::default()))
            .index(index.clone(), Duration::from_secs(5))
            .build();
        let outcome = engine.project(&t.project)?.package(NAME)?.boot();
        Ok((outcome, index.through.load(SeqCst)))
    };
    refused("a startup with a stuck index", "index_behind", boot(0)?.0)?;
    let (packet, reached) = boot(1)?;
    same_list("the records", package.boot()?.records(), packet?.records())?;
    same("the index's position when startup ends", needed, reached)
}

pub(crate) fn scenario_17_deleted_required_record_stops_startup(t: &Trial) -> Check {
    let package = t.persona()?;
    let head = present(VALUES, package.boot()?.get(VALUES))?.revision_id();
    let tombstone = package.delete(VALUES, head, "he has lost them")?;
    let files = package.files()?;
    let listed = files.iter().find(|f| f.logical_path().as_str() == VALUES);
    let state = listed.map(|file| file.record_state());
    same("the record's state", Some(RecordState::Tombstoned), state)?;
    cannot_boot_without(&package, VALUES)?;
    package.put(VALUES, "Found again.\n", tombstone.revision_id())?;
    present("the recreated record", package.boot()?.get(VALUES)).map(drop)
}

pub(crate) fn scenario_18_broken_startup_gives_no_packet(t: &Trial) -> Check {
    /// Far more calls than a startup makes.
    const CALLS: usize = 50;

    let whole = import(&t.owner()?, NAME, &persona::complete()?)?.boot()?;
    let cuts = [
        Transport::Garbles(|revisions| revisions.truncate(revisions.len() / 2)),
        Transport::Garbles(|revisions| revisions.iter_mut().skip(3).for_each(|r| *r = None)),
        Transport::Garbles(|revisions| {
            if let Some(Some(last)) = revisions.last_mut() {
                last.pop();
            }
        }),
    ];
    for cut in cuts {
        let booted = cut.open(t, NAME)??.boot();
        refused("a startup whose records are cut short", "corrupt", booted)?;
    }
    for calls in 0..CALLS {
        match Transport::dies_after(calls)
            .open(t, NAME)?
            .and_then(|p| p.boot())
        {
            Ok(packet) => return same_list("the records", whole.records(), packet.records()),
            failed => {
                let what = format!("a startup that is cut off after {calls} calls");
                refused(&what, "store_unavailable", failed)?;
            }
        }
    }
    let expected = format_args!("a startup ends within {CALLS} calls to the store");
    Err(Mismatch::new(expected, "it makes more"))
}
