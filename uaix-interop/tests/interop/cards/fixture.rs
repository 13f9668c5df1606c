//! Cards in each container, and short ways through the library.

use std::io::{Cursor, Write};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use uaix_core::store::MemoryStore;
use uaix_core::{AdoptOptions, Engine, Package, Problem, StoredPackage};
use uaix_interop::cards::{CardFile, ExportOptions, Source};

pub(super) const IDENTITY: &str = ".uai/personality/identity.uai";
pub(super) const LOREBOOK: &str = ".uai/card/lorebook.uai";
pub(super) const SCENARIO: &str = ".uai/card/scenario.uai";

pub(super) fn odile() -> Value {
    serde_json::from_str(include_str!("../../../../samples/cards/odile.json")).unwrap()
}

pub(super) fn source(card: &Value) -> Source {
    Source::read(card.to_string().as_bytes()).unwrap()
}

pub(super) fn package(file: impl AsRef<[u8]>) -> Package {
    Source::read(file.as_ref())
        .unwrap()
        .to_package(&AdoptOptions::new())
        .unwrap()
}

pub(super) fn refusal(file: impl AsRef<[u8]>) -> Problem {
    Source::read(file.as_ref()).unwrap_err()
}

pub(super) fn notes(source: &Source) -> String {
    source
        .notes()
        .iter()
        .map(|note| format!("{note}\n"))
        .collect()
}

pub(super) fn stored(package: &Package) -> StoredPackage {
    let project = Engine::new(MemoryStore::new()).project("p").unwrap();
    project.import("card", package).unwrap();
    project.package("card").unwrap()
}

pub(super) fn record(package: &Package, path: &str) -> Value {
    serde_json::from_slice(package.get(path).unwrap().bytes()).unwrap()
}

/// Changes the JSON record at `path`.
pub(super) fn edit(stored: &StoredPackage, path: &str, change: impl FnOnce(&mut Value)) {
    let head = stored.get(path).unwrap();
    let mut json = serde_json::from_slice(head.bytes()).unwrap();
    change(&mut json);
    stored
        .put(path, json.to_string(), head.revision_id())
        .unwrap();
}

pub(super) fn exported(package: &Package, options: ExportOptions) -> Value {
    serde_json::from_slice(&CardFile::of(package, &options).unwrap().bytes).unwrap()
}

pub(super) type Chunk = (&'static [u8; 4], Vec<u8>);

pub(super) fn text_chunk(keyword: &str, card: &Value) -> Chunk {
    (
        b"tEXt",
        format!("{keyword}\0{}", STANDARD.encode(card.to_string())).into_bytes(),
    )
}

pub(super) fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn pixels() -> Vec<u8> {
    deflated(&[0, 200])
}

pub(super) fn png(chunks: &[Chunk]) -> Vec<u8> {
    png_of_side(1, chunks)
}

pub(super) fn png_of_side(side: u32, chunks: &[Chunk]) -> Vec<u8> {
    let header = [
        &side.to_be_bytes()[..],
        &side.to_be_bytes(),
        &[8, 0, 0, 0, 0],
    ]
    .concat();
    let (opening, end) = (
        [(b"IHDR", header), (b"IDAT", pixels())],
        [(b"IEND", Vec::new())],
    );
    let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in opening.iter().chain(chunks).chain(&end) {
        let body = [&kind[..], data].concat();
        png.extend((data.len() as u32).to_be_bytes());
        png.extend(&body);
        png.extend(crc32fast::hash(&body).to_be_bytes());
    }
    png
}

/// The kind and data of each chunk, whose checksum must be right.
pub(super) fn chunks(png: &[u8]) -> Vec<(String, Vec<u8>)> {
    let (mut rest, mut chunks) = (&png[8..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (body, after) = after.split_at(4 + u32::from_be_bytes(*length) as usize);
        assert_eq!(after[..4], crc32fast::hash(body).to_be_bytes());
        chunks.push((
            String::from_utf8(body[..4].to_vec()).unwrap(),
            body[4..].to_vec(),
        ));
        rest = &after[4..];
    }
    chunks
}

pub(super) fn card_in(png: &[u8], keyword: &str) -> Option<Value> {
    let opening = format!("{keyword}\0");
    chunks(png).iter().find_map(|(_, data)| {
        let json = STANDARD
            .decode(data.strip_prefix(opening.as_bytes())?)
            .unwrap();
        Some(serde_json::from_slice(&json).unwrap())
    })
}

pub(super) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
pub(super) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub(super) fn assert_lacks(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}
