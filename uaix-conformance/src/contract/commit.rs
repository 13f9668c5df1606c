//! `commit`, one at a time.

use uaix_core::Sequence;
use uaix_core::store::{Incarnation, Outcome};

use super::BULK;
use crate::check::{Check, same};
use crate::model::{Draft, Model};
use crate::trial::Trial;

/// Offers a commit that must be refused, and checks that `stored` shows no trace of it.
#[track_caller]
fn refuse(t: &Trial, what: &str, draft: &Draft, outcome: Outcome, stored: &Model) -> Check {
    t.offer(what, draft, outcome)?;
    let mut stored = stored.clone();
    stored.must_lack(&draft.after);
    t.compare(format_args!("after {what} is refused"), &stored)
}

pub(crate) fn commit_applies_all_its_parts(t: &Trial) -> Check {
    let model = t.land(t.blank("ada")?.draft().note("one")?.bulk(BULK, "one")?)?;
    t.compare("after a large first commit", &model)?;
    let model = t.land(model.draft().note("two")?.bulk(BULK, "two")?)?;
    // No read comes between, so a store that finishes its work on reading has not had the chance.
    let model = t.land(model.draft().note("three")?)?;
    t.compare("after a large commit and a small one", &model)?;
    t.compare("after a commit of a state alone", &t.land(model.draft())?)
}

pub(crate) fn stale_commit_writes_nothing(t: &Trial) -> Check {
    let old = t.create("ada")?;
    let model = t.land(old.draft().note("the winner")?)?;
    for count in [1, BULK] {
        let late = old.draft().note("the loser")?.bulk(count, "the loser")?;
        refuse(
            t,
            "a commit on an old version",
            &late,
            Outcome::Stale,
            &model,
        )?;
    }
    let model = t.land(model.draft().note("the next")?)?;
    t.compare("after the commit that follows a refusal", &model)
}

pub(crate) fn commit_compares_the_whole_version(t: &Trial) -> Check {
    let model = t.create("ada")?;
    let mut ahead = model.clone();
    ahead.version.sequence = Sequence::new(model.version.sequence.get() + 1);
    let draft = ahead.draft().note("too early")?;
    refuse(
        t,
        "a commit on a later version",
        &draft,
        Outcome::Stale,
        &model,
    )?;
    for bit in [0, 63] {
        let mut other = model.clone();
        other.version.incarnation = Incarnation::new(model.version.incarnation.get() ^ (1 << bit));
        let draft = other.draft().note("of another life")?;
        refuse(
            t,
            "a commit on another incarnation",
            &draft,
            Outcome::Stale,
            &model,
        )?;
    }
    Ok(())
}

pub(crate) fn commit_sent_again_is_stale(t: &Trial) -> Check {
    let mut model = t.blank("ada")?;
    for count in [1, 2, BULK] {
        let draft = model.draft().bulk(count, &format!("one of {count}"))?;
        t.offer("a commit sent once", &draft, Outcome::Committed)?;
        refuse(
            t,
            "a commit sent twice",
            &draft,
            Outcome::Stale,
            &draft.after,
        )?;
        model = draft.after;
    }
    Ok(())
}

pub(crate) fn first_commit_needs_an_absent_package(t: &Trial) -> Check {
    let model = t.create("ada")?;
    for binding in ["ada", "bea"] {
        let twin = Model::with_id(&t.project, model.key.package, binding)?;
        let draft = twin.draft().note("twin")?.bulk(1, "twin")?;
        refuse(t, "a second creation", &draft, Outcome::Stale, &model)?;
    }
    let bea = t.create("bea");
    let bea = bea.map_err(|mismatch| mismatch.when("with the binding of a refused creation"))?;
    t.compare_listing(&t.project, &[model, bea])
}

