//! Which memories a query may be given.

use std::ops::{Bound, RangeBounds};

use super::outline::{Label, Tags};
use crate::{Query, Time};

pub(super) struct Filter {
    /// `None` for all of them.
    contexts: Option<Vec<Label>>,
    speaker: Option<Label>,
    period: (Bound<i128>, Bound<i128>),
}

impl Filter {
    pub(super) fn of(query: &Query) -> Self {
        let (from, until) = query.period;
        Self {
            contexts: query
                .contexts
                .as_ref()
                .map(|all| all.iter().map(Label::context).collect()),
            speaker: query.speaker.as_deref().map(Label::speaker),
            period: (from.map(Time::unix_nanos), until.map(Time::unix_nanos)),
        }
    }

    /// Whether a memory of this context exists at all, for the query.
    pub(super) fn sees(&self, context: Option<Label>) -> bool {
        let named = self.contexts.as_ref().zip(context);
        named.is_none_or(|(contexts, context)| contexts.contains(&context))
    }

    /// Whether the memory can be a hit.
    pub(super) fn admits(&self, tags: &Tags) -> bool {
        self.sees(tags.context)
            && self.period.contains(&tags.at)
            && self
                .speaker
                .is_none_or(|wanted| tags.speaker == Some(wanted))
    }
}
