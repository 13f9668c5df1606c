//! Archives go into a service and come out again.

use serde_json::json;
use uaix_core::{Dimension, Package, Record};

use super::Target;
use crate::check::{Check, same, same_bytes, same_list};
use crate::folder::TempFolder;
use crate::scenarios::persona::{self, VOICE};

pub(super) fn scenario_01_complete_persona_is_imported(t: &Target) -> Check {
    let runtime = t.restored(|_| true, &[])?.1.runtime;
    let mut dimensions = Dimension::ALL.to_vec();
    dimensions.sort_by_key(|dimension| dimension.sort_key());
    let expected = dimensions.iter().map(|d| json!([d.sort_key(), d.path()]));
    let found = runtime
        .records()?
        .into_iter()
        .map(|r| json!([r["sort_key"], r["logical_path"]]));
    same_list(
        "the stored records",
        &Vec::from_iter(expected),
        &Vec::from_iter(found),
    )?;
    dimensions
        .into_iter()
        .try_for_each(|d| runtime.holds(d.path().as_str(), &persona::text(d)))
}

pub(super) fn scenario_02_export_rebuilds_every_file(t: &Target) -> Check {
    let (source, package) = t.restored(|_| true, &[])?;
    same_bytes(
        "the exported archive",
        Some(&source.to_bytes()?),
        Some(&package.runtime.archive()?),
    )
}

pub(super) fn scenario_03_hundred_round_trips_do_not_drift(t: &Target) -> Check {
    let files = |archive: &[u8]| -> Check<Vec<_>> {
        let file = |r: Record| {
            (
                r.logical_path().clone(),
                r.sha256_source_bytes(),
                r.sha256_canonical_semantics(),
            )
        };
        Ok(Package::from_bytes(archive)?.files().map(file).collect())
    };
    let mut archive =
        persona::of(|d| matches!(d, Dimension::Voice | Dimension::Values), &[])?.to_bytes()?;
    let first = files(&archive)?;
    for round in 1..=100 {
        let admin = t.empty()?.admin;
        admin.import(archive).ok()?;
        archive = admin.archive()?;
        same_list(
            format_args!("the hashes after round trip {round}"),
            &first,
            &files(&archive)?,
        )?;
    }
    Ok(())
}

fn is_refused_whole(t: &Target, archive: Vec<u8>, code: &str) -> Check {
    let admin = t.empty()?.admin;
    admin.import(archive).refused(422, code)?;
    same_list("the records after the refusal", &[], &admin.records()?)
}

pub(super) fn scenario_05_duplicate_path_is_refused(t: &Target) -> Check {
    is_refused_whole(t, persona::with_duplicate_path()?, "duplicate")
}

pub(super) fn scenario_06_wrong_hash_or_order_is_refused(t: &Target) -> Check {
    let archive = persona::with_changed_byte(&persona::required(&[])?)?;
    is_refused_whole(t, archive, "invalid_archive")
}

pub(super) fn scenario_21_export_boots_without_the_store(t: &Target) -> Check {
    let runtime = t.restored(|_| true, &[])?.1.runtime;
    runtime.set(VOICE, "Hoarse from the river fog.\n")?.ok()?;
    let folder = TempFolder::new()?;
    let file = folder.path().join("ferryman.uaix");
    std::fs::write(&file, runtime.archive()?)?;
    let (online, offline) = (runtime.boot("")?, Package::open(&file)?.boot()?);
    same("the file's packet", json!(online), json!(offline))?;
    same(
        "the file's prompt",
        online.prompt().text,
        offline.prompt().text,
    )
}
