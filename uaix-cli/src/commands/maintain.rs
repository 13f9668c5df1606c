//! `uaix verify`, `prune` and `purge`.

use clap::Args;
use serde_json::json;
use uaix_core::StoredPackage;

use super::tally;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::store_url::Opening;
use crate::text::count;

/// Recheck every stored byte of the project, or with -p of one package
///
/// In a file store it also fails on hand edits that are not sealed.
#[derive(Debug, Args)]
#[command(after_help = "\
Examples:
  uaix verify
  uaix verify -p mara --integrity-key store.key")]
pub(crate) struct Verify {}

impl Verify {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let packages = context.selection(&context.project()?)?;
        tally::each(
            context.console,
            &packages,
            StoredPackage::verify,
            |checked| {
                let (revisions, rows) = (
                    count(checked.revisions, "revision"),
                    count(checked.rows, "row"),
                );
                format!(
                    "sound: {revisions}, {rows}, {}",
                    count(checked.bytes, "byte")
                )
            },
        )
    }
}

/// Drop the old history of the project, or with -p of one package
///
/// What a head, an open conflict, a checkpoint or a save slot needs is kept. The store reuses the
/// space. Without -p it also erases the despawned packages that no slot has.
#[derive(Debug, Args)]
#[command(after_help = "\
Examples:
  uaix prune -p mara
  uaix prune --sweep")]
pub(crate) struct Prune {
    /// Also erase what interrupted purges, copies, forks and restores left in the project. One
    /// that is still running then fails
    #[arg(long)]
    sweep: bool,
}

impl Prune {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let project = context.project()?;
        let named = context
            .named()
            .map(|name| project.package(name))
            .transpose()?;
        if self.sweep {
            let swept = count(project.sweep()?, "unfinished package");
            context.console.note(format_args!("swept {swept}"));
        }
        let mut outcomes = Vec::new();
        match named {
            Some(package) => outcomes.push((package.clone(), package.prune())),
            None => project.prune_each(|package, outcome| outcomes.push((package, outcome)))?,
        }
        outcomes.sort_by(|(a, _), (b, _)| a.binding().cmp(b.binding()));
        tally::report(context.console, outcomes, |pruned| {
            let revisions = count(pruned.revisions, "revision");
            format!("dropped {revisions}, {}", count(pruned.bytes, "byte"))
        })
    }
}

/// Erase a package for good, with its history and memory
///
/// On a terminal it asks first. The package's forks stay.
#[derive(Debug, Args)]
#[command(after_help = "\
Examples:
  uaix purge -p guard-7
  uaix purge -p guard-7 --yes --no-compact")]
pub(crate) struct Purge {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,

    /// Do not rewrite a SQLite file afterwards. That is quicker, and can leave traces of the
    /// package in the file's unused space
    #[arg(long)]
    no_compact: bool,
}

impl Purge {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let name = context.name()?;
        let opening = if self.no_compact {
            Opening::Existing
        } else {
            Opening::Compacting
        };
        let package = context.project_with(opening)?.package(name)?;
        let question = format!("Erase {name} for good, with its history and memory? [y/N]");
        if !self.yes
            && let Some(answer) = context.console.ask(question)?
            && !["y", "yes"].contains(&answer.to_lowercase().as_str())
        {
            return Err(Failure::new("cancelled", "nothing was erased"));
        }
        package.purge()?;
        let document = json!({ "binding": name, "package_id": package.id() });
        context.console.report(&document, |out| {
            out.line(format_args!("Erased {name}."));
        })
    }
}
