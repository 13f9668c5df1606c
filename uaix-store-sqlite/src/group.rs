//! Group commit: the commits that arrive while one is being synced share the next transaction.

use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};

use uaix_core::store::{Commit, Outcome, StoreError, StoreErrorKind, StoreResult};

use crate::connection::lock;

/// The commits that wait, or `None` while no thread is writing.
#[derive(Default)]
pub(crate) struct Queue(Mutex<Option<Vec<Waiter>>>);

struct Waiter {
    commit: Commit,
    reply: SyncSender<Reply>,
}

enum Reply {
    Done(StoreResult<Outcome>),
    /// It is this thread's turn to write, for itself and for these.
    Lead(Vec<Waiter>),
    /// The group's transaction failed and wrote nothing, perhaps because of another's commit.
    TryAlone,
}

impl Queue {
    /// `write` applies commits in one transaction, each whatever became of the others.
    pub(crate) fn commit(
        &self,
        commit: &Commit,
        write: impl Fn(&[&Commit]) -> StoreResult<Vec<Outcome>>,
    ) -> StoreResult<Outcome> {
        let alone = || write(&[commit]).map(|outcomes| outcomes[0]);
        let others = match self.join(commit) {
            Reply::Done(result) => return result,
            Reply::TryAlone => return alone(),
            Reply::Lead(others) => others,
        };
        let turn = Turn(self);
        if others.is_empty() {
            return alone();
        }
        let commits = others.iter().map(|other| &other.commit);
        let written = write(&Vec::from_iter([commit].into_iter().chain(commits)));
        drop(turn);
        for (place, other) in (1..).zip(others) {
            other.tell(match &written {
                Ok(outcomes) => Reply::Done(Ok(outcomes[place])),
                Err(error) if error.may_have_applied() => Reply::Done(Err(error.clone())),
                Err(_) => Reply::TryAlone,
            });
        }
        match written {
            Err(error) if !error.may_have_applied() => alone(),
            written => written.map(|outcomes| outcomes[0]),
        }
    }

    fn join(&self, commit: &Commit) -> Reply {
        let mut queue = lock(&self.0);
        let Some(waiting) = &mut *queue else {
            *queue = Some(Vec::new());
            return Reply::Lead(Vec::new());
        };
        let (reply, replied) = sync_channel(1);
        let commit = commit.clone();
        waiting.push(Waiter { commit, reply });
        drop(queue);
        replied.recv().unwrap_or_else(|_| {
            let cause = "the thread that was writing this commit panicked";
            let error = StoreError::new(StoreErrorKind::Unavailable, cause);
            Reply::Done(Err(error.maybe_applied()))
        })
    }
}

impl Waiter {
    fn tell(self, reply: Reply) {
        // Its thread is blocked on the other end, and so has not dropped that.
        let _ = self.reply.send(reply);
    }
}

/// One thread's turn to write. Dropping it passes the turn on.
struct Turn<'q>(&'q Queue);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queue = lock(&self.0.0);
        let mut waiting = queue.take().unwrap_or_default();
        if !waiting.is_empty() {
            *queue = Some(Vec::new());
            drop(queue);
            waiting.remove(0).tell(Reply::Lead(waiting));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use uaix_core::store::{Incarnation, PackageKey, Version};
    use uaix_core::{PackageId, ProjectId, Sequence};

    use super::*;

    fn commit(number: u8) -> Commit {
        let key = PackageKey {
            project: ProjectId::new("game").unwrap(),
            package: PackageId::from_bytes([number; 16]),
        };
        let version = Version {
            sequence: Sequence::new(1),
            incarnation: Incarnation::new(1),
        };
        Commit::new(key, None, version, vec![number])
    }

    /// Commits 0, 1 and 2 queue up behind a writer. Gives their results, and each transaction.
    fn behind_a_writer(
        write: impl Fn(&[u8]) -> StoreResult<Vec<Outcome>> + Sync,
    ) -> (Vec<StoreResult<Outcome>>, Vec<Vec<u8>>) {
        let (queue, seen) = (&Queue(Mutex::new(Some(Vec::new()))), Mutex::new(Vec::new()));
        let write = |commits: &[&Commit]| {
            let numbers = Vec::from_iter(commits.iter().map(|commit| commit.state[0]));
            lock(&seen).push(numbers.clone());
            write(&numbers)
        };
        let results = thread::scope(|scope| {
            let threads = [0, 1, 2].map(|number| {
                let thread = scope.spawn(move || queue.commit(&commit(number), write));
                while lock(&queue.0).as_ref().unwrap().len() <= number.into() {
                    thread::yield_now();
                }
                thread
            });
            drop(Turn(queue));
            threads.map(|thread| thread.join().unwrap())
        });
        assert!(lock(&queue.0).is_none());
        (results.into(), seen.into_inner().unwrap())
    }

    fn full() -> StoreError {
        StoreError::new(StoreErrorKind::Full, "full")
    }

    #[test]
    fn waiting_commits_share_a_transaction_and_each_gets_its_own_outcome() {
        let outcomes = [Outcome::Committed, Outcome::Stale, Outcome::BindingTaken];
        let (results, seen) = behind_a_writer(|_| Ok(outcomes.into()));
        assert_eq!(seen, [[0, 1, 2]]);
        assert!(results.into_iter().map(Result::unwrap).eq(outcomes));
    }

    #[test]
    fn a_commit_that_fails_takes_no_other_with_it() {
        let (results, _) = behind_a_writer(|numbers| match numbers.contains(&1) {
            true => Err(full()),
            false => Ok(vec![Outcome::Committed]),
        });
        let failed = Vec::from_iter(results.iter().map(Result::is_err));
        assert_eq!(failed, [false, true, false]);
    }

    #[test]
    fn a_transaction_in_doubt_is_in_doubt_for_all_and_is_not_repeated() {
        let (results, seen) = behind_a_writer(|_| Err(full().maybe_applied()));
        assert_eq!(seen.len(), 1);
        let is_in_doubt = |result: StoreResult<_>| result.unwrap_err().may_have_applied();
        assert!(results.into_iter().all(is_in_doubt));
    }
}
