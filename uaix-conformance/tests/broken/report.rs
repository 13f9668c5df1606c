//! What the runner says, and what a run leaves behind.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use uaix_conformance::{Case, run};
use uaix_core::Json;
use uaix_core::store::{Page, Store, StoreError, StoreErrorKind};

use crate::defects;
use crate::medium::down;
use crate::rigged::Rigged;

#[test]
fn the_scenarios_are_numbered_from_1_to_21() {
    let names = Case::all().iter().map(Case::name);
    let numbers = names.filter_map(|name| name.strip_prefix("scenario_")?[..2].parse().ok());
    assert_eq!(Vec::<u8>::from_iter(numbers), Vec::from_iter(1..=21));
}

/// The contract allows short pages, and `more` on a page that turns out to be the last.
#[test]
fn one_store_with_short_pages_passes_every_case_and_is_left_empty() {
    fn shortened<T>(mut page: Page<T>) -> Page<T> {
        page.items.truncate(page.items.len().div_ceil(2));
        page.more = !page.items.is_empty();
        page
    }
    let written = Arc::new(Mutex::new(HashSet::new()));
    let noted = written.clone();
    let store = Rigged::new()
        .on_rows(|store, key, query| store.rows(key, query).map(shortened))
        .on_packages(|store, query| store.packages(query).map(shortened))
        .on_commit(move |store, commit| {
            noted.lock().unwrap().insert(commit.package.clone());
            store.commit(commit)
        });
    let report = run(|| store.clone());
    assert_eq!(report.failures().count(), 0, "{report}");
    assert!(report.store().ends_with("Rigged"));
    assert!(!report.passed());
    let report = report.with_reopening(|| store.clone());
    assert!(!report.passed());

    let switch = Arc::new(AtomicBool::new(false));
    let is_cut = switch.clone();
    let frail = store
        .clone()
        .on_load(move |store, key, receipt| match is_cut.load(SeqCst) {
            true => Err(down()),
            false => store.load(key, receipt),
        });
    let (cut, mend) = (
        || switch.store(true, SeqCst),
        || switch.store(false, SeqCst),
    );
    let report = report.with_outage(frail.clone(), cut, mend);
    assert!(report.passed(), "{report}");
    assert_eq!(report.verdicts().len(), Case::all().len() + 2);
    let json = Json::parse(&report.to_json()).unwrap();
    assert_eq!(json.get("passed"), Some(&Json::Bool(true)));
    // A later outage that passes does not hide one that failed.
    let report = report.with_outage(frail.clone(), || (), || ());
    assert!(!report.with_outage(frail, cut, mend).passed());

    let written = written.lock().unwrap();
    assert!(written.len() > Case::all().len());
    for key in written.iter() {
        assert_eq!(store.sound.load(key, None).unwrap(), None);
    }
}

#[test]
fn a_report_names_only_the_broken_rule_in_text_and_json() {
    let report = run(defects::erase_of_nothing_takes_all).named("Acme\n2");
    let [failure] = report.failures().collect::<Vec<_>>()[..] else {
        panic!("{report}");
    };
    assert!(!report.passed());
    let (text, all) = (report.to_string(), Case::all().len() + 2);
    for part in [
        "store: Acme\\n2\n",
        "not checked: check_reopening\nnot checked: check_outage\n",
        "ok     stale_commit_writes_nothing\n",
        "FAILED erase_of_an_empty_list_takes_nothing\n",
        "  rule:     An erasure with an empty list removes nothing.\n",
        "the keys of table \"notes\" are 4 in all, and item 0 is \"1\"\n",
        "  happened: they are 0 in all\n",
        &format!("\n{} of {all} cases passed, 2 not checked", all - 3),
    ] {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }

    let json = Json::parse(&report.to_json()).unwrap();
    assert_eq!(json.get("passed"), Some(&Json::Bool(false)));
    let cases = json.get("cases").and_then(Json::as_array).unwrap();
    assert_eq!(json.get("store").and_then(Json::as_str), Some("Acme\n2"));
    let unchecked = (cases.iter()).filter(|c| c.get("checked") == Some(&Json::Bool(false)));
    let names = unchecked.map(|case| case.get("name").unwrap().as_str().unwrap());
    assert_eq!(Vec::from_iter(names), ["check_reopening", "check_outage"]);
    let failed = cases
        .iter()
        .filter(|c| !c.get("failure").unwrap().is_null());
    let fields = ["/name", "/rule", "/failure/expected", "/failure/happened"];
    let found = failed.map(|case| fields.map(|f| case.pointer(f).unwrap().as_str().unwrap()));
    let expected = [
        failure.case,
        failure.rule,
        &failure.expected,
        &failure.happened,
    ];
    assert_eq!((cases.len(), Vec::from_iter(found)), (all, vec![expected]));
}

#[test]
fn every_case_fails_on_a_store_that_is_down_and_its_words_stay_text() {
    let down = || StoreError::new(StoreErrorKind::Unavailable, "down\n\u{1b}[2J");
    let report = run(|| Rigged::new().on_commit(move |_, _| Err(down())));
    assert_eq!(report.failures().count(), Case::all().len());
    let text = report.to_string();
    assert!(text.contains(r"down\n\u{1b}[2J") && !text.contains('\u{1b}'));
}

#[test]
fn a_panic_in_the_store_is_a_failure_even_on_another_thread() {
    for name in ["read_sees_the_last_commit", "snapshot_is_of_one_instant"] {
        let store = Rigged::new().on_load(|_, _, _| panic!("not written yet"));
        let failure = Case::named(name).unwrap().run(store).unwrap_err();
        assert_eq!(failure.happened, "a panic: not written yet");
    }
}

#[test]
fn a_page_that_never_advances_is_a_failure_and_no_endless_loop() {
    let store = Rigged::new().on_rows(|store, key, query| {
        let mut query = query.clone();
        query.lower = std::ops::Bound::Unbounded;
        store.rows(key, &query)
    });
    let failure = Case::named("row_pages_skip_nothing").unwrap().run(store);
    assert!(failure.unwrap_err().expected.contains("each once"));
}
