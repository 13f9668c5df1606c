//! Archives go into a store and come out again.

use std::fs;

use uaix_core::{AdoptOptions, Dimension, Json, Package, Record};

use super::persona::{self, IDENTITY, VOICE};
use super::transport::Transport;
use super::{NAME, holds, import, refused, set};
use crate::check::{Check, same, same_bytes, same_list};
use crate::folder::TempFolder;
use crate::trial::Trial;

pub(crate) fn scenario_01_complete_persona_is_imported(t: &Trial) -> Check {
    let package = import(&t.owner()?, NAME, &persona::complete()?)?;
    let files = package.files()?;
    let found = files
        .iter()
        .map(|f| (f.sort_key(), f.logical_path().clone()));
    let mut expected: Vec<_> = (Dimension::ALL.iter().map(|d| (d.sort_key(), d.path()))).collect();
    expected.sort();
    same_list("the stored records", &expected, &Vec::from_iter(found))?;
    for dimension in Dimension::ALL {
        holds(
            &package,
            dimension.path().as_str(),
            persona::text(*dimension),
        )?;
    }
    same("the number of revisions", 27, package.verify()?.revisions)
}

pub(crate) fn scenario_02_export_rebuilds_every_file(t: &Trial) -> Check {
    let source = persona::complete()?;
    let export = import(&t.owner()?, NAME, &source)?.export()?;
    for dimension in Dimension::ALL {
        let (path, text) = (dimension.path(), persona::text(*dimension));
        let found = export.get(path.as_str());
        let what = format_args!("{path} in the export");
        same_bytes(
            what,
            Some(text.as_bytes()),
            found.as_ref().map(Record::bytes),
        )?;
    }
    let (imported, exported) = (source.to_bytes()?, export.to_bytes()?);
    same_bytes("the exported archive", Some(&imported), Some(&exported))
}

pub(crate) fn scenario_03_hundred_round_trips_do_not_drift(t: &Trial) -> Check {
    let hashes = |package: &Package| -> Vec<_> {
        let both = |r: Record| (r.sha256_source_bytes(), r.sha256_canonical_semantics());
        package.files().map(both).collect()
    };
    // A record of prose and one of JSON, so that a store that is slow for each file stays quick.
    let mut package = persona::of(|d| matches!(d, Dimension::Voice | Dimension::Values), &[])?;
    let (first_hashes, first_archive) = (hashes(&package), package.to_bytes()?);
    for round in 1..=100 {
        let stored = import(&t.other_owner(&format!("/{round}"))?, NAME, &package)?;
        let archive = stored.export()?.to_bytes()?;
        package = Package::from_bytes(&archive)?;
        let what = format_args!("the hashes after round trip {round}");
        same_list(what, &first_hashes, &hashes(&package))?;
        let what = format_args!("the archive after round trip {round}");
        same_bytes(what, Some(&first_archive), Some(&archive))?;
    }
    Ok(())
}

pub(crate) fn scenario_05_duplicate_path_is_refused(t: &Trial) -> Check {
    let project = t.owner()?;
    let archive = persona::with_duplicate_path()?;
    let adopted = Package::adopt_bytes(&archive, &AdoptOptions::new());
    for source in [Package::from_bytes(&archive), adopted] {
        let imported = source.and_then(|source| project.import(NAME, &source));
        refused("an archive with one path twice", "duplicate", imported)?;
    }
    t.compare_listing(&t.project, &[])?;

    let package = t.persona()?;
    let before = package.status()?;
    let again = package.put(IDENTITY, "Someone else.\n", None);
    refused("creating a path that is stored", "conflict", again)?;
    let respelled = package.put(".uai/personality/reasoning-style.uai", "Slow.\n", None);
    refused("a second spelling of a dimension", "duplicate", respelled)?;
    same("the package after the refusals", before, package.status()?)
}

pub(crate) fn scenario_06_wrong_hash_or_order_is_refused(t: &Trial) -> Check {
    let (project, source) = (t.owner()?, persona::required(&[])?);
    let try_import = |source: uaix_core::Result<Package>| project.import(NAME, &source?);

    let archive = persona::with_changed_byte(&source)?;
    let outcome = try_import(Package::from_bytes(&archive));
    refused("an archive with a changed byte", "invalid_archive", outcome)?;

    let folder = TempFolder::new()?;
    let (voice, manifest) = (
        folder.path().join(VOICE),
        folder.path().join("manifest.json"),
    );
    source.unpack(folder.path())?;
    let text = fs::read_to_string(&voice)?;
    fs::write(&voice, text.replace("rows", "tows"))?;
    let outcome = try_import(Package::open(folder.path()));
    refused("a file that is not as declared", "hash_mismatch", outcome)?;

    fs::write(&voice, text)?;
    let mut document = Json::parse(&fs::read_to_string(&manifest)?)?;
    if let Json::Object(members) = &mut document
        && let Some((_, Json::Array(entries))) = members.iter_mut().find(|m| m.0 == "entries")
    {
        entries.swap(0, 1);
    }
    fs::write(&manifest, document.to_canonical())?;
    let outcome = try_import(Package::open(folder.path()));
    refused("a manifest out of order", "invalid_manifest", outcome)?;
    t.compare_listing(&t.project, &[])?;

    import(&project, NAME, &source)?.boot()?;
    let flipping = Transport::Garbles(|revisions| {
        if let Some(byte) = revisions.iter_mut().flatten().flatten().last() {
            *byte ^= 1;
        }
    });
    let booted = flipping.open(t, NAME)??.boot();
    refused("a startup with a changed byte", "corrupt", booted)?;
    let booted = Transport::Pads.open(t, NAME)??.boot();
    refused("a startup with an added byte", "corrupt", booted).map(drop)
}

pub(crate) fn scenario_21_export_boots_without_the_store(t: &Trial) -> Check {
    let package = import(&t.owner()?, NAME, &persona::complete()?)?;
    set(&package, VOICE, "Hoarse from the river fog.\n")?;
    let online = package.boot()?;
    let folder = TempFolder::new()?;
    let file = folder.path().join("ferryman.uaix");
    package.export()?.save(&file)?;
    package.purge()?;
    refused(
        "a startup from the store, once purged,",
        "not_found",
        package.boot(),
    )?;

    let offline = Package::open(&file)?.boot()?;
    same_list("the file's records", online.records(), offline.records())?;
    same(
        "the file's prompt",
        online.prompt().text,
        offline.prompt().text,
    )
}
