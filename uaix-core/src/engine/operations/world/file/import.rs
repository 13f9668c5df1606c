//! Reading a save file, which anyone may have written, into a slot.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::super::template::Files;
use super::export::needed;
use super::graft::{Grafts, ObjectParts};
use crate::engine::format::{SaveItem, SaveReader, SavedEntry, SavedPackage, damaged_save};
use crate::engine::handles::Project;
use crate::engine::model::{
    EntryId, Head, Occasion, PartCheck, Saved, Slot, SpawnValues, TemplateRef, VariableValue,
    variables_log,
};
use crate::engine::operations::memory::FileLineage;
use crate::engine::operations::transfer::{describes, problems};
use crate::engine::transaction::View;
use crate::package::medium::{SAVE_MAGIC, begins_like_a_save};
use crate::record::{Content, Digest, LogName, PackageId, Revision, Sequence, SlotName};
use crate::{Error, Problem, Result, Timestamp, limits};

/// Any source of a save file, so that a program has one copy of the code that reads it.
trait SaveFile: Read + Seek {}

impl<T: Read + Seek> SaveFile for T {}

impl Project {
    /// Makes a save file the slot of this name, which can then be [loaded](Self::load).
    ///
    /// Until then no package changes, and the other slots stay good afterwards. Packages are matched
    /// by name. The file is read twice, since all of it is checked before anything is stored. Only a
    /// few megabytes of it are in memory at a time.
    ///
    /// What was forgotten in this project is left out. If a part of one append was forgotten where
    /// the file comes from, that part is forgotten here too, at once and for good.
    pub fn import_slot(&self, slot: impl AsRef<str>, mut file: impl Read + Seek) -> Result<Slot> {
        self.import_save(SlotName::new(slot)?, &mut file)
    }

    fn import_save(&self, name: SlotName, file: &mut dyn SaveFile) -> Result<Slot> {
        let start = file.stream_position().map_err(damaged_save)?;
        let (mut disposed, mut lineage) = (self.tombstones()?, FileLineage::default());
        read(file, &mut |part| {
            match part {
                Part::Template(_) => {}
                Part::Package(..) => lineage.begin_package(),
                Part::Entry(entry, _) => lineage.add(&entry.log, &entry.row(), &disposed),
            }
            Ok(())
        })?;
        disposed.follow(lineage);
        file.seek(SeekFrom::Start(start)).map_err(damaged_save)?;

        let prunes = |view: &View| view.world().map(|world| world.prunes);
        let before = prunes(&self.begin_saving()?);
        let mut grafts = Grafts::new(self, &name)?;
        let occasion = read(file, &mut |part| match part {
            Part::Template(files) => grafts.add_template(&files),
            Part::Package(character, contents) => grafts.begin(*character, contents),
            Part::Entry(entry, _) if disposed.condemn(&entry.row()) => Ok(()),
            Part::Entry(entry, object) => grafts.add(entry, object),
        })?;
        let members = grafts.finish()?;
        self.write_reserved(None, |draft| match prunes(draft) == before {
            true => draft.put_slot(&name, occasion.clone(), &members),
            // No slot has held on to the branches yet.
            false => Err(Error::Busy),
        })
    }

    /// [`import_slot`](Self::import_slot) from `path`.
    pub fn import_slot_from(&self, slot: impl AsRef<str>, path: impl AsRef<Path>) -> Result<Slot> {
        let slot = SlotName::new(slot)?;
        with_file(path.as_ref(), |file| self.import_slot(slot, file))
    }
}

impl Slot {
    /// Checks all of a save file, with no store, and says when its slot was saved.
    pub fn check_file(path: impl AsRef<Path>) -> Result<Timestamp> {
        with_file(path.as_ref(), |mut file| {
            Ok(read(&mut file, &mut |_| Ok(()))?.at)
        })
    }

    /// Whether `path` is a save file by its first bytes or its extension, `.uaix-save`. It may be damaged.
    pub fn is_file(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), Vec::new());
        let first = File::open(path).map(|file| file.take(SAVE_MAGIC.len() as u64));
        let is_named = path.extension().is_some_and(|end| end == "uaix-save");
        first.is_ok_and(|mut first| first.read_to_end(&mut start).is_ok())
            && (is_named || begins_like_a_save(&start))
    }
}

/// Opens the file, and names it in what is wrong with it.
fn with_file<T>(path: &Path, work: impl FnOnce(File) -> Result<T>) -> Result<T> {
    let named = |problem: Problem| problem.in_file(path.display());
    work(File::open(path).map_err(Error::io(path))?).map_err(|error| match error {
        Error::Invalid(problems) => Error::Invalid(problems.into_iter().map(named).collect()),
        other => other,
    })
}

/// A part of a save file that has been checked.
enum Part<'f> {
    Template(Arc<Files>),
    /// With the bytes of the revisions that it needs, by their numbers.
    Package(Box<SavedPackage>, HashMap<u32, Content>),
    /// With its object, if it has one.
    Entry(SavedEntry, Option<ObjectParts<'f>>),
}

