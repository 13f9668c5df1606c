//! How values become bytes.
//!
//! Numbers, text, options and lists have postcard's wire format. A struct is its fields, in the
//! order of its [`structs!`] entry. In format 2 it then has the number of its *added* fields that
//! are set, and each of those behind its tag. So a field can be added without a new format: where
//! it is absent it has its default, and a release that meets a tag that it does not know refuses
//! the value rather than drop a part of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::record::Digest;

/// A version of all that the engine stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    /// It is only read. It is the default because nothing in it says that it is this format.
    #[default]
    One = 1,
    Two = 2,
}

impl Format {
    /// The one that is written.
    pub(crate) const CURRENT: Self = Self::Two;

    pub(crate) fn from_number(number: u8) -> Decoded<Self> {
        match number {
            0 => Err(Unreadable::Damaged),
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            _ => Err(Unreadable::Newer),
        }
    }
}

/// Why bytes are no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Damaged,
    /// They have a format, field or variant that this release does not know.
    Newer,
}

pub(crate) type Decoded<T> = Result<T, Unreadable>;

pub(crate) trait Encode {
    fn encode(&self, to: &mut Encoder);
}

pub(crate) trait Decode: Sized {
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self>;
}

/// The bytes to store, in the current format.
pub(crate) fn encode(value: &(impl Encode + ?Sized)) -> Vec<u8> {
    Encoder::run(Format::CURRENT, value)
}

/// A hash that is the same in every release, for as long as no added field is set.
pub(crate) fn fingerprint(value: &impl Encode) -> Digest {
    Digest::of(Encoder::run(Format::One, value))
}

/// The value that is all of `bytes`.
pub(crate) fn decode<T: Decode>(format: Format, bytes: &[u8]) -> Decoded<T> {
    match decode_prefix(format, bytes)? {
        (value, []) => Ok(value),
        _ => Err(Unreadable::Damaged),
    }
}

/// The value that `bytes` begin with, and the rest of them.
pub(crate) fn decode_prefix<T: Decode>(format: Format, bytes: &[u8]) -> Decoded<(T, &[u8])> {
    let mut from = Decoder {
        format,
        rest: bytes,
    };
    Ok((from.take()?, from.rest))
}

pub(crate) struct Encoder {
    format: Format,
    bytes: Vec<u8>,
}

impl Encoder {
    fn run(format: Format, value: &(impl Encode + ?Sized)) -> Vec<u8> {
        // Most of what is encoded fits, so that the buffer seldom has to grow.
        let bytes = Vec::with_capacity(1000);
        let mut to = Self { format, bytes };
        value.encode(&mut to);
        to.bytes
    }

    #[inline]
    pub(super) fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) {
        postcard::serialize_with_flavor(value, self).expect("a stored value serializes");
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self, bytes: &[u8; N]) {
        const { assert!(N < 128, "a larger length takes two bytes") };
        self.bytes.push(N as u8);
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn list(&mut self, items: impl ExactSizeIterator<Item: Encode>) {
        self.scalar(&items.len());
        items.for_each(|item| item.encode(self));
    }

    /// Ends a struct with those of its added fields that are set.
    #[inline]
    pub(super) fn added(&mut self, fields: &[Option<(u8, &dyn Encode)>]) {
        let set = fields.iter().flatten();
        let count = set.clone().count();
        if self.format != Format::One || count > 0 {
            self.bytes.push(count as u8);
        }
        for (tag, value) in set {
            self.bytes.push(*tag);
            value.encode(self);
        }
    }
}

impl postcard::ser_flavors::Flavor for &mut Encoder {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            [byte] => self.bytes.push(*byte),
            _ => self.bytes.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub(crate) struct Decoder<'b> {
    format: Format,
    rest: &'b [u8],
}

impl<'b> Decoder<'b> {
    #[inline]
    pub(super) fn take<T: Decode>(&mut self) -> Decoded<T> {
        T::decode(self)
    }

    #[inline]
    pub(super) fn scalar<T: serde::Deserialize<'b>>(&mut self) -> Decoded<T> {
        let value;
        (value, self.rest) = postcard::take_from_bytes(self.rest).or(Err(Unreadable::Damaged))?;
        Ok(value)
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let after = self.rest.strip_prefix(&[N as u8]);
        let bytes;
        (bytes, self.rest) =
            (after.and_then(<[u8]>::split_first_chunk)).ok_or(Unreadable::Damaged)?;
        Ok(*bytes)
    }

    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let length: usize = self.scalar()?;
        // A save file can claim any length.
        let mut items = Vec::with_capacity(length.min(64));
        for _ in 0..length {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The number of added fields that end a struct.
    #[inline]
    pub(super) fn added(&mut self) -> Decoded<u8> {
        match self.format {
            Format::One => Ok(0),
            Format::Two => self.scalar(),
        }
    }

    /// What a tag or variant means that this release does not know.
    pub(super) fn unknown(&self) -> Unreadable {
        match self.format {
            Format::One => Unreadable::Damaged,
            Format::Two => Unreadable::Newer,
        }
    }
}

