//! Writing a slot to a save file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::Path;

use crate::engine::format::{SaveItem, SaveWriter, SavedEntry, SavedPackage, tables};
use crate::engine::handles::Project;
use crate::engine::model::{
    Head, Kept, Ledger, Member, Phase, Saved, StoredSlot, Timeline, variables_log,
};
use crate::engine::transaction::{Documents, MemoryRows, Past, View, no_such_slot, rereading};
use crate::package::medium::{Readers, replace_file};
use crate::record::{Digest, PackageId, SlotName};
use crate::{Error, Result};

impl Project {
    /// Writes a slot as one self-contained save file, for [`import_slot`](Self::import_slot). It holds
    /// no more than one package's files in memory.
    ///
    /// The file has each package's records, open conflicts, memory and variables as they were saved,
    /// and no history, checkpoints or tokens. If the slot is saved over and then pruned meanwhile, it
    /// fails with [`Error::Busy`].
    pub fn export_slot(&self, slot: impl AsRef<str>, to: impl Write) -> Result<()> {
        self.begin_export(slot)?.write(to)
    }

    /// [`export_slot`](Self::export_slot) to `path`, which is replaced whole or not at all.
    /// A new file is for its owner alone.
    pub fn export_slot_to(&self, slot: impl AsRef<str>, path: impl AsRef<Path>) -> Result<()> {
        rereading(|| self.begin_export(&slot)?.write_to(&path))
    }

    /// Takes the slot as it is now, for an [export](Self::export_slot) that is written later or on
    /// another thread. This step is quick.
    pub fn begin_export(&self, slot: impl AsRef<str>) -> Result<SlotExport> {
        let slot = SlotName::new(slot)?;
        self.finish_disposals()?;
        rereading(|| {
            let reserved = self.settle()?.ok_or_else(|| no_such_slot(&slot))?;
            let stored = reserved.slot(&slot)?;
            Ok(SlotExport {
                project: self.clone(),
                members: reserved.members(stored).map_err(|e| reserved.or_busy(e))?,
                stored: stored.clone(),
            })
        })
    }
}

/// A slot as it was when its export [began](Project::begin_export).
#[derive(Debug)]
#[must_use = "nothing has been written yet"]
pub struct SlotExport {
    project: Project,
    stored: StoredSlot,
    members: Vec<Member>,
}

impl SlotExport {
    /// Writes the save file, as [`Project::export_slot`] does.
    pub fn write(&self, mut to: impl Write) -> Result<()> {
        self.write_as(&mut to, Path::new("the save file"))
    }

    /// Writes the save file, as [`Project::export_slot_to`] does.
    pub fn write_to(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace_file(path, Readers::Owner, |file| self.write_as(file, path))
    }

    fn write_as(&self, to: &mut dyn Write, name: &Path) -> Result<()> {
        let slot = &self.stored.slot;
        let mut export = Export {
            project: &self.project,
            writer: SaveWriter::new(to, name)?,
            templates: HashMap::new(),
        };
        export.writer.put(&SaveItem::Begin(slot.at))?;
        if let Some(time) = slot.clock {
            export.writer.put(&SaveItem::Clock(time))?;
        }
        if let Some(label) = &slot.label {
            export.writer.put(&SaveItem::Label(label.clone()))?;
        }
        for member in &self.members {
            let Some(view) = export.find(member)? else {
                self.require_standing()?;
                continue;
            };
            let written = export.package(&view, member);
            if written.is_err() || view.is_erased_since()? {
                self.require_standing()?;
            }
            written.map_err(|error| view.explain(error))?;
        }
        export.writer.finish()
    }

    /// Something of a package is gone. Only a slot that still stands has kept a prune from what it needs.
    fn require_standing(&self) -> Result<()> {
        match self.project.reserved()? {
            Some(now) if now.slots().contains(&self.stored) => Ok(()),
            _ => Err(Error::Busy),
        }
    }
}

struct Export<'a, W: Write> {
    project: &'a Project,
    writer: SaveWriter<'a, W>,
    /// Those that have been written, each with the hashes of its files.
    templates: HashMap<PackageId, HashSet<Digest>>,
}

