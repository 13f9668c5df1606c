//! Restoring a full export.

use super::history_file::{Parser, damaged};
use super::{Fill, Item};
use crate::engine::import::Import;
use crate::engine::memory::Lineage;
use crate::engine::storage::{Request, tables};
use crate::engine::{ImportAction, ImportOutcome, ImportReceipt, ImportedFile};
use crate::package::manifest::Manifest;
use crate::record::Binding;
use crate::{Error, Package, Project, Result};

impl Project {
    pub(in crate::engine) fn restore(
        &self,
        import: Import<'_>,
        binding: &Binding,
        request: &Request,
    ) -> Result<ImportReceipt> {
        let source = import.source;
        let lineage = self.lineage_of(source)?;
        let fill = source.read_history(|history| {
            let (mut parser, mut state, sequence) = Parser::open(history)?;
            // What was verified, and perhaps signed, is the manifest. The history must lead to it.
            let declared = Manifest {
                history: None,
                ..source.manifest.clone()
            };
            if state.manifest(source.id()).to_bytes() != declared.to_bytes() {
                return Err(damaged("it does not lead to the files of the manifest"));
            }
            state.binding = binding.clone();
            let mut fill = Fill::begin(self, source.id(), state, sequence)?;
            fill.leave_out(self.forgotten()?.into_iter().map(|(id, _)| id));
            fill.leave_out_sources(lineage);
            while let Some(item) = parser.next_item()? {
                fill.add(item)?;
            }
            Ok(fill)
        })?;
        let outcome = fill
            .ok_or_else(|| damaged("it is missing"))?
            .publish(|draft| {
                let entries = source.manifest.entries.iter();
                let files = entries.map(|e| ImportedFile::new(e, ImportAction::Added, &e.revision));
                let receipt =
                    import.receipt(draft, ImportOutcome::Restored, files.collect(), Vec::new());
                request.record(draft, None, &receipt)?;
                Ok(receipt)
            });
        outcome.map_err(|error| match error {
            Error::Corrupt { what, .. } => damaged(what),
            other => other,
        })
    }

    /// It takes a pass over the history, unless the project has disposed of nobody.
    fn lineage_of(&self, source: &Package) -> Result<Lineage> {
        let (tombstones, mut lineage) = (self.tombstones()?, Lineage::default());
        if !tombstones.is_empty() {
            source.read_history(|history| {
                let (mut parser, ..) = Parser::open(history)?;
                while let Some(item) = parser.next_item()? {
                    if let Item::Row(table, row) = item
                        && tables::is_memory(&table)
                    {
                        lineage.add(&row, &tombstones);
                    }
                }
                Ok(())
            })?;
        }
        Ok(lineage)
    }
}
