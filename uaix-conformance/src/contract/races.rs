//! Calls from several threads at once.

use std::ops::Bound;
use std::slice;

use uaix_core::store::{Commit, Direction, Outcome, RowQuery, Snapshot, Table, Target, Version};

use super::{BULK, preload};
use crate::check::{Check, ensure, present, same, same_bytes, same_rows};
use crate::model::{Draft, Model, TABLE};
use crate::samples::{self, noise};
use crate::threads::{together, watched};
use crate::trial::{PAGE, Trial};

const RACERS: usize = 6;
const RACES: usize = 16;
/// How many commits or erasures a reader watches.
const STEPS: usize = 60;
/// The key of a receipt that every watched commit replaces.
const LATEST: &[u8] = b"latest";

/// Sends one commit for each racer at once. It gives the winner's package, and the losing drafts.
#[track_caller]
fn race(
    t: &Trial,
    refusal: Outcome,
    draft: impl Fn(usize) -> Check<Draft>,
) -> Check<(Model, Vec<Draft>)> {
    let mut drafts = (0..RACERS).map(draft).collect::<Check<Vec<_>>>()?;
    let commits: Vec<_> = drafts.iter().map(Draft::commit).collect();
    let outcomes = together(&commits, |commit| t.store.commit(commit));
    let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
    let winner = sole_winner(&outcomes, refusal)?;
    Ok((drafts.remove(winner).after, drafts))
}

/// The place of the one commit that landed.
#[track_caller]
fn sole_winner(outcomes: &[Outcome], refusal: Outcome) -> Check<usize> {
    let racers = outcomes.len();
    let count = |outcome| outcomes.iter().filter(|found| **found == outcome).count();
    ensure(
        (count(Outcome::Committed), count(refusal)) == (1, racers - 1),
        format_args!("of {racers} racing commits, one is Committed and the rest are {refusal:?}"),
        format_args!("the outcomes are {outcomes:?}"),
    )?;
    Ok(outcomes
        .iter()
        .take_while(|found| **found == refusal)
        .count())
}

pub(crate) fn racing_commits_have_one_winner(t: &Trial) -> Check {
    let mut model = t.create("ada")?;
    for round in 0..RACES {
        let count = if round % 8 == 7 { BULK / 2 } else { 0 };
        (model, _) = race(t, Outcome::Stale, |racer| {
            let text = format!("racer {racer} of round {round}");
            model.draft().note(&text)?.bulk(count, &text)
        })?;
        t.compare("after a race, with only the winner's commit", &model)?;
    }
    Ok(())
}

pub(crate) fn racing_batches_have_one_winner(t: &Trial) -> Check {
    let mut model = t.create("ada")?;
    for round in 0..RACES {
        let mut entrants = Vec::new();
        for racer in 0..RACERS {
            let first = model
                .draft()
                .note(&format!("racer {racer} of round {round}"))?;
            // In every other round, half of the racers call `commit`, which must share the lock.
            entrants.push(if round % 2 == 1 && (racer + round / 2) % 2 == 0 {
                (vec![first.commit()], first.after)
            } else {
                let second = first.after.draft();
                (vec![first.commit(), second.commit()], second.after)
            });
        }
        let outcomes = together(&entrants, |(commits, _)| match &commits[..] {
            [commit] => t.store.commit(commit),
            commits => t.store.commit_all(commits).outcome,
        });
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let winner = sole_winner(&outcomes, Outcome::Stale).map_err(|m| {
            m.advise("commit_all must check and write in one step, under the same lock as commit")
        })?;
        model = entrants.swap_remove(winner).1;
        t.compare("after a race, with only the winner's commits", &model)?;
    }
    Ok(())
}

pub(crate) fn racing_creations_have_one_winner(t: &Trial) -> Check {
    let mut winners = Vec::new();
    for round in 0..RACES {
        let id = t.blank("any")?.key.package;
        let (winner, _) = race(t, Outcome::Stale, |racer| {
            // In every other round, the racers want one binding too.
            let binding = format!("round {round} name {}", racer * (round % 2));
            let model = Model::with_id(&t.project, id, &binding)?;
            model.draft().note(&format!("racer {racer}"))
        })?;
        t.compare("after a race, with only the winner's commit", &winner)?;
        winners.push(winner);
    }
    t.compare_listing(&t.project, &winners)
}

