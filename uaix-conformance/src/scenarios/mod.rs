//! Cases that drive the store through the engine: the standard's 21 scenarios, and workloads.

pub(crate) mod access;
pub(crate) mod archives;
pub(crate) mod persona;
pub(crate) mod startup;
mod transport;
pub(crate) mod workloads;
pub(crate) mod writes;

use uaix_core::{Engine, Grant, Package, Project, StoredPackage};

use crate::check::{Check, Mismatch, same, same_bytes};
use crate::trial::Trial;

/// The binding of the package that most scenarios use.
const NAME: &str = "ferryman";

impl Trial {
    fn engine(&self) -> Engine {
        Engine::new(self.store.clone())
    }

    /// The first project, as its owner.
    fn owner(&self) -> Check<Project> {
        Ok(self.engine().project(&self.project)?)
    }

    fn other_owner(&self, suffix: &str) -> Check<Project> {
        Ok(self.engine().project(self.project_with(suffix)?)?)
    }

    /// A stored persona with the required dimensions.
    fn persona(&self) -> Check<StoredPackage> {
        import(&self.owner()?, NAME, &persona::required(&[])?)
    }

    /// The package, as the holder of a new token.
    fn holder(&self, package: &StoredPackage, grant: Grant) -> Check<StoredPackage> {
        let issued = package.issue_token(grant)?;
        Ok(self.engine().authenticate(&issued.token)?)
    }
}

fn import(project: &Project, binding: &str, source: &Package) -> Check<StoredPackage> {
    project.import(binding, source)?;
    Ok(project.package(binding)?)
}

/// Checks that a call fails with this [`code`](uaix_core::Error::code), and gives its error.
#[track_caller]
fn refused<T>(what: &str, code: &str, outcome: uaix_core::Result<T>) -> Check<uaix_core::Error> {
    let happened = match outcome {
        Err(error) if error.code() == code => return Ok(error),
        Err(error) => format!("it is refused as {}: {error}", error.code()),
        Ok(_) => "it succeeds".to_owned(),
    };
    let expected = format_args!("{what} is refused as {code}");
    Err(Mismatch::new(expected, happened))
}

#[track_caller]
fn holds(package: &StoredPackage, path: &str, bytes: impl AsRef<[u8]>) -> Check {
    let found = package.get(path)?;
    let what = format_args!("{path} of {:?}", package.binding().as_str());
    same_bytes(what, Some(bytes.as_ref()), Some(found.bytes()))
}

#[track_caller]
fn has_revisions(package: &StoredPackage, path: &str, count: usize) -> Check {
    let history = package.history(path)?.collect::<Result<Vec<_>, _>>()?;
    let what = format_args!("the number of revisions of {path}");
    same(what, count, history.len())
}

/// Writes a record on top of its head.
fn set(package: &StoredPackage, path: &str, text: &str) -> uaix_core::Result<uaix_core::Metadata> {
    package.put(path, text, package.get(path)?.revision_id())
}
