//! What a caller can say about a package that is being read.

use std::fmt;
use std::sync::Arc;

use super::{Declaration, Profile, ScopeTrigger};
use crate::record::{Binding, LogicalPath};
use crate::{Environment, SystemEnvironment};

/// Options for adopting, checking and sealing. What is not set is left as the manifest has it.
#[derive(Clone)]
#[non_exhaustive]
#[must_use]
pub struct AdoptOptions {
    pub(super) profiles: Vec<Profile>,
    pub(super) own_profile: Option<Profile>,
    triggers: Vec<ScopeTrigger>,
    in_scope: Vec<LogicalPath>,
    pub(super) binding: Option<Binding>,
    pub(super) max_history_bytes: u64,
    pub(super) environment: Arc<dyn Environment>,
}

impl AdoptOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            profiles: Vec::new(),
            own_profile: None,
            triggers: Vec::new(),
            in_scope: Vec::new(),
            binding: None,
            max_history_bytes: 1 << 30,
            environment: Arc::new(SystemEnvironment),
        }
    }

    /// Declares a profile. Call it again for more; together they replace the manifest's.
    ///
    /// Without one, a plain package is `npc-standard` if it has `.uai/personality/`, else `open`.
    pub fn profile(mut self, profile: Profile) -> Self {
        // The manifest refers to a profile by name, so a name can have only one meaning.
        match self
            .profiles
            .iter_mut()
            .find(|p| p.name() == profile.name())
        {
            Some(earlier) => *earlier = profile,
            None => self.profiles.push(profile),
        }
        self
    }

    /// Gives plain files the profile that they are made for, after any that [`profile`](Self::profile)
    /// names. Unlike those, it never replaces the profiles of a stored package that they are imported into.
    pub fn own_profile(mut self, profile: Profile) -> Self {
        self.own_profile = Some(profile);
        self
    }

    /// Declares a trigger, in addition to the manifest's.
    pub fn declare(mut self, trigger: ScopeTrigger) -> Self {
        self.triggers.push(trigger);
        self
    }

    /// Declares a record in scope, so that it boots under a profile that does not know it.
    pub fn in_scope(mut self, path: LogicalPath) -> Self {
        self.in_scope.push(path);
        self
    }

    /// Names the character or agent. A plain package is otherwise named after its folder or file.
    pub fn binding(mut self, binding: Binding) -> Self {
        self.binding = Some(binding);
        self
    }

    /// Caps the history and memory of a full export, which are streamed. The default is 1 GiB.
    pub fn max_history_bytes(mut self, bytes: u64) -> Self {
        self.max_history_bytes = bytes;
        self
    }

    /// Sets the source of new ids.
    pub fn environment(mut self, environment: Arc<dyn Environment>) -> Self {
        self.environment = environment;
        self
    }

    /// Whether the caller said anything about the declaration.
    pub(super) fn declares(&self) -> bool {
        !(self.profiles.is_empty() && self.triggers.is_empty() && self.in_scope.is_empty())
    }

    /// `declaration`, with what the caller said.
    pub(crate) fn amend(&self, mut declaration: Declaration) -> Declaration {
        if let Some((first, others)) = self.profiles.split_first() {
            declaration.profile = first.clone();
            declaration.other_profiles = others.to_vec();
        }
        declaration.triggers.extend(&self.triggers);
        declaration.in_scope.extend(self.in_scope.iter().cloned());
        declaration
    }
}

impl Default for AdoptOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for AdoptOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AdoptOptions")
            .field("profiles", &self.profiles)
            .field("binding", &self.binding)
            .finish_non_exhaustive()
    }
}
