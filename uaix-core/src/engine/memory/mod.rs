//! Memory logs: append-only entries of opaque bytes, which follow the timeline, can be held for
//! review, and can be erased one by one or by whom they are about.
//!
//! What an entry means, and how it is searched, is for the code above the engine. What waits for
//! review, the decisions and the audit trail are memory logs too, under names that no caller can
//! use, so rewinds, copies and full exports need to know nothing of them.

mod disposal;
mod draft;
mod entries;
mod entry;
mod expect;
mod forget;
mod hold;
mod id;
mod index;
mod policy;
mod review;
mod snapshot;
mod subject;
mod tombstones;

pub use disposal::{Disposal, Disposed, SubjectStatus};
pub use draft::{Appended, MemoryDraft};
pub use entries::{Entries, Outlook};
pub use entry::{Acceptance, MemoryEntry, NewEntry};
pub use expect::Expect;
pub(super) use forget::Doomed;
pub use hold::Hold;
pub use id::EntryId;
pub use index::{Erased, Index};
pub use policy::ReviewPolicy;
pub use review::{Decision, Destination, Submission, Ticket, Verdict, Wrote};
pub use snapshot::MemorySnapshot;
pub use subject::Subject;
pub(super) use tombstones::{Lineage, Subjects, Tombstones};

use super::authority::{Need, Scope};
use crate::record::LogName;
use crate::{Problem, ProblemKind};

const READING: Need = Need::Memory {
    own: Scope::Read,
    pool: Scope::Consume,
};
const APPENDING: Need = Need::Memory {
    own: Scope::Write,
    pool: Scope::Produce,
};

/// How the names of the engine's own logs begin.
const ENGINES: &str = "uaix/";

fn held_log() -> LogName {
    LogName::literal("uaix/held")
}

fn decisions_log() -> LogName {
    LogName::literal("uaix/decisions")
}

fn audit_log() -> LogName {
    LogName::literal("uaix/audit")
}

pub(super) fn is_callers(log: &LogName) -> bool {
    !log.as_str().starts_with(ENGINES)
}

/// The log of this name, unless it is one of the engine's own.
fn callers_log(name: impl AsRef<str>) -> Result<LogName, Problem> {
    Some(LogName::new(name)?).filter(is_callers).ok_or_else(|| {
        let cause = format!("logs whose names begin with {ENGINES:?} are the engine's own");
        Problem::new(ProblemKind::Argument, cause, "choose another name")
    })
}