/// Each revision that `heads` need, once, in the order of their numbers.
pub(super) fn needed(heads: &[Head]) -> Vec<&Kept> {
    let all = heads.iter().flat_map(Head::needs);
    let by_number: BTreeMap<_, _> = all.map(|kept| (kept.number, kept)).collect();
    by_number.into_values().collect()
}

impl<W: Write> Export<'_, W> {
    /// The member's package, with nothing half forgotten, unless it has been purged.
    fn find(&self, member: &Member) -> Result<Option<View>> {
        loop {
            let found = self.project.view(member.id)?;
            match found.filter(|view| view.is_kept() && member.is_of(view.version.incarnation)) {
                Some(view) if view.state.intent.is_some() => {
                    self.project.engine.finish_intent(view)?
                }
                found => return Ok(found),
            }
        }
    }

    fn template(&mut self, id: PackageId) -> Result<()> {
        if self.templates.contains_key(&id) {
            return Ok(());
        }
        let found = self.project.view(id)?;
        let mut hashes = HashSet::new();
        if let Some(view) = found.filter(|view| view.state.phase == Phase::Template) {
            let saved = Saved::new(view.state.heads.to_vec(), view.state.frame.clone());
            self.writer.put(&SaveItem::Template(id, Box::new(saved)))?;
            let files = needed(&view.state.heads);
            for content in view.contents(&files)? {
                self.writer
                    .put(&SaveItem::Content(Some(content.into_vec())))?;
            }
            hashes.extend(files.iter().map(|kept| kept.revision.source_hash));
        }
        self.templates.insert(id, hashes);
        Ok(())
    }

    fn package(&mut self, view: &View, member: &Member) -> Result<()> {
        let lost = || view.corrupt(format_args!("it lacks commit {}", member.sequence));
        let Past {
            heads,
            mut frame,
            reader,
            ..
        } = view.past(member.sequence)?.ok_or_else(lost)?;
        let template = frame.template.as_ref().map(|of| of.version);
        template.into_iter().try_for_each(|id| self.template(id))?;
        let timeline: Timeline = std::mem::take(&mut frame.timeline);
        let ledger = frame
            .ledger
            .take()
            .map(|at| Documents::<Ledger>::get(view, tables::LEDGERS, &[], at));
        let saved = Saved::new(heads, frame);
        let files: Vec<_> = needed(&saved.heads).into_iter().cloned().collect();
        self.writer.put(&SaveItem::Package(Box::new(SavedPackage {
            id: member.id,
            binding: view.state.binding.clone(),
            saved,
            ledger: ledger.transpose()?,
            review: view.state.review.clone(),
        })))?;

        let shared = template.and_then(|id| self.templates.get(&id));
        let is_own =
            |kept: &&Kept| shared.is_none_or(|all| !all.contains(&kept.revision.source_hash));
        let mut own = reader
            .contents(&files.iter().filter(is_own).collect::<Vec<_>>())?
            .into_iter();
        for kept in &files {
            let content = is_own(&kept).then(|| own.next().unwrap_or_default().into_vec());
            self.writer.put(&SaveItem::Content(content))?;
        }
        let values = view.variables_on(&timeline, member.sequence)?.commits;
        for log in view.state.logs.keys() {
            let is_saved = |written| match *log == variables_log() {
                true => values.contains(&written),
                false => written <= member.sequence && timeline.has(written),
            };
            for row in MemoryRows::all(view, log) {
                let row = row?;
                if is_saved(row.sequence) {
                    let object = view.state.objects.and_then(|_| row.object());
                    let key = <[u8; 16]>::try_from(row.key);
                    self.writer.put(&SaveItem::Entry(SavedEntry {
                        log: log.clone(),
                        key: key.map_err(|_| view.corrupt("a memory has no id"))?,
                        sequence: row.sequence,
                        format: row.format,
                        body: row.body,
                    }))?;
                    view.each_part(object, |bytes| self.writer.put(&SaveItem::Part(bytes)))?;
                }
            }
        }
        Ok(())
    }
}
