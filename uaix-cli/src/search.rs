//! The search index that the command keeps beside a store, and the model that it may use.

use std::path::Path;
use std::sync::Arc;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use uaix_core::store::StoreErrorKind::{Denied, Full, Misconfigured, Unavailable};
use uaix_core::{Error, StoredPackage};
use uaix_memory::index::SearchIndex;
use uaix_memory::{EmbeddedIndex, Embedder, Indexer, Memory};

use crate::context::Context;
use crate::failure::Result;

/// The index of the SQLite store in `file`, by whichever link that is reached.
pub(crate) fn beside_file(file: &Path) -> Arc<dyn SearchIndex> {
    let mut name = file.canonicalize().unwrap_or(file.into()).into_os_string();
    name.push("-index");
    Arc::new(EmbeddedIndex::in_folder(name))
}

/// The index of the file store at `root`.
pub(crate) fn in_root(root: &Path) -> Arc<dyn SearchIndex> {
    Arc::new(EmbeddedIndex::in_folder(root.join(".uaix-index")))
}

#[derive(Debug, Args)]
pub(crate) struct ModelChoice {
    /// Also find notes by meaning, with this Hugging Face model or model folder
    #[arg(long, value_name = "NAME_OR_DIR")]
    #[arg(env = "UAIX_MODEL", hide_env_values = true)]
    model: Option<std::ffi::OsString>,
}

impl ModelChoice {
    /// The model, if one is named. An empty name sets `UAIX_MODEL` aside.
    pub(crate) fn load(&self) -> Result<Option<Arc<dyn Embedder>>> {
        let name = self.model.as_ref().filter(|name| !name.is_empty());
        name.map(|name| load(name.as_ref())).transpose()
    }
}

#[cfg(feature = "embeddings")]
fn load(name: &Path) -> Result<Arc<dyn Embedder>> {
    let mut show = bar("Downloading {wide_bar} {bytes}/{total_bytes}");
    let report = |download: uaix_memory::Download| {
        show(download.done, download.total.unwrap_or(download.done));
    };
    let folder = uaix_memory::Hub::from_env().locate(name, report)?;
    Ok(Arc::new(uaix_memory::LocalModel::from_folder(folder)?))
}

#[cfg(not(feature = "embeddings"))]
fn load(_: &Path) -> Result<Arc<dyn Embedder>> {
    Err(crate::failure::Failure::lacking("embeddings", "embeddings"))
}

/// The memory of `package`, with its index up to date.
///
/// Someone who may only read the store can still search it, with an index in the process.
pub(crate) fn indexed(
    context: &Context,
    package: &StoredPackage,
    model: Option<&Arc<dyn Embedder>>,
) -> Result<Memory> {
    let with = |index: Arc<dyn SearchIndex>| {
        let indexer = model
            .into_iter()
            .cloned()
            .fold(Indexer::new(index), Indexer::embedder);
        let memory = Memory::with_indexer(package.clone(), Arc::new(indexer));
        let mut show = bar("Indexing {wide_bar} {pos}/{len} memories, {eta} to go");
        let caught_up = memory.catch_up(|step| show(step.done as u64, step.total as u64));
        caught_up.map(|_| memory)
    };
    let Some(saved) = context.url()?.index()? else {
        return Ok(with(Arc::new(EmbeddedIndex::new()))?);
    };
    match with(saved) {
        Err(Error::Store(error))
            if matches!(error.kind(), Denied | Full | Misconfigured | Unavailable) =>
        {
            let memory = with(Arc::new(EmbeddedIndex::new()))?;
            context
                .console
                .warn(format_args!("the search index is not saved: {error}"));
            Ok(memory)
        }
        outcome => Ok(outcome?),
    }
}

/// Shows how much of how much is done, on a terminal, from its first call until it is dropped.
fn bar(template: &str) -> impl FnMut(u64, u64) {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let mut shown = None;
    move |done, total| {
        let new = || {
            ProgressBar::new(total)
                .with_style(style.clone())
                .with_finish(ProgressFinish::AndClear)
        };
        let bar = shown.get_or_insert_with(new);
        bar.set_length(total);
        bar.set_position(done);
    }
}
