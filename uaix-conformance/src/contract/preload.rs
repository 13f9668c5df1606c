//! `preload`. A store may give any of the heads or none, so only what it gives is compared.

use uaix_core::store::Preload;

use super::BULK;
use crate::check::{Check, ensure, present, same, same_bytes};
use crate::model::{Model, NOTES};
use crate::samples::noise;
use crate::trial::Trial;

/// Checks that `found` is of the model's version, and has nothing but its heads.
pub(super) fn compare(model: &Model, found: &Preload) -> Check {
    let snapshot = &found.snapshot;
    same("the preloaded version", model.version, snapshot.version)?;
    same_bytes("its state", Some(&model.state), Some(&snapshot.state))?;
    same("its receipt", &None, &snapshot.receipt)?;
    for head in &found.heads {
        let (number, sequence) = (head.number(), model.version.sequence);
        let what = format_args!("the head with number {number} at version {sequence}");
        same_bytes(what, model.head_bytes(number), Some(head.content()))?;
    }
    Ok(())
}

fn preload(t: &Trial, moment: &str, model: &Model) -> Check<Preload> {
    let found = present("the package", t.store.preload(&model.key)?)?;
    compare(model, &found).map_err(|mismatch| mismatch.when(moment))?;
    Ok(found)
}

pub(crate) fn preload_gives_nothing_but_heads(t: &Trial) -> Check {
    let neighbour = t.create("neighbour")?;
    let model = t.blank("ada")?;
    let version = t.store.preload(&model.key)?.map(|p| p.snapshot.version);
    same("the version of a package that is not there", None, version)?;

    let model = t.land(model.draft().note("one")?.bulk(3, "one")?)?;
    preload(t, "after the first commit", &model)?;
    let model = t.land(model.draft().note("two")?)?;
    preload(t, "after a change", &model)?;

    let mut draft = model.draft();
    draft.candidate(NOTES, "a rival")?;
    draft.rename(".uai/bulk/0.uai", ".uai/moved.uai", "one 0")?;
    draft.delete(".uai/bulk/1.uai")?;
    let model = t.land(draft)?;
    preload(t, "after a conflict, a rename and a deletion", &model)?;
    preload(t, "in another package", &neighbour).map(drop)
}

pub(crate) fn preload_keeps_to_its_limits(t: &Trial) -> Check {
    let mut large = t.blank("large")?.draft();
    for index in 0..3 {
        let path = format!(".uai/{index}.bin");
        large.file(&path, noise(index, Preload::BYTES / 2))?;
    }
    for draft in [large, t.blank("many")?.draft().bulk(BULK, "many")?] {
        let heads = preload(t, "in a large package", &t.land(draft)?)?.heads;
        let (count, most) = (heads.len(), Preload::HEADS);
        let bytes: usize = heads.iter().map(|head| head.content().len()).sum();
        ensure(
            count <= most && bytes <= Preload::BYTES,
            format_args!("a preload has at most {most} heads, and 1 MiB of them"),
            format_args!("it has {count}, and {bytes} bytes"),
        )?;
    }
    Ok(())
}