/// Stores each type as postcard does.
macro_rules! scalars {
    ($($type:ty),+ $(,)?) => {$(
        impl Encode for $type {
            #[inline]
            fn encode(&self, to: &mut Encoder) {
                to.scalar(self);
            }
        }

        impl Decode for $type {
            #[inline]
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                from.scalar()
            }
        }
    )+};
}

/// Stores each id or hash as postcard does its bytes: a length, and then the bytes. Most of a state is
/// these, and a length that is known beforehand makes them several times as quick.
macro_rules! arrays {
    ($($type:ty),+ $(,)?) => {$(
        impl Encode for $type {
            #[inline]
            fn encode(&self, to: &mut Encoder) {
                to.array(self.as_bytes());
            }
        }

        impl Decode for $type {
            #[inline]
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                from.array().map(Self::from_bytes)
            }
        }
    )+};
}

/// Stores each struct as `Name { fields in order; tag => added field, … }`.
///
/// `field in module` leaves the field to that module's `encode` and `decode`. A struct that has a
/// field which its entry lacks does not compile.
macro_rules! structs {
    ($($name:ident { $($field:ident $(in $via:ident)?),+ $(; $($tag:literal => $added:ident),+)? })+) => {$(
        impl Encode for $name {
            fn encode(&self, to: &mut Encoder) {
                $(structs!(@encode to, &self.$field $(, $via)?);)+
                to.added(&[$($(is_set(&self.$added).then_some(($tag, &self.$added as &dyn Encode))),+)?]);
            }
        }

        impl Decode for $name {
            #[inline]
            #[allow(unused_mut, clippy::never_loop, reason = "most have no added field")]
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                let mut value = Self {
                    $($field: structs!(@decode from $(, $via)?)?,)+
                    $($($added: Default::default(),)+)?
                };
                for _ in 0..from.added()? {
                    match from.scalar::<u8>()? {
                        $($($tag => value.$added = from.take()?,)+)?
                        _ => return Err(from.unknown()),
                    }
                }
                Ok(value)
            }
        }
    )+};
    (@encode $to:ident, $value:expr) => { Encode::encode($value, $to) };
    (@encode $to:ident, $value:expr, $via:ident) => { $via::encode($value, $to) };
    (@decode $from:ident) => { $from.take() };
    (@decode $from:ident, $via:ident) => { $via::decode($from) };
}

/// Stores each enum as the number of its variant, and then that variant's fields.
macro_rules! enums {
    ($($name:ident {
        $($number:literal => $variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?),+
    })+) => {$(
        impl Encode for $name {
            fn encode(&self, to: &mut Encoder) {
                match self {$(
                    Self::$variant $(($($item),+))? $({ $($field),+ })? => {
                        to.scalar::<u32>(&$number);
                        $($($item.encode(to);)+)?
                        $($($field.encode(to);)+)?
                    }
                )+}
            }
        }

        impl Decode for $name {
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                match from.scalar::<u32>()? {
                    $($number => {
                        $($(let $item = from.take()?;)+)?
                        $($(let $field = from.take()?;)+)?
                        Ok(Self::$variant $(($($item),+))? $({ $($field),+ })?)
                    })+
                    _ => Err(from.unknown()),
                }
            }
        }
    )+};
}

pub(super) use {arrays, enums, scalars, structs};

pub(super) fn is_set<T: Default + PartialEq>(field: &T) -> bool {
    *field != T::default()
}

scalars! { (), bool, u16, u32, u64, i128, f64, usize, [u8; 6], [u8; 8], [u8; 16], String, Box<str> }

/// A caller's own value, which has whatever form its `Serialize` gives it.
pub(crate) struct Foreign<T>(pub(crate) T);

impl<T: Serialize> Encode for Foreign<T> {
    fn encode(&self, to: &mut Encoder) {
        to.scalar(&self.0);
    }
}

impl<T: DeserializeOwned> Decode for Foreign<T> {
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.scalar().map(Self)
    }
}

impl Encode for str {
    fn encode(&self, to: &mut Encoder) {
        to.scalar(self);
    }
}

