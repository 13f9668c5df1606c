//! Tokens that end by themselves, and their replacement.

use std::time::Duration;

use uaix_core::{Environment, ForkKind, Grant, limits};

use crate::fixture::*;

const HOUR: Duration = Duration::from_secs(3600);
const TICK: Duration = Duration::from_millis(1);

#[test]
fn a_token_ends_on_time_also_on_a_kept_handle_and_in_a_pool() {
    let (world, ada) = World::with_ada();
    world.add("lore", &persona());
    let grant = Grant::runtime().pool("lore".parse().unwrap());
    let issued = ada.issue_expiring_token(grant, HOUR).unwrap();
    assert_eq!(
        issued.credential.expires_at,
        Some(world.clock.now().after(HOUR))
    );
    let kept = world.engine.authenticate(&issued.token).unwrap();
    let (pool, log) = (kept.pool("lore").unwrap(), kept.stored_log(LOG).unwrap());

    world.project.set_clock(1000 * HOUR).unwrap();
    world.clock.sleep(HOUR - TICK);
    kept.remember("in time");
    world.clock.sleep(TICK);
    for refusal in [
        code(world.engine.authenticate(&issued.token)),
        code(kept.boot()),
        code(kept.put(NOTES, "late", ada.head(NOTES))),
        code(pool.entries(LOG, None)),
        code(log.reload()),
    ] {
        assert_eq!(refusal, "unauthenticated");
    }
    assert_eq!(ada.credentials().unwrap(), [issued.credential]);
}

#[test]
fn a_lease_ends_with_its_token() {
    let (world, ada) = World::with_ada();
    let short = ada.issue_expiring_token(Grant::runtime(), HOUR).unwrap();
    let other = world.holder(&ada, Grant::runtime());
    let holder = world.engine.authenticate(&short.token).unwrap();
    holder.acquire_lease(10 * HOUR).unwrap();
    assert_eq!(code(other.try_set(NOTES, "x")), "lease_held");
    world.clock.sleep(HOUR);
    other.set(NOTES, "x");
    // Dropping the expired credential must not bring its lease back.
    ada.issue_token(Grant::runtime()).unwrap();
    other.set(NOTES, "y");
}

#[test]
fn no_token_hands_on_more_time_than_it_has() {
    let (world, ada) = World::with_ada();
    let lasting = ada.issue_token(Grant::runtime()).unwrap().credential.id;
    let issued = ada.issue_expiring_token(Grant::admin(), HOUR).unwrap();
    let admin = world.engine.authenticate(&issued.token).unwrap();
    let fork = admin.fork_with_tokens("twin", ForkKind::Template).unwrap();
    for child in [
        admin.issue_token(Grant::runtime()).unwrap(),
        admin
            .issue_expiring_token(Grant::runtime(), 2 * HOUR)
            .unwrap(),
        admin.replace_token(lasting, HOUR, None).unwrap(),
        admin
            .replace_token(issued.credential.id, HOUR, 2 * HOUR)
            .unwrap(),
        fork.admin,
        fork.runtime,
    ] {
        assert_eq!(child.credential.expires_at, issued.credential.expires_at);
    }
}

#[test]
fn a_replacement_overlaps_with_the_old_token_and_lasts_as_long() {
    let (world, ada) = World::with_ada();
    let grant = Grant::runtime().context("player:tam".parse().unwrap());
    let old = ada.issue_expiring_token(grant.clone(), 24 * HOUR).unwrap();
    world.clock.sleep(HOUR);
    let admin = world.holder(&ada, Grant::admin()).with_key("k").unwrap();
    let replace = || admin.replace_token(old.credential.id, HOUR, None).unwrap();
    let (new, now) = (replace(), world.clock.now());
    assert_eq!(replace().token.expose_secret(), new.token.expose_secret());
    assert_eq!(new.credential.grant, grant);
    assert_eq!(new.credential.expires_at, Some(now.after(24 * HOUR)));
    let listed = &ada.credentials().unwrap()[0];
    assert_eq!(listed.expires_at, Some(now.after(HOUR)));
    assert_eq!(listed.replaced_by, Some(new.credential.id));
    assert_eq!(code(ada.replace_token(listed.id, HOUR, None)), "conflict");

    let works = || [&old, &new].map(|one| world.engine.authenticate(&one.token).is_ok());
    assert_eq!(works(), [true, true]);
    world.clock.sleep(HOUR);
    assert_eq!(works(), [false, true]);
    ada.replace_token(new.credential.id, Duration::ZERO, None)
        .unwrap();
    assert_eq!(works(), [false, false]);
}

#[test]
fn a_replacement_gives_the_old_token_no_more_time_and_its_caller_no_more_rights() {
    let (world, ada) = World::with_ada();
    let old = ada
        .issue_expiring_token(Grant::admin(), HOUR)
        .unwrap()
        .credential;
    let lesser = world.holder(&ada, Grant::runtime().scope(uaix_core::Scope::Admin));
    assert_eq!(code(lesser.replace_token(old.id, TICK, None)), "forbidden");
    ada.replace_token(old.id, 9 * HOUR, None).unwrap();
    assert_eq!(ada.credentials().unwrap()[0].expires_at, old.expires_at);
    for lifetime in [Duration::ZERO, Duration::MAX] {
        let refused = ada.issue_expiring_token(Grant::runtime(), lifetime);
        assert_eq!(code(refused), "invalid_argument");
    }
}

#[test]
fn a_token_can_last_for_100_years() {
    let (_, ada) = World::with_ada();
    let century = 36_525 * 24 * HOUR;
    ada.issue_expiring_token(Grant::new([]), century).unwrap();
    let longer = ada.issue_expiring_token(Grant::new([]), century + TICK);
    assert_eq!(code(longer), "invalid_argument");
}

#[test]
fn expired_tokens_are_dropped_when_the_next_is_issued() {
    let (world, ada) = World::with_ada();
    ada.issue_expiring_token(Grant::new([]), HOUR).unwrap();
    world.clock.sleep(HOUR);
    let new = ada.issue_token(Grant::runtime()).unwrap();
    assert_eq!(ada.credentials().unwrap(), [new.credential]);
}

#[test]
#[ignore = "slow"]
fn expired_tokens_make_room() {
    let (world, ada) = World::with_ada();
    for _ in 0..limits::NAMED_THINGS {
        ada.issue_expiring_token(Grant::new([]), HOUR).unwrap();
    }
    let full = ada.issue_token(Grant::runtime()).unwrap_err();
    assert_eq!(full.code(), "limit_exceeded");
    assert!(full.to_string().contains("revoke one"), "{full}");
    world.clock.sleep(HOUR);
    let new = ada.issue_token(Grant::runtime()).unwrap();
    assert_eq!(ada.credentials().unwrap(), [new.credential]);
}
