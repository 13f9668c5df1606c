//! The rules for a package's files taken together, which hold for folders, archives and stores.

use std::collections::HashMap;

use super::PortablePaths;
use crate::record::{LogicalPath, Revision};
use crate::{Problem, ProblemKind, limits};

/// Every way in which `heads` cannot be one package.
pub(crate) fn check<'h>(heads: impl Iterator<Item = &'h Revision> + Clone) -> Vec<Problem> {
    let mut problems = Vec::from_iter(check_size(heads.clone()).err());
    let files = heads
        .filter(|head| !head.is_tombstone())
        .map(|head| &head.path);
    if !are_known_and_distinct(files.clone()) {
        problems.extend(clashes(files));
    }
    problems
}

/// Such paths cannot clash, and most personas have no others.
fn are_known_and_distinct<'p>(mut paths: impl Iterator<Item = &'p LogicalPath>) -> bool {
    let add = |seen: u128, path: &LogicalPath| {
        let own = 1 << path.role()?.index();
        (seen & own == 0).then_some(seen | own)
    };
    paths.try_fold(0, add).is_some()
}

fn clashes<'p>(files: impl Iterator<Item = &'p LogicalPath> + Clone) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut clash = |path, cause: String| {
        let help = "rename or remove one of the two";
        problems.push(Problem::new(ProblemKind::Duplicate, cause, help).in_file(path));
    };

    let (mut by_lower_case, mut by_role) = (HashMap::new(), HashMap::new());
    for path in files.clone() {
        if let Some(other) = by_lower_case.insert(path.as_str().to_lowercase(), path) {
            let cause = if other == path {
                "duplicate: two files have this path".to_owned()
            } else {
                format!("duplicate: it differs from {other} only in letter case")
            };
            clash(path, cause);
        } else if let Some(role) = path.role()
            && let Some(other) = by_role.insert(role, path)
        {
            clash(
                path,
                format!("duplicate: it and {other} are two spellings of {role}"),
            );
        }
    }
    for path in files {
        let lower = path.as_str().to_lowercase();
        let mut folders = lower.match_indices('/').map(|(end, _)| &lower[..end]);
        if let Some(file) = folders.find_map(|folder| by_lower_case.get(folder)) {
            clash(path, format!("its folder has the name of the file {file}"));
        }
    }
    problems
}

/// [`check`], and whether any system would take a head that has just come to its path for one that
/// was in place. Those that come together are from one source, which was checked when it was read.
pub(crate) fn check_arrivals<'h>(
    heads: impl Iterator<Item = &'h Revision> + Clone,
    has_arrived: impl Fn(&Revision) -> bool,
) -> Vec<Problem> {
    let problems = check(heads.clone());
    if !problems.is_empty() {
        return problems;
    }
    let files = heads.filter(|head| !head.is_tombstone());
    let (arrived, in_place): (Vec<_>, Vec<_>) = files.partition(|head| has_arrived(head));
    let in_place = PortablePaths::keeping(in_place.iter().map(|head| &head.path));
    let clash = |head: &&Revision| in_place.check_distinct(&head.path).err();
    arrived.iter().filter_map(clash).collect()
}

/// The limits alone, which is all that can change when no path does.
pub(crate) fn check_size<'h>(heads: impl Iterator<Item = &'h Revision>) -> Result<(), Problem> {
    let (mut all, mut files, mut bytes) = (0, 0, 0u64);
    for head in heads {
        all += 1;
        files += usize::from(!head.is_tombstone());
        bytes = bytes.saturating_add(head.byte_length);
    }
    limits::check_package_size(files, bytes)?;
    limits::at_most(all, limits::HEADS, "files and tombstones a package")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::registry::Role;

    #[test]
    fn known_paths_clash_only_if_they_have_one_role() {
        let spellings = Role::all().flat_map(Role::spellings);
        let paths = Vec::from_iter(spellings.map(|text| LogicalPath::new(text).unwrap()));
        for pair in (paths.iter()).flat_map(|a| paths.iter().map(move |b| [a, b].into_iter())) {
            let is_sound = clashes(pair.clone()).is_empty();
            assert_eq!(are_known_and_distinct(pair.clone()), is_sound, "{pair:?}");
        }
    }
}
