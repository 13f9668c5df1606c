//! The Nth system call of a commit fails, for every N, or its process dies just there.
//!
//! A failed write has had no effect; a failed flush, or a death at the next call, comes after it.

use std::process::Stdio;

use uaix_core::memory::NewEntry;
use uaix_core::{AdoptOptions, ForkKind, Package, Project, Result, StoredPackage};

use crate::backend::{Backend, Place};

const VOICE: &str = ".uai/voice.uai";
const WORK: [&str; 9] = [
    "put", "create", "import", "append", "lease", "rewind", "branch", "prune", "purge",
];

fn source(text: &str) -> Package {
    Package::from_files(
        [(VOICE, text), (".uai/notes.uai", text)],
        &AdoptOptions::new(),
    )
    .unwrap()
}

fn prepare(backend: Backend) -> Place {
    let place = Place::new(backend);
    let project = place.project();
    for text in ["one", "two"] {
        project.import("ada", &source(text)).unwrap();
        project.package("ada").unwrap().checkpoint(text).unwrap();
    }
    project
        .package("ada")
        .unwrap()
        .append("notes", [NewEntry::new("a memory")])
        .unwrap();
    place
}

fn work(project: &Project, kind: &str) -> Result<()> {
    let ada = match project.package("ada") {
        Err(error) if kind == "purge" && error.code() == "not_found" => return Ok(()),
        found => found?.with_key("k")?,
    };
    match kind {
        "put" => {
            let history = ada.history(VOICE)?.collect::<Result<Vec<_>>>()?;
            let second = &history[history.len() - 2].metadata;
            ada.put(VOICE, "three", second.revision_id()).map(drop)
        }
        "create" => project
            .with_key("k")?
            .import("bob", &source("new"))
            .map(drop),
        "import" => ada.import(&source("three")).map(drop),
        "append" => ada.append("notes", [NewEntry::new("another")]).map(drop),
        "lease" => ada
            .acquire_lease(std::time::Duration::from_secs(3600))
            .map(drop),
        "rewind" => ada.rewind("one"),
        "branch" => ada.fork("bob", ForkKind::Branch).map(drop),
        "prune" => ada.prune().map(drop),
        _ => ada.purge(),
    }
}

/// Each record's text and number of revisions, from a new handle, once all of it has been verified.
fn observe(place: &Place) -> Vec<String> {
    let describe = |package: StoredPackage| {
        package.verify().unwrap();
        let packet = package.boot().unwrap();
        let records = packet.records().iter().map(|record| {
            let revisions = package.history(record.logical_path()).unwrap().count();
            let memories = package.entries("notes", None).unwrap().count();
            let epoch = package.readback().unwrap().lease.map(|lease| lease.epoch);
            format!(
                "{}: {} {revisions} {memories} {epoch:?}",
                package.binding(),
                record.text()
            )
        });
        records.collect::<Vec<_>>()
    };
    place
        .project()
        .packages()
        .unwrap()
        .into_iter()
        .flat_map(describe)
        .collect()
}

fn survives(backend: Backend, calls: &[&str]) {
    if let Some((place, kind)) = Place::of_parent(backend) {
        let outcome = place
            .try_project()
            .and_then(|project| work(&project, &kind));
        std::process::exit(i32::from(outcome.is_err()));
    }
    for kind in WORK {
        let place = prepare(backend);
        let before = observe(&place);
        work(&place.project(), kind).unwrap();
        let after = observe(&place);
        assert_ne!(before, after);

        let mut injected = 0;
        for (call, fault) in calls
            .iter()
            .flat_map(|call| [(call, "error=EIO"), (call, "signal=KILL")])
        {
            for nth in 1.. {
                let (place, log) = (prepare(backend), tempfile::NamedTempFile::new().unwrap());
                let (trace, inject) = (
                    format!("--trace={call}"),
                    format!("--inject={call}:{fault}:when={nth}"),
                );
                let strace = [
                    "strace",
                    "-f",
                    "-o",
                    log.path().to_str().unwrap(),
                    &trace,
                    &inject,
                ];
                let status = place
                    .child(&strace, kind)
                    .stdout(Stdio::null())
                    .status()
                    .expect("strace runs");
                let log = std::fs::read_to_string(log).unwrap();
                if !log.contains("(INJECTED)") && !log.contains("killed by SIGKILL") {
                    assert!(status.success(), "{kind} failed with no fault: {log}");
                    break;
                }
                injected += 1;
                let (now, case) = (observe(&place), (kind, call, fault, nth));
                assert!(
                    status.code().is_none_or(|code| code <= 1),
                    "{case:?} panicked"
                );
                assert!(
                    now == after || (now == before && !status.success()),
                    "{case:?}: {now:?}"
                );
                work(&place.project(), kind).unwrap_or_else(|error| panic!("{case:?}: {error}"));
                assert_eq!(observe(&place), after, "{case:?}");
            }
        }
        assert!(injected >= 6, "{kind} met only {injected} faults");
        println!("{backend:?} {kind}: {injected} faults");
    }
}

#[test]
#[ignore = "needs strace"]
fn sqlite() {
    survives(Backend::Sqlite, &["pwrite64", "fsync", "ftruncate"]);
}

#[test]
#[ignore = "needs strace"]
fn files() {
    survives(Backend::Files, &["/^f(data)?sync$", "/^rename", "/^unlink"]);
}
