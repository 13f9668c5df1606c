//! A game's world: templates, characters that borrow their files, and save slots.

use std::path::Path;

use uaix_core::memory::NewEntry;
use uaix_core::{Project, Result, Template};

use super::{MOOD, SAVE, plain};

pub(crate) fn villager(voice: &str) -> Template {
    Template::new("villager", &plain(voice, "friendly")).unwrap()
}

pub(super) fn play(village: &Project, folder: &Path) -> Result<()> {
    let spawn = |name| village.spawn(name, &villager("First."));
    let (baker, smith, thief) = (spawn("baker")?, spawn("smith")?, spawn("thief")?);
    let remember = |text| baker.append("events", [NewEntry::new(text)]);
    remember("Met the player.")?;
    let regretted = remember("To be forgotten.")?;
    smith.put(MOOD, "furious", smith.get(MOOD)?.revision_id())?;
    village.import("mayor", &plain("Grand.", "proud"))?;
    village.save("dawn")?;
    village.export_slot_to("dawn", folder.join(SAVE))?;
    baker.forget("events", regretted.ids())?;

    thief.despawn()?;
    remember("The thief has left.")?;
    village.patch(&villager("Second."))?;
    spawn("newcomer")?;
    village.save("dusk")?;
    village.prune()?;

    village.import_slot_from("cloud", folder.join(SAVE))?;
    village.load("cloud")?;
    let late = village.batch_in(village.epoch()?, &["Since the load."], |batch, text| {
        batch.join(&baker)?.append("events", [NewEntry::new(*text)])
    });
    late.into_iter().try_for_each(|done| done.map(drop))
}