/// Passes each part to `take`, and returns what the file says of its slot.
fn read(file: &mut dyn Read, take: &mut dyn FnMut(Part<'_>) -> Result<()>) -> Result<Occasion> {
    let mut parser = SaveReader::new(file)?;
    let SaveItem::Begin(at) = parser.next()? else {
        return Err(damaged_save("it has no beginning"));
    };
    let (mut templates, mut names, mut ids) = (HashMap::new(), HashSet::new(), HashSet::new());
    let (mut clock, mut label) = (None, None);
    loop {
        match parser.next()? {
            SaveItem::End => return Ok(Occasion { at, clock, label }),
            SaveItem::Clock(time) => clock = Some(time),
            SaveItem::Label(words) => label = Some(words),
            SaveItem::Template(id, saved) => {
                let mut contents = contents(&mut parser, &saved, None)?;
                let Saved { heads, frame } = *saved;
                let file = |head: Head| {
                    let content = contents.remove(&head.kept.number).unwrap_or_default();
                    (head.kept.revision, content)
                };
                let files: Vec<_> = heads.into_iter().map(file).collect();
                let by_hash: HashMap<_, _> = files
                    .iter()
                    .map(|file| (file.0.source_hash, file.clone()))
                    .collect();
                let files = Files::new(frame.declaration, frame.unknown_fields, files.into_iter());
                expect(files.id == id, "a template is not what its id says")?;
                let files = Arc::new(files);
                templates.insert(id, (Arc::clone(&files), by_hash));
                take(Part::Template(files))?;
            }
            SaveItem::Package(character) => {
                let SavedPackage {
                    id, binding, saved, ..
                } = &*character;
                let is_new =
                    *id != PackageId::RESERVED && ids.insert(*id) && names.insert(binding.clone());
                expect(is_new, "a package is in it twice")?;
                let of = saved.frame.template.as_ref();
                let template = of.and_then(|of| templates.get(&of.version));
                if let Some((of, (files, _))) = of.zip(template) {
                    expect(is_filled_in(of, files), "the values of a spawn are altered")?;
                }
                let has_lender =
                    !saved.frame.borrows() || (template.is_some() && saved.heads.is_empty());
                expect(has_lender, "a template is missing")?;
                let contents = contents(&mut parser, saved, template.map(|(_, all)| all))?;
                take(Part::Package(character, contents))?;
                let (mut last, mut logs) = (None, HashSet::new());
                while let Some(entry) = parser.entry()? {
                    check_entry(&entry, &mut last)?;
                    logs.insert(entry.log.clone());
                    expect(
                        logs.len() <= limits::NAMED_THINGS,
                        "a package has too many logs",
                    )?;
                    let Some(mut check) = entry.object().map(PartCheck::new) else {
                        take(Part::Entry(entry, None))?;
                        continue;
                    };
                    let mut parts = std::iter::from_fn(|| parser.part(&mut check).transpose());
                    take(Part::Entry(entry, Some(&mut parts)))?;
                    parts.try_for_each(|part| part.map(drop))?;
                }
            }
            _ => return Err(damaged_save("an item is out of place")),
        }
    }
}

fn expect(holds: bool, fault: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| damaged_save(fault))
}

fn is_filled_in(of: &TemplateRef, files: &Files) -> bool {
    SpawnValues::new(&of.values.by_name).is_ok_and(|values| values == of.values)
        && (files.filled_with(&of.values)).is_ok_and(|filled| filled == of.filled)
}

fn contents(
    parser: &mut SaveReader<impl Read>,
    saved: &Saved,
    template: Option<&HashMap<Digest, (Revision, Content)>>,
) -> Result<HashMap<u32, Content>> {
    if let Some(problem) = problems(&saved.heads, &saved.frame).pop() {
        return Err(damaged_save(problem));
    }
    let files = needed(&saved.heads);
    let (mut records, mut contents) = (HashSet::new(), HashMap::new());
    for head in &saved.heads {
        let is_sound = records.insert(head.record())
            && head.candidates.len() <= limits::CANDIDATES
            && head.needs().all(|kept| {
                let place = files.binary_search_by_key(&kept.number, |file| file.number);
                kept.revision.record_id == head.record()
                    && place.is_ok_and(|place| files[place] == kept)
            });
        expect(is_sound, "a package's records do not fit together")?;
    }
    for kept in files {
        let revision = &kept.revision;
        let lent = template.and_then(|all| all.get(&revision.source_hash));
        let content = match (parser.next()?, lent) {
            (SaveItem::Content(Some(bytes)), _) => {
                Some(bytes.into()).filter(|content| describes(revision, content))
            }
            (SaveItem::Content(None), Some((original, content))) => Some(content.clone())
                .filter(|content| is_copy(revision, original) || describes(revision, content)),
            _ => None,
        };
        let altered = || damaged_save(format_args!("{} is missing or altered", kept.revision.path));
        contents.insert(kept.number, content.ok_or_else(altered)?);
    }
    Ok(contents)
}

/// Whether `revision` differs only in its ids from `original`, which has been checked.
fn is_copy(revision: &Revision, original: &Revision) -> bool {
    let renamed = Revision {
        record_id: revision.record_id,
        ..original.clone()
    };
    renamed.in_place_of(revision) == *revision
}

fn check_entry(entry: &SavedEntry, last: &mut Option<(LogName, [u8; 16])>) -> Result<()> {
    let place = Some((entry.log.clone(), entry.key));
    let is_sound = *last < place
        && EntryId(entry.key).sequence() <= entry.sequence
        && entry.sequence < Sequence::new(1 << 61)
        && entry.body.len() <= limits::ROW_BYTES + limits::ROW_OVERHEAD / 2
        && entry.row().entry().is_ok()
        && (entry.log != variables_log() || is_variable(entry));
    *last = place;
    expect(is_sound, "a memory is altered or out of place")
}

fn is_variable(entry: &SavedEntry) -> bool {
    entry.row().variable().is_ok_and(|(_, row)| {
        let value = row.change.and_then(|change| change.value);
        value.iter().try_for_each(VariableValue::check).is_ok()
    })
}
