//! Writes that are stale, race, branch or lose their reply.

use std::time::Duration;

use serde_json::json;

use super::Target;
use super::calls::{Call, Enrolled, text};
use crate::check::{Check, ensure, present, same, same_list};
use crate::samples::unique_name;
use crate::scenarios::persona::VOICE;
use crate::threads::together;

pub(super) fn scenario_11_stale_write_is_a_conflict(t: &Target) -> Check {
    let runtime = t.persona()?.runtime;
    let stale = runtime.set(VOICE, "The stale.\n")?;
    let head = runtime.set(VOICE, "The newer.\n")?.ok()?;
    let problem = stale.refused(409, "conflict")?;
    same(
        "the head that the conflict names",
        &head["revision_id"],
        &problem["head"],
    )?;
    runtime.has_revisions(VOICE, 2)?;
    runtime.holds(VOICE, "The newer.\n")
}

pub(super) fn scenario_12_one_of_two_writers_wins(t: &Target) -> Check {
    const ROUNDS: usize = 8;

    let runtime = t.persona()?.runtime;
    for round in 0..ROUNDS {
        let texts = ["left", "right"].map(|side| format!("From the {side}, {round}.\n"));
        let writes = [
            runtime.set(VOICE, &texts[0])?,
            runtime.set(VOICE, &texts[1])?,
        ];
        let statuses = together(&writes, Call::send)
            .into_iter()
            .map(|answer| Ok(answer?.status));
        let mut statuses = statuses.collect::<Check<Vec<_>>>()?;
        let winner = usize::from(statuses[1] == 200);
        statuses.sort_unstable();
        same("what two writers get", vec![200, 409], statuses)?;
        runtime.holds(VOICE, &texts[winner])?;
    }
    runtime.has_revisions(VOICE, ROUNDS + 1)
}

pub(super) fn scenario_14_branch_descends_from_its_source(t: &Target) -> Check {
    let Enrolled {
        runtime: source,
        admin,
    } = t.persona()?;
    source.set(VOICE, "Before the branch.\n")?.ok()?;
    let fork = admin.call("POST", format!("/packages/{}/fork", admin.package));
    let branch = admin
        .enrolled(
            &fork
                .json(json!({ "agent_identity_binding": unique_name() }))
                .ok()?,
        )?
        .runtime;
    ensure(
        branch.package != source.package,
        "the branch has its own id",
        "it has the source's",
    )?;
    let heads = source
        .records()?
        .into_iter()
        .map(|mut head| head["revision_id"].take());
    let parents = branch
        .records()?
        .into_iter()
        .map(|mut head| head["parent_revision_id"].take());
    same_list(
        "the parents of the branch's records",
        &Vec::from_iter(heads),
        &Vec::from_iter(parents),
    )?;

    branch.set(VOICE, "After the branch.\n")?.ok()?;
    branch.has_revisions(VOICE, 4)?;
    source.holds(VOICE, "Before the branch.\n")
}

pub(super) fn scenario_19_lost_reply_is_replayed(t: &Target) -> Check {
    let runtime = t.persona()?.runtime;
    // The connection is closed when the answer has begun, so the write has landed.
    let write = runtime
        .set(VOICE, "Said once.\n")?
        .header("Idempotency-Key", "123");
    same(
        "the status of the lost answer",
        200,
        write.begin(None)?.status().as_u16(),
    )?;
    let landed = runtime.head(VOICE)?;
    let replayed = write.send()?.is(&[200])?;
    same(
        "the replayed revision",
        &landed,
        &text(&replayed.json(), "revision_id")?,
    )?;

    // This one is closed as soon as the request is out, so it may have landed or not.
    let hasty = runtime.set(VOICE, "Said in haste.\n")?;
    drop(hasty.begin(Some(Duration::from_micros(1))));
    let head = hasty.ok()?;
    let history = runtime.history(VOICE)?;
    same(
        "the head",
        &head["revision_id"],
        &present("a revision", history.first())?["revision_id"],
    )?;

    same(
        "the answer after the head has moved",
        replayed,
        write.send()?,
    )?;
    write
        .body("application/octet-stream", "Another.\n")
        .refused(422, "key_reused")?;
    runtime.has_revisions(VOICE, 3)
}
