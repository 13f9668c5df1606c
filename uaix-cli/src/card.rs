//! Reading a character card, a lorebook or a mapped persona where a package could stand.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use clap::Args;
use uaix_core::{AdoptOptions, Error, Package, Problem, limits};
use uaix_interop::cards::{self, Mapping, Source};

use crate::failure::{Failure, Result};
use crate::input::{self, has_extension};

/// How to read a JSON persona that is no card.
#[derive(Debug, Args)]
pub(crate) struct Mapped {
    /// Read any JSON persona, through this file of JSON Pointers and dimensions
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

impl Mapped {
    pub(crate) fn reader(&self) -> Result<Reader> {
        let read = |file: &PathBuf| -> Result<_> {
            let mapping = Mapping::from_json(&input::bytes(file)?);
            Ok((
                mapping.map_err(|p| p.in_file(file.display()))?,
                file.clone(),
            ))
        };
        Ok(Reader(self.mapping.as_ref().map(read).transpose()?))
    }
}

/// Reads cards, or with a mapping, personas.
#[derive(Debug)]
pub(crate) struct Reader(Option<(Mapping, PathBuf)>);

impl Reader {
    pub(crate) fn has_mapping(&self) -> bool {
        self.0.is_some()
    }

    /// Whether a file that was found in a folder is one to import. One that is named like a card
    /// is, so that it gets an error if it is none.
    pub(crate) fn wants(&self, path: &Path) -> bool {
        match &self.0 {
            Some((_, own)) => {
                has_extension(path, "json") && own.canonicalize().ok() != path.canonicalize().ok()
            }
            None => is_named_like_one(path) || matches!(self.card(path), Ok(Some(_))),
        }
    }

    /// The card at `path`, or `None` if whatever is there should be read as a package.
    pub(crate) fn card(&self, path: &Path) -> Result<Option<Card>> {
        let is_meant = path.is_file() && (self.has_mapping() || is_card(path)?);
        if self.has_mapping() && path.is_dir() {
            return Err(Failure::usage(format!(
                "{} is a folder; a mapping reads JSON files",
                path.display()
            )));
        }
        is_meant.then(|| self.read(path)).transpose()
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Card> {
        let bytes = input::bytes_up_to(path, limits::PACKAGE_BYTES)?;
        let source = match &self.0 {
            Some((mapping, _)) => mapping.apply(&bytes),
            None => Source::read(&bytes),
        };
        let source = source.map_err(|problem| problem.in_file(path.display()))?;
        Ok(Card {
            source,
            path: path.to_owned(),
        })
    }
}

/// Content decides. A name only picks the error for a file that is neither a card nor a ZIP.
fn is_card(path: &Path) -> Result<bool> {
    let judge = |mut file: File| {
        let mut opening = Vec::new();
        file.by_ref().take(2).read_to_end(&mut opening)?;
        file.rewind()?;
        Ok((is_named_like_one(path) && opening != b"PK") || cards::recognise(file)?)
    };
    File::open(path).and_then(judge).map_err(Failure::io(path))
}

fn is_named_like_one(path: &Path) -> bool {
    ["json", "png", "charx"]
        .iter()
        .any(|extension| has_extension(path, extension))
}

/// A source, and the file that it is from.
#[derive(Debug)]
pub(crate) struct Card {
    pub(crate) source: Source,
    pub(crate) path: PathBuf,
}

impl Card {
    /// A problem with one of its records is put down to the file that the user gave.
    pub(crate) fn package(&self, options: &AdoptOptions) -> Result<Package> {
        let blame = |mut problem: Problem| {
            if let Some(record) = problem.file.take() {
                problem.cause = format!("as {record}, {}", problem.cause);
            }
            problem.in_file(self.path.display())
        };
        self.source
            .to_package(options)
            .map_err(|error| match error {
                Error::Invalid(problems) => {
                    Error::Invalid(problems.into_iter().map(blame).collect()).into()
                }
                other => other.into(),
            })
    }
}