pub(crate) fn racing_claims_to_a_binding_have_one_winner(t: &Trial) -> Check {
    let mut winners = Vec::new();
    for round in 0..RACES {
        let (winner, losers) = race(t, Outcome::BindingTaken, |racer| {
            let model = t.blank(&format!("round {round}"))?;
            model.draft().note(&format!("racer {racer}"))
        })?;
        t.compare("in the winner of a race", &winner)?;
        t.compare("in a loser of a race", &losers[0].after.reborn())?;
        winners.push(winner);
    }
    t.compare_listing(&t.project, &winners)
}

pub(crate) fn commits_to_different_packages_all_land(t: &Trial) -> Check {
    let names: Vec<_> = (0..RACERS).map(|racer| format!("p{racer}")).collect();
    let models = together(&names, |name| {
        let mut model = t.create(name)?;
        for round in 0..RACES / 2 {
            model = t.land(model.draft().note(&format!("{name} {round}"))?)?;
            t.compare_state(&model)?;
        }
        Ok(model)
    });
    let models = models.into_iter().collect::<Check<Vec<_>>>()?;
    for model in &models {
        t.compare("as another thread reads it", model)?;
    }
    t.compare_listing(&t.project, &models)
}

/// A run of commits that is drawn up beforehand, so that a reader knows what each version holds.
struct Script {
    /// The package after each commit. The first is stored already.
    versions: Vec<Model>,
    commits: Vec<Commit>,
}

impl Script {
    fn new(t: &Trial) -> Check<Self> {
        let (mut versions, mut commits) = (Vec::new(), Vec::new());
        let mut model = t.blank("ada")?;
        for step in 0..=STEPS {
            let text = format!("step {step:03}");
            let mut draft = model.draft().note(&text)?;
            draft.row(Table::RECEIPTS.as_str(), LATEST, &text);
            // Now and then, a commit and a state that are too large for one request.
            if step % 20 == 10 {
                draft = draft.bulk(BULK / 2, &format!("bulk {step}"))?;
                draft.after.state = noise(step, 450_000);
            }
            model = match step {
                0 => t.land(draft)?,
                _ => {
                    commits.push(draft.commit());
                    draft.after
                }
            };
            versions.push(model.clone());
        }
        Ok(Self { versions, commits })
    }

    fn play(&self, t: &Trial, read: impl FnMut() -> Check + Send) -> Check {
        let write = |commit| {
            let what = "the outcome of the only writer's commit";
            same(what, Outcome::Committed, t.store.commit(commit)?)
        };
        watched(&self.commits, write, read).map_err(|m| m.when("while commits land"))
    }

    /// Loads the package, and finds the version that the snapshot claims to be of.
    fn load(&self, t: &Trial, receipt: Option<&[u8]>) -> Check<(Snapshot, &Model)> {
        let snapshot = t.store.load(&self.versions[0].key, receipt)?;
        let snapshot = present("the package", snapshot)?;
        let model = self.at(snapshot.version)?;
        Ok((snapshot, model))
    }

    fn at(&self, version: Version) -> Check<&Model> {
        let model = self.versions.iter().find(|model| model.version == version);
        present(
            format_args!("a commit that set the loaded {version:?}"),
            model,
        )
    }
}

pub(crate) fn snapshot_is_of_one_instant(t: &Trial) -> Check {
    let script = Script::new(t)?;
    script.play(t, || {
        let (snapshot, model) = script.load(t, Some(LATEST))?;
        let sequence = model.version.sequence;
        let what = format_args!("the state loaded with version {sequence}");
        same_bytes(what, Some(&model.state), Some(&snapshot.state))?;
        let mut expected = model.rows(&Table::RECEIPTS);
        expected.retain(|row| row.key == LATEST);
        let what = format_args!("the receipt loaded with version {sequence}");
        same_rows(what, &expected, snapshot.receipt.as_slice())
    })
}

pub(crate) fn preload_is_of_one_instant(t: &Trial) -> Check {
    let script = Script::new(t)?;
    script.play(t, || {
        let found = present("the package", t.store.preload(&script.versions[0].key)?)?;
        preload::compare(script.at(found.snapshot.version)?, &found)
    })
}