impl Encode for [u8] {
    fn encode(&self, to: &mut Encoder) {
        to.scalar(&self.len());
        to.bytes.extend_from_slice(self);
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, to: &mut Encoder) {
        to.list(self.iter());
    }
}

impl Encode for Vec<u8> {
    fn encode(&self, to: &mut Encoder) {
        self[..].encode(to);
    }
}

impl Decode for Vec<u8> {
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.scalar::<&[u8]>().map(Self::from)
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, to: &mut Encoder) {
        T::encode(self, to);
    }
}

impl<T: Encode> Encode for Box<T> {
    fn encode(&self, to: &mut Encoder) {
        T::encode(self, to);
    }
}

impl<T: Decode> Decode for Box<T> {
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.take().map(Self::new)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, to: &mut Encoder) {
        to.scalar(&self.is_some());
        self.iter().for_each(|value| value.encode(to));
    }
}

impl<T: Decode> Decode for Option<T> {
    #[inline]
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.scalar::<bool>()?.then(|| from.take()).transpose()
    }
}

impl<T: Encode> Encode for [T; 2] {
    fn encode(&self, to: &mut Encoder) {
        self.iter().for_each(|item| item.encode(to));
    }
}

impl<T: Decode> Decode for [T; 2] {
    fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.take::<(T, T)>().map(Self::from)
    }
}

macro_rules! collections {
    ($($name:ident<$($item:ident),+> of $element:ty $(where $key:ident: Ord)?;)+) => {$(
        impl<$($item: Encode),+> Encode for $name<$($item),+> {
            fn encode(&self, to: &mut Encoder) {
                to.list(self.iter());
            }
        }

        impl<$($item: Decode),+> Decode for $name<$($item),+> $(where $key: Ord)? {
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                Ok(from.list(Decoder::take::<$element>)?.into_iter().collect())
            }
        }
    )+};
}

collections! {
    Vec<T> of T;
    BTreeSet<T> of T where T: Ord;
    BTreeMap<K, V> of (K, V) where K: Ord;
}

macro_rules! tuples {
    ($(($($index:tt $item:ident),+))+) => {$(
        impl<$($item: Encode),+> Encode for ($($item,)+) {
            fn encode(&self, to: &mut Encoder) {
                $(self.$index.encode(to);)+
            }
        }

        impl<$($item: Decode),+> Decode for ($($item,)+) {
            fn decode(from: &mut Decoder<'_>) -> Decoded<Self> {
                Ok(($(from.take::<$item>()?,)+))
            }
        }
    )+};
}

tuples! { (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E) }

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq)]
    struct Before {
        name: String,
    }

    #[derive(Debug, PartialEq)]
    struct After {
        label: Option<String>,
        name: String,
    }

    structs! {
        Before { name }
        After { name; 1 => label }
    }

    fn before() -> Before {
        Before {
            name: "quick".into(),
        }
    }

    fn after(label: Option<&str>) -> After {
        After {
            label: label.map(String::from),
            name: "quick".into(),
        }
    }

    #[test]
    fn an_added_field_has_its_default_in_what_was_stored_without_it() {
        for format in [Format::One, Format::Two] {
            let stored = Encoder::run(format, &(before(), 7u64));
            assert_eq!(decode(format, &stored), Ok((after(None), 7u64)));
        }
    }

    #[test]
    fn an_added_field_changes_no_byte_and_no_fingerprint_until_it_is_set() {
        assert_eq!(encode(&after(None)), encode(&before()));
        assert_eq!(fingerprint(&after(None)), fingerprint(&before()));
        assert_ne!(fingerprint(&after(Some("Dock"))), fingerprint(&before()));
    }

    #[test]
    fn a_release_that_lacks_a_field_refuses_a_value_that_has_it() {
        let stored = encode(&after(Some("Dock")));
        assert_eq!(decode(Format::Two, &stored), Ok(after(Some("Dock"))));
        assert_eq!(
            decode::<Before>(Format::Two, &stored),
            Err(Unreadable::Newer)
        );
    }

    #[test]
    fn a_value_that_is_cut_short_or_followed_by_more_is_damage() {
        let stored = encode(&vec![after(Some("Dock"))]);
        let shorter = (0..stored.len()).map(|length| stored[..length].to_vec());
        for bytes in shorter.chain([[&stored[..], &[0]].concat()]) {
            assert_eq!(
                decode::<Vec<After>>(Format::Two, &bytes),
                Err(Unreadable::Damaged)
            );
        }
    }
}
