//! Any sequence of operations leaves a package as it leaves a plain model of one.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use uaix_core::memory::NewEntry;
use uaix_core::{
    AdoptOptions, EntryId, ForkKind, Moment, Package, Project, RecordState, RevisionId,
    StoredPackage,
};

const PATHS: [&str; 4] = [
    ".uai/a.uai",
    ".uai/b.uai",
    ".uai/deep/c.uai",
    ".uai/personality/voice.uai",
];
const SLOTS: [&str; 2] = ["quick", "auto"];
const LOG: &str = "notes";

#[derive(Clone, Debug)]
enum Step {
    Put(&'static str),
    PutStale(&'static str),
    Delete(&'static str),
    Rename(&'static str, &'static str),
    EditOffline(&'static str),
    Append,
    Forget(prop::sample::Index),
    Checkpoint(&'static str),
    Rewind(&'static str),
    Prune,
    KeepExport,
    ImportKeptExport,
    MoveToBranch,
    PurgeAndRestore,
}

fn step() -> impl Strategy<Value = Step> {
    let (path, slot) = (
        || prop::sample::select(&PATHS[..]),
        || prop::sample::select(&SLOTS[..]),
    );
    prop_oneof![
        5 => path().prop_map(Step::Put),
        1 => path().prop_map(Step::PutStale),
        2 => path().prop_map(Step::Delete),
        3 => (path(), path()).prop_map(|(from, to)| Step::Rename(from, to)),
        2 => path().prop_map(Step::EditOffline),
        3 => Just(Step::Append),
        1 => any::<prop::sample::Index>().prop_map(Step::Forget),
        2 => slot().prop_map(Step::Checkpoint),
        2 => slot().prop_map(Step::Rewind),
        1 => Just(Step::Prune),
        1 => Just(Step::KeepExport),
        1 => Just(Step::ImportKeptExport),
        1 => Just(Step::MoveToBranch),
        1 => Just(Step::PurgeAndRestore),
    ]
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    files: BTreeMap<String, String>,
    memories: Vec<(EntryId, String)>,
}

struct Run<'a> {
    project: &'a Project,
    scratch: &'a Path,
    package: StoredPackage,
    model: Model,
    saves: BTreeMap<&'static str, Model>,
    /// An earlier export, for as long as the history can place it.
    export: Option<Package>,
}

impl Run<'_> {
    /// The file or tombstone at `path`.
    fn head(&self, path: &str) -> Option<RevisionId> {
        let mut files = self.package.files().unwrap().into_iter();
        files
            .find(|file| file.logical_path().as_str() == path)
            .map(|file| file.revision_id())
    }

    fn apply(&mut self, step: Step, text: String) {
        let (package, nowhere) = (&self.package, RevisionId::from_bytes([1; 16]));
        match step {
            Step::Put(path) => {
                package.put(path, &*text, self.head(path)).unwrap();
                self.model.files.insert(path.into(), text);
            }
            Step::PutStale(path) => {
                assert_eq!(
                    package.put(path, text, nowhere).unwrap_err().code(),
                    "conflict"
                );
            }
            Step::Delete(path) => {
                let outcome = package.delete(path, self.head(path).unwrap_or(nowhere), "why");
                assert_eq!(outcome.is_ok(), self.model.files.remove(path).is_some());
            }
            Step::Rename(from, to) => {
                let outcome = package.rename(from, to, self.head(from).unwrap_or(nowhere));
                let files = &mut self.model.files;
                assert_eq!(
                    outcome.is_ok(),
                    files.contains_key(from) && !files.contains_key(to)
                );
                if outcome.is_ok() {
                    let moved = files.remove(from).unwrap();
                    files.insert(to.into(), moved);
                }
            }
            Step::EditOffline(path) => {
                let desk = self.scratch.join(&text);
                package.export().unwrap().unpack(&desk).unwrap();
                std::fs::create_dir_all(desk.join(path).parent().unwrap()).unwrap();
                std::fs::write(desk.join(path), &text).unwrap();
                package
                    .import(&Package::seal(&desk, &AdoptOptions::new()).unwrap())
                    .unwrap();
                self.model.files.insert(path.into(), text);
            }
            Step::Append => {
                let appended = package.append(LOG, [NewEntry::new(&*text)]).unwrap();
                self.model.memories.extend(appended.ids().zip([text]));
            }
            Step::Forget(_) if self.model.memories.is_empty() => {}
            Step::Forget(index) => {
                let id = index.get(&self.model.memories).0;
                package.forget(LOG, [id]).unwrap();
                for model in self.saves.values_mut().chain([&mut self.model]) {
                    model.memories.retain(|(other, _)| *other != id);
                }
            }
            Step::Checkpoint(slot) => {
                package.checkpoint(slot).unwrap();
                self.saves.insert(slot, self.model.clone());
            }
            Step::Rewind(slot) => {
                assert_eq!(package.rewind(slot).is_ok(), self.saves.contains_key(slot));
                self.model = self.saves.get(slot).unwrap_or(&self.model).clone();
            }
            Step::Prune => {
                package.prune().unwrap();
                self.export = None;
            }
            Step::KeepExport => self.export = Some(package.export().unwrap()),
            Step::ImportKeptExport => {
                if let Some(export) = &self.export {
                    package.import(export).unwrap();
                }
            }
            Step::MoveToBranch => {
                let branch = package.fork(&text, ForkKind::Branch).unwrap();
                std::mem::replace(&mut self.package, branch)
                    .purge()
                    .unwrap();
            }
            Step::PurgeAndRestore => {
                let archive = self.scratch.join(text);
                package.export_full_to(&archive).unwrap();
                package.purge().unwrap();
                self.project
                    .import(package.binding(), &Package::open(archive).unwrap())
                    .unwrap();
            }
        }
    }

    fn observe(&self) -> Model {
        let files = self.package.files_at(&Moment::Now).unwrap();
        assert!(
            files
                .iter()
                .all(|file| file.record_state() == RecordState::Active)
        );
        assert_eq!(self.package.boot().unwrap().records(), files);
        let entries = self.package.entries(LOG, None).unwrap().map(Result::unwrap);
        Model {
            files: files
                .iter()
                .map(|f| (f.logical_path().to_string(), f.text().into_owned()))
                .collect(),
            memories: entries
                .map(|e| (e.id, String::from_utf8(e.content.into_vec()).unwrap()))
                .collect(),
        }
    }

    fn check_history(&self) {
        self.package.verify().unwrap();
        for path in self.model.files.keys() {
            let line: Vec<_> = self
                .package
                .history(path)
                .unwrap()
                .map(|past| past.unwrap().metadata)
                .collect();
            assert!(
                line.windows(2)
                    .all(|pair| pair[0].parent_revision_id() == Some(pair[1].revision_id()))
            );
        }
    }
}

fn agrees_with_the_model(open: fn(&Path) -> Project, cases: u32) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(step(), 1..40), |steps| {
        let (store, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let project = open(store.path());
        let source = Package::from_files([(PATHS[0], "first")], &AdoptOptions::new()).unwrap();
        project.import("start", &source).unwrap();
        let mut run = Run {
            project: &project,
            scratch: scratch.path(),
            package: project.package("start").unwrap(),
            model: Model::default(),
            saves: BTreeMap::new(),
            export: None,
        };
        run.model.files.insert(PATHS[0].into(), "first".into());
        for (number, step) in steps.into_iter().enumerate() {
            run.apply(step, format!("text-{number}"));
            prop_assert_eq!(&run.observe(), &run.model);
        }
        run.check_history();
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn in_memory() {
    agrees_with_the_model(crate::in_memory, 200);
}

#[test]
fn in_files() {
    agrees_with_the_model(crate::in_files, 30);
}

#[test]
fn in_sqlite() {
    agrees_with_the_model(crate::in_sqlite, 50);
}