pub(crate) fn later_commit_needs_a_stored_package(t: &Trial) -> Check {
    let absent = t.blank("ada")?;
    let draft = absent.draft().after.draft().note("orphan")?;
    refuse(t, "a commit to no package", &draft, Outcome::Stale, &absent)?;

    let model = t.land(t.create("bea")?.draft().hidden())?;
    let (late, gone) = (model.draft().note("late")?, t.purge(&model)?);
    refuse(
        t,
        "a commit to an erased package",
        &late,
        Outcome::Stale,
        &gone,
    )?;
    t.compare_listing(&t.project, &[])
}

pub(crate) fn taken_binding_is_refused(t: &Trial) -> Check {
    let holders = [t.create("ada")?, t.land(t.blank("bea")?.draft().hidden())?];
    for (binding, count) in [("ada", 1), ("ada", BULK), ("bea", 1)] {
        let rival = t.blank(binding)?;
        let draft = rival.draft().note("rival")?.bulk(count, "rival")?;
        let what = "a creation under a taken binding";
        refuse(t, what, &draft, Outcome::BindingTaken, &rival)?;

        let mut renamed = Model::with_id(&t.project, rival.key.package, "free")?;
        renamed.must_lack(&draft.after);
        let renamed = t.land(renamed.draft())?;
        t.compare(
            "once the refused id is created under a free binding",
            &renamed,
        )?;
        t.purge(&renamed)?;
    }
    for holder in &holders {
        t.compare("in the binding's holder", holder)?;
    }
    t.compare_listing(&t.project, &holders)
}

pub(crate) fn package_is_hidden_and_shown_again(t: &Trial) -> Check {
    let model = t.land(t.create("ada")?.draft().bulk(3, "kept")?)?;
    let model = t.land(model.draft().hidden())?;
    t.compare("after a package is hidden", &model)?;
    let draft = model.draft();
    let version = draft.after.version;
    let model = t.land(draft.unveiled(version).note("back")?)?;
    t.compare("after it is shown again", &model)?;
    same("the audit's faults", Vec::new(), t.store.audit(&model.key)?)
}

pub(crate) fn commits_are_applied_in_order(t: &Trial) -> Check {
    t.offer_all(&[], 0, Outcome::Committed)?;
    let first = t.blank("ada")?.draft().note("one")?;
    let other = t.create("bob")?.draft().note("two")?;
    let second = first.after.draft().note("three")?;
    t.offer_all(&[&first, &other, &second], 3, Outcome::Committed)?;
    t.compare("after two commits of one package", &second.after)?;
    t.compare("after a commit between them", &other.after)
}

pub(crate) fn commits_stop_at_the_first_refusal(t: &Trial) -> Check {
    let (old, mut untouched) = (t.create("ada")?, t.create("bob")?);
    let mut winner = t.land(old.draft().note("the winner")?)?;
    let early = t.blank("cy")?.draft().note("in time")?;
    let stale = old.draft().note("the loser")?;
    // Its base is the version that the winner made too.
    let sequel = stale.after.draft().note("the loser's sequel")?;
    let late = untouched.draft().note("too late")?;
    t.offer_all(&[&early, &stale, &sequel, &late], 1, Outcome::Stale)?;
    t.compare("after a commit before a refusal", &early.after)?;
    winner.must_lack(&sequel.after);
    t.compare("after a refusal", &winner)?;
    untouched.must_lack(&late.after);
    t.compare("after a commit behind a refusal", &untouched)
}

pub(crate) fn commits_are_checked_against_those_before(t: &Trial) -> Check {
    let advice = "check each commit against the batch's own writes, as well as the medium";
    let holder = t.blank("ada")?.draft().note("the holder")?;
    let rival = t.blank("ada")?.draft().note("the rival")?;
    (t.offer_all(&[&holder, &rival], 1, Outcome::BindingTaken)).map_err(|m| {
        m.when("with two creations under one binding")
            .advise(advice)
    })?;
    t.compare("in the second creation", &rival.after.reborn())?;

    let winner = holder.after.draft().note("the winner")?;
    let loser = holder.after.draft().note("the loser")?;
    (t.offer_all(&[&winner, &loser], 1, Outcome::Stale))
        .map_err(|m| m.when("with two commits on one version").advise(advice))?;
    t.compare("after two commits on one version", &winner.after)
}
