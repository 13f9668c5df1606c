//! Tokens, clearance and leases.

use serde_json::json;
use uaix_core::{Dimension, PackageId, SystemEnvironment};

use super::Target;
use super::calls::{Call, Enrolled, Holder, text};
use crate::check::{Check, same};
use crate::samples::unique_name;
use crate::scenarios::persona::{self, IDENTITY, VOICE};

fn claim<'t>(holder: &Holder<'t>) -> Call<'t> {
    holder
        .call("POST", "/leases")
        .json(json!({ "lifetime_seconds": 3600 }))
}

pub(super) fn scenario_08_private_text_does_not_leak(t: &Target) -> Check {
    let admin = t
        .restored(Dimension::is_required, &persona::PRIVATE)?
        .1
        .admin;
    let (public, _) = admin.issue(json!({ "scopes": ["package:read"], "clearance": "Public" }))?;
    persona::check_redaction(&admin.export()?, &public.export()?)
}

pub(super) fn scenario_09_token_reads_no_other_package(t: &Target) -> Check {
    let (source, Enrolled { mut runtime, .. }) = t.restored(Dimension::is_required, &[])?;
    let twin = t.master(1).restore(&source)?.runtime;
    let secret = text(
        &twin.set(VOICE, "Not for the ferryman.\n")?.ok()?,
        "revision_id",
    )?;
    runtime.holds(VOICE, &persona::text(Dimension::Voice))?;
    let read = runtime.call("GET", format!("/records/{VOICE}?revision={secret}"));
    read.send()?.is(&[403, 404])?;

    let mut ask_for = |package: String| -> Check<_> {
        runtime.package = package;
        runtime
            .call("GET", format!("/packages/{}/export", runtime.package))
            .send()?
            .is(&[403, 404])?;
        let answer = runtime.startup("").send()?.is(&[403, 404])?;
        Ok((answer.status, answer.json()["code"].take()))
    };
    let absent = ask_for(PackageId::mint(&SystemEnvironment).to_string())?;
    same(
        "the answer for a neighbour",
        absent,
        ask_for(t.persona()?.runtime.package)?,
    )
}

pub(super) fn scenario_10_other_binding_cannot_take_the_lease(t: &Target) -> Check {
    let Enrolled { runtime, admin } = t.persona()?;
    let lease = claim(&runtime).ok()?;
    let (stranger, _) = admin.issue(json!({ "binding": "miller" }))?;
    claim(&stranger).refused(409, "lease_held")?;
    stranger.set(VOICE, "Mine.\n")?.refused(409, "lease_held")?;
    same("the lease", &lease, &runtime.startup("").ok()?["lease"])?;

    let grant = json!({ "binding": "miller", "scopes": ["record:write", "lease:override"] });
    let taken = claim(&admin.issue(grant)?.0).ok()?;
    same(
        "the overridden lease",
        &taken,
        &runtime.startup("").ok()?["lease"],
    )
}

pub(super) fn scenario_13_newer_runtime_ends_the_older_lease(t: &Target) -> Check {
    let runtime = t.persona()?.runtime;
    let write = |lease: &str, text| -> Check<_> {
        Ok(runtime.set(VOICE, text)?.header("UAIX-Lease", lease))
    };
    let older = text(&claim(&runtime).ok()?, "id")?;
    write(&older, "From the first device.\n")?.ok()?;
    let newer = text(&claim(&runtime).ok()?, "id")?;

    write(&older, "Too late.\n")?.refused(409, "lease_lost")?;
    runtime
        .startup("")
        .header("UAIX-Lease", &older)
        .refused(409, "lease_lost")?;
    runtime
        .call("PUT", format!("/leases/{older}"))
        .json(json!({}))
        .refused(409, "lease_lost")?;
    write(&newer, "From the second device.\n")?.ok()?;
    runtime.has_revisions(VOICE, 3)
}

pub(super) fn scenario_15_revoked_token_is_refused(t: &Target) -> Check {
    let Enrolled { runtime, admin } = t.persona()?;
    let (holder, id) = admin.issue(json!({}))?;
    let write = holder.set(VOICE, "Still here.\n")?;
    admin.call("DELETE", format!("/tokens/{id}")).ok()?;

    let query = holder
        .call("POST", "/matm/query")
        .json(json!({ "text": "the river" }));
    for call in [query, holder.startup(""), write] {
        call.refused(401, "unauthenticated")?;
    }
    runtime.has_revisions(VOICE, 1)
}

pub(super) fn scenario_20_master_bootstraps_and_cannot_read(t: &Target) -> Check {
    let mut master = t.master(0);
    let request = master
        .call("POST", "/packages/bootstrap")
        .json(json!({ "agent_identity_binding": unique_name() }));
    let first = request.send()?.is(&[200])?;
    let Enrolled { runtime, admin } = master.enrolled(&first.json())?;
    admin.import(persona::required(&[])?.to_bytes()?).ok()?;
    same(
        "the package booted",
        &runtime.package,
        &runtime.boot("")?.package_id().to_string(),
    )?;
    runtime
        .set(IDENTITY, "Someone else.\n")?
        .refused(403, "forbidden")?;

    master.package.clone_from(&runtime.package);
    master.startup("").send()?.is(&[401, 403])?;
    same(
        "a replay's being the first answer",
        true,
        request.send()? == first,
    )?;
    request
        .header("Idempotency-Key", unique_name())
        .refused(409, "already_exists")
        .map(drop)
}
