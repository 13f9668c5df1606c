//! A ZIP as it is, or files that are first put into a sound one: each is a name, a line feed and its
//! bytes, and [`NEXT`] stands between two.

#![no_main]

use std::io::{Cursor, Write};

use uaix_core::{Digest, Json, Package};
use uaix_fuzz::{check_package, check_stored, empty_project, options};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const NEXT: &[u8] = b"\n--next--";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let archive = match input.starts_with(b"PK") {
        true => Some(input.to_vec()),
        false => zip(input),
    };
    let Some(Ok(package)) = archive.map(|archive| Package::adopt_bytes(&archive, &options()))
    else {
        return;
    };
    check_package(&package);
    let project = empty_project();
    match project.import(package.binding(), &package) {
        Ok(_) => check_stored(&project.package(package.binding()).unwrap()),
        Err(_) => assert!(project.packages().unwrap().is_empty()),
    }
});

fn zip(mut input: &[u8]) -> Option<Vec<u8>> {
    let mut files = Vec::new();
    while !input.is_empty() {
        let end = input.windows(NEXT.len()).position(|bytes| bytes == NEXT);
        let file = &input[..end.unwrap_or(input.len())];
        input = input.get(file.len() + NEXT.len()..).unwrap_or_default();
        let (name, bytes) = file.split_at(file.iter().position(|&byte| byte == b'\n')?);
        files.push((str::from_utf8(name).ok()?, &bytes[1..]));
    }
    let history = files.iter().find(|(name, _)| *name == "history.uaix-log");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in &files {
        let repaired = (*name == "manifest.json").then(|| repair(bytes, history?.1));
        let repaired = repaired.flatten();
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(name, stored).ok()?;
        zip.write_all(repaired.as_ref().map_or(bytes, String::as_bytes))
            .ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

/// The manifest with the right hash for the history, which anyone can compute.
fn repair(manifest: &[u8], history: &[u8]) -> Option<String> {
    let Json::Object(mut members) = Json::from_bytes(manifest).ok()? else {
        return None;
    };
    let (length, hash) = (history.len(), Digest::of(history));
    let entry = format!(r#"{{"byte_length": {length}, "sha256_source_bytes": "{hash}"}}"#);
    members.iter_mut().find(|(key, _)| key == "history")?.1 = Json::parse(&entry).unwrap();
    Some(Json::Object(members).to_canonical())
}
