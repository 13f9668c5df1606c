//! The header that is checked in is the one that the code gives.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_has_not_drifted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bindings = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap())
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    let generated = String::from_utf8(generated).unwrap();

    let header = root.join("include/uaix.h");
    if env::var_os("UAIX_BLESS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    let kept = fs::read_to_string(&header).unwrap();
    let advice = "write it again with `UAIX_BLESS=1 cargo test -p uaix-ffi --test header`";
    for (number, (kept, generated)) in (1..).zip(kept.lines().zip(generated.lines())) {
        assert_eq!(
            kept, generated,
            "line {number} of uaix.h is stale; {advice}"
        );
    }
    assert_eq!(kept.lines().count(), generated.lines().count(), "{advice}");
}
