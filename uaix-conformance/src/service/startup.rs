//! A persona starts whole from a service, or not at all.

use std::io::Read;
use std::thread;
use std::time::Duration;

use serde_json::json;
use uaix_core::{Dimension, Packet};

use super::Target;
use super::calls::{Enrolled, Holder, text};
use crate::check::{Check, Mismatch, ensure, present, same};
use crate::scenarios::persona::{VALUES, VOICE};

#[track_caller]
fn cannot_boot_without(holder: &Holder<'_>, path: &str) -> Check {
    let problem = holder.startup("").refused(409, "cannot_boot")?;
    same(
        "the record that stops startup",
        Some(path),
        problem["problems"][0]["file"].as_str(),
    )
}

pub(super) fn scenario_04_missing_required_dimension_stops_startup(t: &Target) -> Check {
    let runtime = t
        .restored(|dimension| dimension != Dimension::Voice, &[])?
        .1
        .runtime;
    cannot_boot_without(&runtime, VOICE)?;
    runtime.put(VOICE, "Says little.\n", None).ok()?;
    present("the added voice", runtime.boot("")?.get(VOICE)).map(drop)
}

pub(super) fn scenario_07_triggered_dimension_takes_its_place(t: &Target) -> Check {
    let (runtime, winter) = (t.persona()?.runtime, Dimension::WinterStyle.path());
    let written = runtime
        .put(winter.as_str(), "An oilskin and two scarves.\n", None)
        .ok()?;
    same(
        "the sort key of the winter style",
        &json!(131),
        &written["sort_key"],
    )?;
    let place = |query| -> Check<_> {
        Ok(runtime
            .boot(query)?
            .records()
            .iter()
            .position(|record| *record.logical_path() == winter))
    };
    same(
        "its place in a winter startup",
        Some(1),
        place("?trigger=winter")?,
    )?;
    same("its place in any other", None, place("")?)
}

pub(super) fn scenario_16_startup_waits_for_a_lagging_index(t: &Target) -> Check {
    /// How long a startup is watched for coming too early.
    const WATCH: Duration = Duration::from_millis(500);

    let hook = present("the hook on the index", t.index_hook.as_ref())?;
    let stall = |stalls| hook(stalls).map_err(|error| Mismatch::new("the hook succeeds", error));
    let runtime = t.persona()?.runtime;
    stall(true)?;
    let noted = runtime
        .call("POST", "/matm/notes")
        .json(json!({ "text": "A fare went unpaid." }))
        .ok();
    let (was_answered, answer) = thread::scope(|scope| {
        let startup = scope.spawn(|| runtime.startup("").send());
        thread::sleep(WATCH);
        let was_answered = startup.is_finished();
        stall(false).map(|()| (was_answered, startup.join()))
    })?;
    let answer = present("the startup's answer", answer.ok())??.is(&[200, 503])?;
    let is_early = was_answered && answer.status == 200;
    ensure(
        !is_early,
        "startup waits for a stalled index, or fails",
        "it succeeds",
    )?;

    runtime.boot("")?;
    let recall = runtime
        .call("POST", "/matm/query")
        .json(json!({ "text": "fare" }))
        .ok()?;
    same(
        "the note that is recalled",
        &noted?["ids"][0],
        &recall["hits"][0]["id"],
    )
}

pub(super) fn scenario_17_deleted_required_record_stops_startup(t: &Target) -> Check {
    let Enrolled { runtime, admin } = t.persona()?;
    let deletion = admin.call("DELETE", format!("/records/{VALUES}?reason=lost"));
    let tombstone = deletion
        .header("If-Match", format!("\"{}\"", admin.head(VALUES)?))
        .ok()?;
    same(
        "the record's state",
        "Tombstoned",
        &text(&tombstone, "record_state")?,
    )?;
    cannot_boot_without(&runtime, VALUES)?;
    admin
        .put(
            VALUES,
            "Found again.\n",
            Some(&text(&tombstone, "revision_id")?),
        )
        .ok()?;
    present("the recreated record", runtime.boot("")?.get(VALUES)).map(drop)
}

pub(super) fn scenario_18_broken_startup_gives_no_packet(t: &Target) -> Check {
    // So long that the service is still sending when the first connections are closed.
    let voice = "He counts the strokes of the oar.\n".repeat(20_000);
    let runtime = t.restored(|_| true, &[(VOICE, &voice)])?.1.runtime;
    let whole = runtime.startup("").send()?.is(&[200])?.body;
    for length in [
        0,
        1,
        4096,
        whole.len() / 2,
        whole.trim_ascii_end().len().saturating_sub(1),
    ] {
        let (mut response, mut part) = (runtime.startup("").begin(None)?, Vec::new());
        let declared = response.body().content_length();
        let read = response
            .body_mut()
            .as_reader()
            .take(length as u64)
            .read_to_end(&mut part);
        read.map_err(ureq::Error::from)?;
        drop(response);
        same("the declared length", Some(whole.len() as u64), declared)?;
        let expected = format_args!("a startup that is cut after {length} bytes is refused");
        ensure(
            Packet::from_json(&part).is_err(),
            expected,
            "it is a packet",
        )?;
    }
    same(
        "the packet after the cuts",
        Packet::from_json(&whole)?,
        runtime.boot("")?,
    )
}
