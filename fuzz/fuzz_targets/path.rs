//! Paths, one on each line: each alone, and together as the files of a package.

#![no_main]

use std::path::{Component, Path};

use uaix_core::{LogicalPath, Package};
use uaix_fuzz::{check_package, options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let paths: Vec<_> = text.split('\n').take(4).collect();
    for path in paths.iter().flat_map(LogicalPath::new) {
        let stays = |part| matches!(part, Component::Normal(_));
        assert!(Path::new(path.as_str()).components().all(stays));
        assert!(!path.as_str().contains(['\\', ':', '\0']));
    }
    if let Ok(package) = Package::from_files(paths.iter().map(|path| (path, "Text.")), &options()) {
        // No file may take another's place, also where letter case does not count.
        let folded = |file: uaix_core::Record| file.logical_path().as_str().to_lowercase();
        let folded: Vec<_> = package.files().map(folded).collect();
        for path in &folded {
            let within = |other: &&String| Path::new(other).starts_with(path);
            assert_eq!(folded.iter().filter(within).count(), 1);
        }
        check_package(&package);
    }
});
