//! The 21 scenarios over HTTP, against any service that keeps to the OpenAPI document of `uaix-http`.
//!
//! ```no_run
//! use uaix_conformance::service::Target;
//!
//! let masters = [std::env::var("MASTER")?, std::env::var("OTHER_MASTER")?];
//! let report = Target::new("http://127.0.0.1:8080", masters).run();
//! println!("{report}");
//! # Ok::<(), std::env::VarError>(())
//! ```
//!
//! The API erases nothing, so each run leaves about 130 packages behind. Use scratch projects.

mod access;
mod archives;
mod calls;
mod startup;
mod writes;

use std::time::Duration;
use std::{fmt, io};

use ureq::Agent;

use crate::check::Check;
use crate::{Case, Failure, Report, Verdict};

type IndexHook = Box<dyn Fn(bool) -> io::Result<()> + Send + Sync>;

/// A service to try.
#[must_use]
pub struct Target {
    agent: Agent,
    url: String,
    masters: [String; 2],
    index_hook: Option<IndexHook>,
}

type Scenario = (&'static str, fn(&Target) -> Check);

/// Each has the name, and so the rule, of the case that tries a store.
macro_rules! scenarios {
    ($($module:ident::$name:ident,)+) => {
        const SCENARIOS: [Scenario; 21] = [$((stringify!($name), $module::$name),)+];
    };
}

scenarios! {
    archives::scenario_01_complete_persona_is_imported,
    archives::scenario_02_export_rebuilds_every_file,
    archives::scenario_03_hundred_round_trips_do_not_drift,
    startup::scenario_04_missing_required_dimension_stops_startup,
    archives::scenario_05_duplicate_path_is_refused,
    archives::scenario_06_wrong_hash_or_order_is_refused,
    startup::scenario_07_triggered_dimension_takes_its_place,
    access::scenario_08_private_text_does_not_leak,
    access::scenario_09_token_reads_no_other_package,
    access::scenario_10_other_binding_cannot_take_the_lease,
    writes::scenario_11_stale_write_is_a_conflict,
    writes::scenario_12_one_of_two_writers_wins,
    access::scenario_13_newer_runtime_ends_the_older_lease,
    writes::scenario_14_branch_descends_from_its_source,
    access::scenario_15_revoked_token_is_refused,
    startup::scenario_16_startup_waits_for_a_lagging_index,
    startup::scenario_17_deleted_required_record_stops_startup,
    startup::scenario_18_broken_startup_gives_no_packet,
    writes::scenario_19_lost_reply_is_replayed,
    access::scenario_20_master_bootstraps_and_cannot_read,
    archives::scenario_21_export_boots_without_the_store,
}

impl Target {
    /// The service at `url`, and the secrets of two masters that it honours, of different projects.
    pub fn new(url: impl Into<String>, masters: [String; 2]) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None);
        Self {
            agent: config
                .timeout_global(Some(Duration::from_secs(120)))
                .build()
                .into(),
            url: url.into().trim_end_matches('/').to_owned(),
            masters,
            index_hook: None,
        }
    }

    /// Sets what stalls the service's search index when it is called with `true`, and lets it go on
    /// with `false`. Without it, scenario 16 is reported as not checked.
    pub fn index_hook(
        mut self,
        hook: impl Fn(bool) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.index_hook = Some(Box::new(hook));
        self
    }

    /// Runs every scenario in turn. A failure does not end the run.
    pub fn run(&self) -> Report {
        let verdict = |(name, scenario): Scenario| {
            let case = Case::named(name).expect("each scenario is in the catalog");
            let is_checked = self.index_hook.is_some() || !name.starts_with("scenario_16");
            let mismatch = is_checked.then(|| scenario(self).err()).flatten();
            let failure = mismatch.map(|mismatch| Failure::new(case.name, case.rule, mismatch));
            Verdict {
                case,
                failure,
                is_checked,
            }
        };
        Report {
            store: self.url.clone(),
            verdicts: SCENARIOS.map(verdict).into(),
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target")
            .field("url", &self.url)
            .finish_non_exhaustive()
    }
}
