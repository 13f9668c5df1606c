//! A JSON file, read by the strict parser, by `serde_json`, and as a record.

#![no_main]

use uaix_core::{Dimension, Json, Package};
use uaix_fuzz::{check_package, options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = Json::from_bytes(input);
    if let Ok(text) = str::from_utf8(input) {
        compare(text);
    }
    // A prompt costs as much as a thousand parses.
    if input.len().is_multiple_of(8) {
        let dimension = Dimension::ALL[input.len() / 8 % Dimension::ALL.len()];
        let options = options().profile(uaix_core::Profile::open());
        if let Ok(package) = Package::from_files([(dimension.path(), input)], &options) {
            check_package(&package);
        }
    }
});

fn compare(text: &str) {
    let (strict, lenient) = (Json::parse(text), Json::parse_lenient(text));
    let grammar = serde_json::from_str::<serde_json::value::Value>(text);
    match (&strict, &lenient) {
        (Ok(strict), Ok((lenient, remarks))) => assert!(strict == lenient && remarks.is_empty()),
        (Ok(_), Err(problem)) => panic!("only the lenient parser refuses it: {problem}"),
        (Err(_), Ok((_, remarks))) => assert!(!remarks.is_empty()),
        (Err(problem), Err(_)) => assert!(grammar.is_err() || problem.to_string().contains("nest")),
    }
    let Ok(value) = strict else { return };
    if let Err(error) = grammar {
        let error = error.to_string();
        assert!(error.contains("recursion limit") || error.contains("out of range"));
    }
    let canonical = value.to_canonical();
    assert_eq!(Json::parse(&canonical).unwrap().to_canonical(), canonical);
}
