//! Tokens, clearance and leases.

use std::time::Duration;

use uaix_core::{Binding, BootstrapOptions, Grant, Master, Scope, Sensitivity, Token};

use super::persona::{self, IDENTITY, VOICE};
use super::{NAME, has_revisions, holds, import, refused, set};
use crate::check::{Check, same};
use crate::trial::Trial;

/// No lease runs out during a case, however slow the store.
const LIFETIME: Duration = Duration::from_secs(3600);

pub(crate) fn scenario_08_private_text_does_not_leak(t: &Trial) -> Check {
    let package = import(&t.owner()?, NAME, &persona::required(&persona::PRIVATE)?)?;
    let grant = Grant::new([Scope::Read]).clearance(Sensitivity::Public);
    persona::check_redaction(&package.export()?, &t.holder(&package, grant)?.export()?)
}

pub(crate) fn scenario_09_token_reads_no_other_package(t: &Trial) -> Check {
    let ours = t.persona()?;
    let neighbour = import(&t.owner()?, "miller", &persona::required(&[])?)?;
    let elsewhere = t.other_owner("/other")?;
    refused(
        "another project's name",
        "not_found",
        elsewhere.package(NAME),
    )?;
    let twin = import(&elsewhere, NAME, &ours.export()?)?;
    same("the id restored in another project", ours.id(), twin.id())?;

    let holder = t.holder(&ours, Grant::runtime().scope(Scope::Consume))?;
    let own = holder.get(VOICE)?;
    for other in [neighbour, twin] {
        let secret = set(&other, VOICE, "Not for the ferryman.\n")?.revision_id();
        let read = holder.get_revision(VOICE, secret);
        refused("reading another package's revision", "not_found", read)?;
        holds(&holder, VOICE, own.bytes())?;
    }
    for name in ["miller", "nobody"] {
        let read = holder.pool(name).and_then(|pool| pool.get(VOICE));
        refused(&format!("reaching for {name:?}"), "not_found", read)?;
    }
    Ok(())
}

pub(crate) fn scenario_10_other_binding_cannot_take_the_lease(t: &Trial) -> Check {
    let package = t.persona()?;
    let lease = t
        .holder(&package, Grant::runtime())?
        .acquire_lease(LIFETIME)?;
    let stranger = Grant::runtime().binding(Binding::new("miller")?);
    let holder = t.holder(&package, stranger.clone())?;
    refused("a claim", "lease_held", holder.acquire_lease(LIFETIME))?;
    refused("a write", "lease_held", set(&holder, VOICE, "Mine.\n"))?;
    same("the lease", Some(lease), package.readback()?.lease)?;

    let overriding = t.holder(&package, stranger.scope(Scope::OverrideLease))?;
    let taken = overriding.acquire_lease(LIFETIME)?;
    same(
        "the overridden lease",
        Some(taken),
        package.readback()?.lease,
    )
}

pub(crate) fn scenario_13_newer_runtime_ends_the_older_lease(t: &Trial) -> Check {
    let package = t.persona()?;
    let start = || -> Check<_> {
        let runtime = t.holder(&package, Grant::runtime())?;
        let lease = runtime.acquire_lease(LIFETIME)?;
        Ok((runtime.with_lease(lease.id), lease))
    };
    let (older, first) = start()?;
    let head = set(&older, VOICE, "From the first device.\n")?.revision_id();
    let (newer, second) = start()?;
    same("the second lease's epoch", first.epoch + 1, second.epoch)?;

    let write = older.put(VOICE, "Too late.\n", head);
    refused("the older runtime's write", "lease_lost", write)?;
    refused("its startup", "lease_lost", older.boot())?;
    let renewal = older.renew_lease(first.id, LIFETIME);
    refused("its renewal", "lease_lost", renewal)?;
    newer.put(VOICE, "From the second device.\n", head)?;
    has_revisions(&package, VOICE, 3)
}

pub(crate) fn scenario_15_revoked_token_is_refused(t: &Trial) -> Check {
    let package = t.persona()?;
    let issued = package.issue_token(Grant::runtime())?;
    let holder = t.engine().authenticate(&issued.token)?;
    let other = t.holder(&package, Grant::runtime())?;
    let head = holder.get(VOICE)?.revision_id();
    package.revoke_token(issued.credential.id)?;

    let again = t.engine().authenticate(&issued.token);
    refused("the revoked token", "unauthenticated", again)?;
    refused("a read by its holder", "unauthenticated", holder.boot())?;
    let write = holder.put(VOICE, "Still here.\n", head);
    refused("a write by its holder", "unauthenticated", write)?;
    same(
        "the head for another token",
        head,
        other.get(VOICE)?.revision_id(),
    )
}

pub(crate) fn scenario_20_master_bootstraps_and_cannot_read(t: &Trial) -> Check {
    let (engine, master) = (t.engine(), Master::generate(&t.project)?);
    let options = BootstrapOptions::new(NAME, "first")?;
    let made = engine.bootstrap(&master, &options)?;
    let source = persona::required(&[])?;
    engine.authenticate(&made.admin.token)?.import(&source)?;
    let runtime = engine.authenticate(&made.runtime.token)?;
    same(
        "the package booted",
        made.package_id,
        runtime.boot()?.package_id(),
    )?;
    let write = set(&runtime, IDENTITY, "Someone else.\n");
    refused("a runtime's write of the identity", "forbidden", write)?;

    let as_token = master.expose_secret().parse::<Token>();
    let read = as_token.and_then(|token| engine.authenticate(&token)?.boot());
    refused("a read with the master's secret", "unauthenticated", read)?;
    let fresh = engine.bootstrap(&master, &BootstrapOptions::new(NAME, "second")?);
    refused("a second bootstrap of the name", "already_exists", fresh)?;
    let replayed = engine.bootstrap(&master, &options)?.runtime.token;
    let readback = engine.authenticate(&replayed)?.readback()?;
    let expected = Some(made.runtime.credential);
    same("the replayed credential", expected, readback.credential)
}
