//! `uaix import` of a folder of cards: a package for each file, named by its path.

use std::fs;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use uaix_core::{Binding, Folder, Problem, ProblemKind};

use super::{Import, Imported, Target, unmapped};
use crate::card::Reader;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::text::{self, Text, count};

/// The files of a folder that is no package.
#[derive(Debug, Default)]
pub(super) struct Cards {
    root: PathBuf,
    /// Relative to the root, in order.
    cards: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    imported: usize,
    failed: usize,
    results: Vec<FileResult>,
    skipped: Vec<String>,
}

#[derive(Serialize)]
struct FileResult {
    file: String,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Imported(Box<Imported>),
    Failed { error: Failure },
}

impl Cards {
    /// `None` unless `root` is a folder that has cards and is no package.
    pub(super) fn in_folder(root: &Path, reader: &Reader) -> Result<Option<Self>> {
        if !root.is_dir() || root.join(".uai").symlink_metadata().is_ok() {
            return Ok(None);
        }
        let folder = Folder::new(root);
        if folder.manifest_file()?.1.is_some() {
            return Ok(None);
        }
        let mut found = Self {
            root: root.to_owned(),
            ..Self::default()
        };
        found.walk(Path::new(""), reader)?;
        Ok((!found.cards.is_empty()).then_some(found))
    }

    /// Hidden files are passed over. Packages and links to folders are skipped.
    fn walk(&mut self, folder: &Path, reader: &Reader) -> Result<()> {
        let at = self.root.join(folder);
        let names =
            fs::read_dir(&at).and_then(|entries| entries.map(|e| Ok(e?.file_name())).collect());
        let mut names: Vec<_> = names.map_err(Failure::io(&at))?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort();
        for name in names {
            let (file, path) = (folder.join(&name), at.join(&name));
            if path.is_dir() && !path.is_symlink() && !path.join(".uai").exists() {
                // A folder that cannot be listed gets its own result, like a bad card.
                if self.walk(&file, reader).is_err() {
                    self.cards.push(file);
                }
            } else if path.is_file() && reader.wants(&path) {
                self.cards.push(file);
            } else {
                self.skipped.push(file);
            }
        }
        Ok(())
    }

    pub(super) fn import(self, command: &Import, reader: &Reader, context: &Context) -> Result<()> {
        if context.is_name_typed() || command.bundle.is_some() || command.repeatable.key.is_some() {
            return Err(Failure::usage(format!(
                "{} is no package but a folder of cards, each of which is named by its path; \
                 leave out -p, --bundle and --key, or give one file",
                self.root.display()
            )));
        }
        let mut target = Target::open(context)?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cards");
        let bar = ProgressBar::new(self.cards.len() as u64);
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let mut results = Vec::new();
        for file in &self.cards {
            let imported = binding(file).and_then(|name| {
                command.import_card(&mut target, &name, reader.read(&self.root.join(file))?)
            });
            let result = FileResult {
                file: slashed(file),
                outcome: match imported {
                    Ok(imported) => Outcome::Imported(Box::new(imported)),
                    Err(error) => Outcome::Failed { error },
                },
            };
            bar.suspend(|| result.tell(context))?;
            bar.inc(1);
            results.push(result);
        }
        bar.finish_and_clear();
        self.conclude(results, command.dry_run, context)
    }

    fn conclude(&self, results: Vec<FileResult>, dry_run: bool, context: &Context) -> Result<()> {
        let failures: Vec<_> = results.iter().filter_map(FileResult::failure).collect();
        let skipped: Vec<_> = self.skipped.iter().map(|file| slashed(file)).collect();
        context.console.notes(
            skipped
                .iter()
                .map(|file| format!("{file}: skipped: it is no card that can be read")),
        );
        let (imported, failed) = (results.len() - failures.len(), failures.len());
        let message = format!(
            "{failed} of {} did not import",
            count(results.len(), "card")
        );
        let failure = match failures.iter().all(|failure| failure.is_conflict()) {
            true => Failure::conflict(message),
            false => Failure::new("some_failed", message),
        };
        let report = Report {
            imported,
            failed,
            results,
            skipped,
        };
        let summary = |out: &mut Text| {
            out.line(match dry_run {
                true => format!(
                    "{} would be imported. Nothing was stored.",
                    count(imported, "card")
                ),
                false => format!("Imported {}.", count(imported, "card")),
            });
        };
        if failed == 0 {
            return context.console.report(&report, summary);
        }
        context.console.describe(summary)?;
        Err(failure.beside(&report))
    }
}

impl FileResult {
    fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Outcome::Imported(_) => None,
            Outcome::Failed { error } => Some(error),
        }
    }

    fn tell(&self, context: &Context) -> Result<()> {
        let (console, file) = (context.console, self.file.replace('\n', "\\n"));
        match &self.outcome {
            Outcome::Imported(imported) => {
                let receipt = &imported.receipt;
                console.notes(receipt.notes.iter().map(|note| format!("{file}: {note}")));
                if !receipt.missing.is_empty() {
                    console.warn(format_args!(
                        "{file} needs {} to boot",
                        text::list(&receipt.missing)
                    ));
                }
                console.describe(|out| {
                    out.put(text::GOOD, format_args!("{:<11}", receipt.outcome))
                        .line(&file);
                    if let Some(unmapped) = imported.source.as_ref().and_then(unmapped) {
                        out.line(format_args!("{:<11}{unmapped}", ""));
                    }
                })
            }
            Outcome::Failed { error } => console.describe(|out| {
                let label = if error.is_conflict() {
                    "conflict"
                } else {
                    "failed"
                };
                out.put(text::BAD, format_args!("{label:<11}")).line(&file);
                out.line(format_args!("{:<11}{}", "", error.message()));
            }),
        }
    }
}

/// The same on every platform, so that a store can be shared.
fn slashed(file: &Path) -> String {
    file.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Two names that are not Unicode could be shown alike, and must not become one package.
fn binding(file: &Path) -> Result<Binding> {
    if file.to_str().is_none() {
        let problem = Problem::new(ProblemKind::Path, "its name is not Unicode", "rename it");
        return Err(problem.in_file(file.display()).into());
    }
    Ok(Binding::new(slashed(file)).map_err(|problem| problem.in_file(file.display()))?)
}
