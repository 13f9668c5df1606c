//! The envelope around every state and row: `format, key id, body, tag`.
//!
//! The tag is a SHA-256, or with a key an HMAC-SHA-256. It also covers the place where the bytes
//! are stored, so that they cannot be moved to another project, package, table or version.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use crate::record::Sequence;
use crate::store::{PackageKey, StoreError, StoreErrorKind, Table, Version};
use crate::{Error, Problem, ProblemKind, Result, limits};

/// The version of everything that the engine stores.
pub(crate) const FORMAT: u8 = 1;
const TAG_BYTES: usize = 32;
const SHORTEST_SECRET: usize = 16;

/// A secret that tags what an engine stores. `Debug` shows only its id.
#[derive(Clone)]
pub struct IntegrityKey {
    id: String,
    mac: Hmac<Sha256>,
}

impl IntegrityKey {
    /// A key of at least 16 random bytes. `id` is stored with each tag, to find the key by.
    pub fn new(id: impl Into<String>, secret: impl AsRef<[u8]>) -> Result<Self, Problem> {
        let (id, secret) = (id.into(), secret.as_ref());
        limits::at_most(id.len(), limits::NAME_BYTES, "bytes a key id")?;
        if id.is_empty() || secret.len() < SHORTEST_SECRET {
            return Err(Problem::new(
                ProblemKind::Argument,
                "the integrity key has no id, or too short a secret",
                format!("give an id, and at least {SHORTEST_SECRET} random bytes"),
            ));
        }
        let mac = keyed(secret);
        Ok(Self { id, mac })
    }
}

impl fmt::Debug for IntegrityKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IntegrityKey({:?})", self.id)
    }
}

fn keyed(secret: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret).expect("HMAC takes a key of any length")
}

/// The HMAC-SHA-256 of `parts`, each with its length before it.
pub(crate) fn hmac(secret: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let mut mac = keyed(secret);
    for part in parts {
        framed(part, &mut |bytes| mac.update(bytes));
    }
    mac.finalize().into_bytes().into()
}

fn framed(part: &[u8], update: &mut impl FnMut(&[u8])) {
    update(&(part.len() as u64).to_be_bytes());
    update(part);
}

/// Where in a package an envelope is stored.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    State(Version),
    Row(&'a Table, &'a [u8], Sequence),
}

impl Place<'_> {
    fn feed(self, package: &PackageKey, envelope: &[u8], mut update: impl FnMut(&[u8])) {
        let mut part = |part: &[u8]| framed(part, &mut update);
        part(package.project.as_str().as_bytes());
        part(package.package.as_bytes());
        match self {
            Self::State(version) => {
                part(b"state");
                part(&version.incarnation.get().to_be_bytes());
                part(&version.sequence.get().to_be_bytes());
            }
            Self::Row(table, key, sequence) => {
                part(b"row");
                part(table.as_str().as_bytes());
                part(key);
                part(&sequence.get().to_be_bytes());
            }
        }
        part(envelope);
    }

    fn hash(self, package: &PackageKey, envelope: &[u8]) -> [u8; TAG_BYTES] {
        let mut hash = Sha256::new();
        self.feed(package, envelope, |bytes| hash.update(bytes));
        hash.finalize().into()
    }

    fn mac(self, key: &IntegrityKey, package: &PackageKey, envelope: &[u8]) -> Hmac<Sha256> {
        let mut mac = key.mac.clone();
        self.feed(package, envelope, |bytes| mac.update(bytes));
        mac
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(_) => f.write_str("its state"),
            Self::Row(table, _, sequence) => write!(f, "a row of {table} from commit {sequence}"),
        }
    }
}

/// The keys of one engine.
#[derive(Clone, Default)]
pub(crate) struct Keyring {
    current: Option<IntegrityKey>,
    retired: Vec<IntegrityKey>,
}

impl Keyring {
    pub(crate) fn set_current(&mut self, key: IntegrityKey) {
        self.current = Some(key);
    }

    pub(crate) fn add_retired(&mut self, key: IntegrityKey) {
        self.retired.push(key);
    }

    pub(crate) fn wrap(&self, package: &PackageKey, place: Place<'_>, body: &[u8]) -> Vec<u8> {
        let id = self.current.as_ref().map_or("", |key| &key.id).as_bytes();
        let mut envelope = Vec::with_capacity(2 + id.len() + body.len() + TAG_BYTES);
        envelope.extend([FORMAT, id.len() as u8]);
        envelope.extend(id);
        envelope.extend(body);
        let tag = match &self.current {
            Some(key) => place
                .mac(key, package, &envelope)
                .finalize()
                .into_bytes()
                .into(),
            None => place.hash(package, &envelope),
        };
        envelope.extend(tag);
        envelope
    }

    /// The body, if the tag is right.
    pub(crate) fn unwrap<'b>(
        &self,
        package: &PackageKey,
        place: Place<'_>,
        stored: &'b [u8],
    ) -> Result<&'b [u8]> {
        let damaged = |how: &str| Error::Corrupt {
            package: package.package,
            what: format!("{place} {how}"),
        };
        let parts = stored
            .split_last_chunk::<TAG_BYTES>()
            .and_then(|(envelope, tag)| {
                let ([format, id_length], rest) = envelope.split_first_chunk()?;
                let (id, body) = rest.split_at_checked(usize::from(*id_length))?;
                Some((envelope, *format, id, body, tag))
            });
        let (envelope, format, id, body, tag) = parts.ok_or_else(|| damaged("is cut short"))?;
        let mut keys = self.current.iter().chain(&self.retired);
        let is_right = match keys.find(|key| key.id.as_bytes() == id) {
            Some(key) => place.mac(key, package, envelope).verify_slice(tag).is_ok(),
            None if id.is_empty() => {
                self.current.is_none() && place.hash(package, envelope) == *tag
            }
            None => {
                let id = String::from_utf8_lossy(id);
                return Err(Error::IntegrityKeyMissing(id.into_owned()));
            }
        };
        if !is_right {
            return Err(damaged("fails its integrity check"));
        }
        if format != FORMAT {
            let message = format!(
                "package {} has format {format}, and this release reads format {FORMAT}; upgrade",
                package.package
            );
            return Err(StoreError::new(StoreErrorKind::NewerFormat, message).into());
        }
        Ok(body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{PackageId, ProjectId};

    #[test]
    fn a_sound_envelope_of_a_newer_format_says_so() {
        let package = PackageKey {
            project: ProjectId::new("game").unwrap(),
            package: PackageId::from_bytes([7; 16]),
        };
        let table = Table::new("log");
        let place = Place::Row(&table, b"key", Sequence::new(1));
        let mut stored = vec![FORMAT + 1, 0, 42];
        stored.extend(place.hash(&package, &stored));
        let error = Keyring::default()
            .unwrap(&package, place, &stored)
            .unwrap_err();
        assert_eq!(error.code(), "newer_format");
    }
}