pub(crate) fn commit_is_never_seen_in_part(t: &Trial) -> Check {
    let script = Script::new(t)?;
    let mut last_row = RowQuery::new(Table::new(TABLE), 1);
    last_row.direction = Direction::Descending;
    let newest_row = || -> Check<_> {
        let page = t.store.rows(&script.versions[0].key, &last_row)?;
        Ok(present("the table's last row", page.items.first())?.sequence)
    };
    script.play(t, || {
        let before = newest_row()?;
        let (_, model) = script.load(t, None)?;
        let sequence = model.version.sequence;
        ensure(
            before <= sequence,
            format_args!("once a row of commit {before} is read, that commit is loaded"),
            format_args!("commit {sequence} is loaded"),
        )?;
        let newest = Vec::from_iter(model.references().pop());
        let found = t.compare_revisions(model, &newest);
        found.map_err(|m| m.when(format_args!("once commit {sequence} is loaded")))?;
        let after = newest_row()?;
        ensure(
            sequence <= after,
            format_args!("once commit {sequence} is loaded, its row is read"),
            format_args!("the last row is of commit {after}"),
        )
    })
}

pub(crate) fn busy_store_never_reads_as_absent(t: &Trial) -> Check {
    let script = Script::new(t)?;
    let first = &script.versions[0];
    let (first_row, mut reached) = (first.rows(&Table::new(TABLE)), first.version.sequence);
    let mut query = RowQuery::new(Table::new(TABLE), PAGE);
    query.lower = Bound::Included(first_row[0].key.clone());
    query.upper = query.lower.clone();
    script.play(t, || {
        let sequence = script.load(t, None)?.0.version.sequence;
        ensure(
            reached <= sequence,
            format_args!("once commit {reached} is loaded, no earlier one is"),
            format_args!("commit {sequence} is loaded"),
        )?;
        reached = sequence;
        t.compare_revisions(first, &first.references())?;
        let found = t.scan(&first.key, query.clone())?;
        same_rows("a range of one old row", &first_row, &found)?;
        let listed = t.list(&t.project, PAGE)?;
        same("the number of packages listed", 1, listed.len())
    })
}

pub(crate) fn erased_package_goes_last(t: &Trial) -> Check {
    for round in 0..STEPS {
        let count = if round == 0 { BULK / 2 } else { 1 };
        let draft = t.blank("ada")?.draft().bulk(count, "x")?;
        let model = t.land(t.land(draft)?.draft().hidden())?;
        let gone = model.reborn();
        let erase = |erasure| Ok(t.store.erase(&erasure)?);
        watched([model.erasure(Target::Package)], erase, || {
            if t.store.load(&model.key, None)?.is_some() {
                return Ok(());
            }
            t.compare("as soon as the package no longer loads", &gone)
        })?;
        t.compare("after the erasure", &gone)?;
    }
    Ok(())
}

/// Several callers finish one purge, and each then restores the package. Once the first has, the
/// erasures of the others are late, as are those of a pruning.
pub(crate) fn late_erasure_spares_the_next_life(t: &Trial) -> Check {
    let advice = "the incarnation must still match at each delete, so check it in the same step";
    let mut draft = t.blank("ada")?.draft().note("ada")?.hidden();
    t.offer("a creation", &draft, Outcome::Committed)?;
    for round in 0..RACES {
        let mut targets = vec![Target::Package; RACERS - 2];
        targets.push(Target::Revisions(draft.after.references()));
        targets.push(Target::Rows(Table::new(TABLE), vec![b"ada".to_vec()]));
        targets.rotate_left(round / 2 % RACERS);
        let erasures = Vec::from_iter(targets.into_iter().map(|t| draft.after.erasure(t)));
        draft.after.version.incarnation = samples::incarnation();
        let restore = draft.commit();
        let outcomes = together(&erasures, |erasure| {
            match round % 2 {
                0 => t.store.erase(erasure),
                _ => t.store.erase_all(slice::from_ref(erasure)),
            }?;
            let is_purge = erasure.target == Target::Package;
            is_purge.then(|| t.store.commit(&restore)).transpose()
        });
        let outcomes = outcomes.into_iter().filter_map(Result::transpose);
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        let moment = "when a package is restored while erasures of its last life run";
        sole_winner(&outcomes, Outcome::Stale).map_err(|m| m.when(moment).advise(advice))?;
        (t.compare(moment, &draft.after)).map_err(|m| m.advise(advice))?;
    }
    Ok(())
}
