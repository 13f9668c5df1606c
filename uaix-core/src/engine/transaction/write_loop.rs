//! The write loop: load, admit, replay, decide, commit, and again if another writer came first.

use super::draft::{Draft, Fate};
use super::memory_rows::REREADS;
use super::receipt::Request;
use super::storage::{Backoff, Storage};
use super::view::{View, name_taken};
use crate::engine::format::{Decode, Encode, OpenRow};
use crate::store::{Outcome, PackageKey};
use crate::{Error, Result};

impl Storage {
    /// Changes one package. `request` is `None` for a change that is safe to make twice, and so
    /// needs no receipt.
    ///
    /// `admit` turns what was loaded into the package to change, or refuses the caller. `finish`
    /// carries out an intent that is in the way. `decide` may run many times, and must have no
    /// effect but on its draft.
    pub(crate) fn transact<A, T: Encode + Decode>(
        &self,
        key: &PackageKey,
        request: Option<Request>,
        admit: impl Fn(Option<View>) -> Result<(View, A)>,
        finish: impl Fn(View) -> Result<()>,
        mut decide: impl FnMut(&mut Draft<'_>, &A) -> Result<T>,
    ) -> Result<T> {
        let (request, mut backoff) = (request.as_ref(), Backoff::new(self));
        let mut rereads = 0..REREADS;
        // A key that the engine has just made up has no receipt before the first attempt.
        let mut receipt = request.filter(|r| r.is_named()).map(Request::key);
        loop {
            let (found, receipts) = View::load_with(self, key, receipt)?;
            receipt = request.map(Request::key);
            let (view, admitted) = admit(found)?;
            let replay = request.and_then(|r| r.replay(&view, receipts.as_ref()).transpose());
            // A prune can drop an expired receipt, and then its answer, while they are being read.
            let is_overtaken = matches!(replay, Some(Err(Error::Corrupt { .. })))
                && (view.state.is_being_pruned() || view.is_outdated()?);
            if let Some(answer) = replay.filter(|_| !is_overtaken) {
                return answer;
            } else if view.state.intent.is_some() {
                finish(view)?;
            } else if !is_overtaken {
                let mut draft = Draft::new(self, view);
                let answer = decide(&mut draft, &admitted);
                let has_missed = matches!(answer, Err(Error::Busy)) && rereads.next().is_some();
                if !has_missed
                    && let Some(answer) =
                        self.conclude(draft, answer, request, receipts.as_ref())?
                {
                    return Ok(answer);
                }
            }
            backoff.wait()?;
        }
    }

    /// Commits what was decided, with its receipt. `None` asks for another attempt.
    fn conclude<T: Encode>(
        &self,
        mut draft: Draft<'_>,
        answer: Result<T>,
        request: Option<&Request>,
        receipts: Option<&OpenRow>,
    ) -> Result<Option<T>> {
        match (&answer, draft.fate) {
            (Err(Error::Corrupt { .. }), _) if draft.is_outdated()? => return Ok(None),
            (Err(_), Fate::CommitIfOk) | (_, Fate::Discard) => return answer.map(Some),
            (Err(_), Fate::CommitAlways) => {}
            (Ok(answer), _) => {
                if let Some(request) = request.filter(|r| r.is_named() || draft.is_changed()) {
                    request.record(&mut draft, receipts, answer)?;
                }
            }
        }
        if !draft.is_changed() {
            return answer.map(Some);
        }
        let binding = draft.state.binding.clone();
        match self.land_draft(draft)? {
            Outcome::Committed => answer.map(Some),
            Outcome::Stale => Ok(None),
            Outcome::BindingTaken => Err(name_taken(&binding)),
        }
    }
}
