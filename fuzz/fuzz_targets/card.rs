//! A card or lorebook in any container; or a mapping, a NUL, and the JSON that it is for.

#![no_main]

use uaix_core::PromptOptions;
use uaix_fuzz::{check_package, options};
use uaix_interop::cards::{CardFile, Character, ExportOptions, Mapping, Scan, Source, Version};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mapped = || {
        let (mapping, persona) = input.split_at(input.iter().position(|&byte| byte == 0)?);
        Mapping::from_json(mapping).ok()?.apply(&persona[1..]).ok()
    };
    let Some(source) = Source::read(&with_sound_chunks(input)).ok().or_else(mapped) else {
        return;
    };
    let Ok(package) = source.to_package(&options()) else {
        return;
    };
    check_package(&package);
    if let Ok(packet) = package.boot() {
        let scan = Scan::new().message("Mind the reef!").message("İß 灯台 a");
        let lore = Character::new(&packet, &packet.macros()).scan(&scan);
        let _ = packet.prompt_with(&lore.add_to(PromptOptions::new()));
    }
    let same = ExportOptions::new();
    for options in [same.clone().version(Version::V2), same.clone().png(), same] {
        if let Ok(file) = CardFile::of(&package, &options) {
            Source::read(&file.bytes).unwrap();
        }
    }
});

/// If `input` is a PNG, it gets the right checksums.
fn with_sound_chunks(input: &[u8]) -> Vec<u8> {
    let (mut png, mut at) = (input.to_vec(), 8);
    while input.starts_with(b"\x89PNG")
        && let Some(length) = png[at.min(png.len())..].first_chunk()
        && let end = at + 8 + u32::from_be_bytes(*length) as usize
        && end + 4 <= png.len()
    {
        let sum = crc32fast::hash(&png[at + 4..end]);
        png[end..end + 4].copy_from_slice(&sum.to_be_bytes());
        at = end + 4;
    }
    png
}
