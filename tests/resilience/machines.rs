//! Two machines play at random and send each other save files, beside a plain model of each.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use uaix_core::memory::NewEntry;
use uaix_core::{AdoptOptions, EntryId, Error, Package, Project, Result, StoredPackage, Template};

use crate::backend::{Backend, Place};

const LOG: &str = "notes";
const PATHS: [&str; 3] = [".uai/a.uai", ".uai/b.uai", ".uai/c.uai"];
/// What each version of the template has at those paths.
const VERSIONS: [[Option<&str>; 3]; 4] = [
    [Some("a0"), None, None],
    [Some("a0"), Some("b1"), None],
    [None, Some("b2"), Some("c2")],
    [Some("a3"), Some("b1"), Some("c2")],
];

#[derive(Clone, Copy, Debug)]
enum Change {
    Spawn(usize),
    Import(usize),
    Put(usize),
    Delete(usize),
    Remember,
    Forget,
    Patch(usize),
    Despawn,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Change(&'static str, Change),
    Save(&'static str),
    Load(&'static str),
    DeleteSlot(&'static str),
    /// The other machine gets the first slot under the second name.
    Send(&'static str, &'static str),
    Prune,
}

/// Each step with the machine that takes it.
fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let (version, path) = (0..VERSIONS.len(), 0..PATHS.len());
    let change = prop_oneof![
        3 => version.clone().prop_map(Change::Spawn),
        1 => version.clone().prop_map(Change::Import),
        2 => path.clone().prop_map(Change::Put),
        1 => path.prop_map(Change::Delete),
        4 => Just(Change::Remember),
        1 => Just(Change::Forget),
        2 => version.prop_map(Change::Patch),
        1 => Just(Change::Despawn),
    ];
    let id = prop::sample::select(vec!["ada", "bob"]);
    let slot = || prop::sample::select(vec!["one", "two"]);
    let step = prop_oneof![
        14 => (id, change).prop_map(|(id, change)| Step::Change(id, change)),
        4 => slot().prop_map(Step::Save),
        4 => slot().prop_map(Step::Load),
        1 => slot().prop_map(Step::DeleteSlot),
        3 => (slot(), slot()).prop_map(|(from, to)| Step::Send(from, to)),
        2 => Just(Step::Prune),
    ];
    prop::collection::vec((0..2usize, step), 1..120)
}

type Files = [Option<String>; 3];

fn files(version: usize) -> Files {
    VERSIONS[version].map(|text| text.map(String::from))
}

fn asset(version: usize) -> Package {
    let files = PATHS.into_iter().zip(VERSIONS[version]);
    let files = files.filter_map(|(path, text)| Some((path, text?)));
    let files = files.chain([(".uai/persona.uai", "A villager.")]);
    Package::from_files(files, &AdoptOptions::new()).unwrap()
}

fn template(version: usize) -> Template {
    Template::new("villager", &asset(version)).unwrap()
}

#[derive(Clone)]
struct Character {
    files: Files,
    /// `None` for one that was imported.
    version: Option<usize>,
    notes: Vec<EntryId>,
}

impl Character {
    /// `None` if the patch must be refused.
    fn patch(&mut self, to: usize) -> Option<()> {
        let (base, mut merged) = (files(self.version?), self.files.clone());
        for ((ours, base), theirs) in merged.iter_mut().zip(base).zip(files(to)) {
            if *ours == base {
                *ours = theirs;
            } else if theirs != base && theirs != *ours {
                return None;
            }
        }
        (self.files, self.version) = (merged, Some(to));
        Some(())
    }
}

type Characters = BTreeMap<&'static str, Character>;

struct Machine {
    project: Project,
    characters: Characters,
    slots: BTreeMap<&'static str, Characters>,
    forgotten: BTreeSet<EntryId>,
}

impl Machine {
    fn change(&mut self, id: &'static str, change: Change, word: String) -> Result<()> {
        let Some(character) = self.characters.get_mut(id) else {
            let (files, version) = match change {
                Change::Spawn(version) => {
                    self.project.spawn(id, &template(version))?;
                    (files(version), Some(version))
                }
                Change::Import(version) => {
                    self.project.import(id, &asset(version))?;
                    (files(version), None)
                }
                _ => return Ok(()),
            };
            let character = Character {
                files,
                version,
                notes: Vec::new(),
            };
            self.characters.insert(id, character);
            return Ok(());
        };
        let package = self.project.package(id)?;
        match change {
            Change::Spawn(_) | Change::Import(_) => {}
            Change::Put(place) => {
                if let Err(Error::Conflict(stale)) = package.put(PATHS[place], &*word, None) {
                    package.put(PATHS[place], &*word, stale.head)?;
                }
                character.files[place] = Some(word);
            }
            Change::Delete(place) => {
                if character.files[place].take().is_some() {
                    let head = package.get(PATHS[place])?.revision_id();
                    package.delete(PATHS[place], head, "gone")?;
                }
            }
            Change::Remember => {
                let appended = package.append(LOG, [NewEntry::new(word)])?;
                character.notes.extend(appended.ids());
            }
            Change::Forget => {
                let first = character.notes.first().copied();
                package.forget(LOG, first)?;
                self.forgotten.extend(first);
            }
            Change::Patch(to) => {
                let outcome = package.patch(&template(to));
                let is_allowed = character.patch(to).is_some();
                assert_eq!(outcome.is_ok(), is_allowed, "{outcome:?}");
            }
            Change::Despawn => {
                package.despawn()?;
                self.characters.remove(id);
            }
        }
        Ok(())
    }

    fn take(&mut self, step: Step, word: String, other: &mut Self) -> Result<()> {
        match step {
            Step::Change(id, change) => self.change(id, change, word)?,
            Step::Save(slot) => {
                self.project.save(slot)?;
                self.slots.insert(slot, self.characters.clone());
            }
            Step::Prune => _ = self.project.prune()?,
            Step::Load(slot) | Step::DeleteSlot(slot) | Step::Send(slot, _)
                if !self.slots.contains_key(slot) => {}
            Step::Load(slot) => {
                self.project.load(slot)?;
                self.characters = self.slots[slot].clone();
            }
            Step::DeleteSlot(slot) => {
                self.project.delete_slot(slot)?;
                self.slots.remove(slot);
            }
            Step::Send(from, to) => {
                let mut file = Vec::new();
                self.project.export_slot(from, &mut file)?;
                other.project.import_slot(to, Cursor::new(file))?;
                other.slots.insert(to, self.slots[from].clone());
            }
        }
        Ok(())
    }

    /// Takes what has been forgotten out of the model, and compares that with the store.
    fn check(&mut self) {
        let all = self.slots.values_mut().chain([&mut self.characters]);
        for character in all.flat_map(BTreeMap::values_mut) {
            character.notes.retain(|id| !self.forgotten.contains(id));
        }
        let observe = |package: StoredPackage| {
            package.verify().unwrap();
            let persona = package.boot().unwrap();
            let files = PATHS.map(|path| Some(persona.get(path)?.text().into_owned()));
            let notes = package.entries(LOG, None).unwrap();
            let notes = Vec::from_iter(notes.map(|entry| entry.unwrap().id));
            (package.binding().to_string(), files, notes)
        };
        let seen = self.project.packages().unwrap().into_iter().map(observe);
        let expected = self.characters.iter();
        let expected = expected.map(|(id, c)| (id.to_string(), c.files.clone(), c.notes.clone()));
        assert_eq!(Vec::from_iter(seen), Vec::from_iter(expected));
    }
}

fn play_out(steps: Vec<(usize, Step)>, projects: [Project; 2]) {
    let [mut first, mut second] = projects.map(|project| Machine {
        project,
        characters: Characters::new(),
        slots: BTreeMap::new(),
        forgotten: BTreeSet::new(),
    });
    let loads = (0..2).flat_map(|side| ["one", "two"].map(|slot| (side, Step::Load(slot))));
    for (number, (side, step)) in steps.into_iter().chain(loads).enumerate() {
        let (here, there) = match side {
            0 => (&mut first, &mut second),
            _ => (&mut second, &mut first),
        };
        here.take(step, format!("w{number}"), there).unwrap();
        here.check();
        if let Step::Send(..) = step {
            there.check();
        }
    }
}

/// `machine` gives a new project, and what must outlive it.
pub(crate) fn play<Guard>(cases: u32, machine: impl Fn() -> (Project, Guard)) {
    let config = Config {
        cases: std::env::var("UAIX_WORLDS").map_or(cases, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 500,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        let ((first, _one), (second, _other)) = (machine(), machine());
        play_out(steps, [first, second]);
        Ok(())
    });
    outcome.unwrap();
}

pub(crate) fn machines_that_swap_saves_follow_a_plain_model(backend: Backend) {
    play(3, || {
        let place = Place::new(backend);
        (place.project(), place)
    });
}
