//! Macros that declare a JSON object or a set of words once: the type, its builder, its reader, its
//! writer and its schema.

/// Declares a struct that is a JSON object. Members that it does not name are passed over.
///
/// | Section | Field | In JSON | Set by |
/// |---|---|---|---|
/// | `required` | `T` | must be there | `new` |
/// | `preset` | `T` | must be there | its default, or a setter |
/// | `optional` | `Option<T>` | left out if `None` | a setter |
/// | `nullable` | `Option<T>` | written as null if `None` | a setter |
/// | `lists` | `Vec<T>` | left out if empty | a setter |
/// | `stated` | `Vec<T>` | must be there, even if empty | a setter |
macro_rules! object {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $(required { $($(#[$r_meta:meta])* $r:ident $(as $r_key:literal)?: $r_type:ty,)+ })?
            $(preset { $($(#[$p_meta:meta])* $p:ident: $p_type:ty = $default:expr,)+ })?
            $(optional { $($(#[$o_meta:meta])* $o:ident $(as $o_key:literal)?: $o_type:ty,)+ })?
            $(nullable { $($(#[$n_meta:meta])* $n:ident: $n_type:ty,)+ })?
            $(lists { $($(#[$l_meta:meta])* $l:ident: $l_type:ty,)+ })?
            $(stated { $($(#[$s_meta:meta])* $s:ident: $s_type:ty,)+ })?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        #[must_use]
        $vis struct $name {
            $($($(#[$r_meta])* $(#[serde(rename = $r_key)])? pub $r: $r_type,)+)?
            $($($(#[$p_meta])* pub $p: $p_type,)+)?
            $($(
                $(#[$o_meta])* $(#[serde(rename = $o_key)])?
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub $o: Option<$o_type>,
            )+)?
            $($($(#[$n_meta])* pub $n: Option<$n_type>,)+)?
            $($(
                $(#[$l_meta])* #[serde(default, skip_serializing_if = "Vec::is_empty")]
                pub $l: Vec<$l_type>,
            )+)?
            $($($(#[$s_meta])* pub $s: Vec<$s_type>,)+)?
        }

        #[allow(clippy::new_without_default, reason = "most objects take arguments")]
        impl $name {
            /// One with these members, and no more than it must have.
            $vis fn new($($($r: impl Into<$r_type>),+)?) -> Self {
                Self {
                    $($($r: $r.into(),)+)?
                    $($($p: $default,)+)?
                    $($($o: None,)+)?
                    $($($n: None,)+)?
                    $($($l: Vec::new(),)+)?
                    $($($s: Vec::new(),)+)?
                }
            }

            $($($crate::shape::object!(@set $vis $p(value: impl Into<$p_type>) value.into());)+)?
            $($($crate::shape::object!(@some $vis $o: $o_type);)+)?
            $($($crate::shape::object!(@some $vis $n: $n_type);)+)?
            $($($crate::shape::object!(@list $vis $l: $l_type);)+)?
            $($($crate::shape::object!(@list $vis $s: $s_type);)+)?
        }

        impl $crate::shape::Shape for $name {
            fn read(
                json: &uaix_core::Json,
                at: &str,
                faults: &mut Vec<$crate::shape::Fault>,
            ) -> Option<Self> {
                use $crate::shape;
                shape::expect(json.as_object(), "an object", at, faults)?;
                $($(let $r = shape::required(json, [$($r_key,)? stringify!($r)][0], at, faults);)+)?
                $($(let $p = shape::required(json, stringify!($p), at, faults);)+)?
                $($(let $o = shape::optional(json, [$($o_key,)? stringify!($o)][0], at, faults);)+)?
                $($(let $n = shape::optional(json, stringify!($n), at, faults);)+)?
                $($(let $l = shape::optional(json, stringify!($l), at, faults);)+)?
                $($(let $s = shape::required(json, stringify!($s), at, faults);)+)?
                Some(Self {
                    $($($r: $r?,)+)?
                    $($($p: $p?,)+)?
                    $($($o: $o?,)+)?
                    $($($n: $n?,)+)?
                    $($($l: $l?.unwrap_or_default(),)+)?
                    $($($s: $s?,)+)?
                })
            }
        }
    };
    (@some $vis:vis $field:ident: $type:ty) => {
        $crate::shape::object!(@set $vis $field(value: impl Into<$type>) Some(value.into()));
    };
    (@list $vis:vis $field:ident: $type:ty) => {
        $crate::shape::object!(
            @set $vis $field(items: impl IntoIterator<Item: Into<$type>>)
            items.into_iter().map(Into::into).collect()
        );
    };
    (@set $vis:vis $field:ident($argument:ident: $type:ty) $value:expr) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        $vis fn $field(mut self, $argument: $type) -> Self {
            self.$field = $value;
            self
        }
    };
}

/// Declares an enum that is one of some JSON strings.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// Every value, in order.
            $vis const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// How it is written.
            $vis const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// The value that is written as `text`.
            $vis fn named(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::shape::Shape for $name {
            fn read(
                json: &uaix_core::Json,
                at: &str,
                faults: &mut Vec<$crate::shape::Fault>,
            ) -> Option<Self> {
                let what = format!("one of {:?}", [$($text),+]);
                $crate::shape::expect(json.as_str().and_then(Self::named), &what, at, faults)
            }
        }
    };
}

pub(crate) use {choice, object};
