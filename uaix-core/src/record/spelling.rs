//! Macros that give a value one spelling, shared by `Display`, `FromStr` and serde.

/// Implements serde as the type's `Display` and `FromStr`, so that nothing invalid deserializes.
///
/// With `compact`, binary formats get the inner value of a newtype instead.
macro_rules! serde_as_text {
    ($name:ty $(, compact $inner:ty)?) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $(if !serializer.is_human_readable() {
                    return <$inner as serde::Serialize>::serialize(&self.0, serializer);
                })?
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                generator.subschema_for::<String>()
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Text;
                impl serde::de::Visitor<'_> for Text {
                    type Value = $name;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str("a string")
                    }
                    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<$name, E> {
                        text.parse().map_err(E::custom)
                    }
                }
                $(if !deserializer.is_human_readable() {
                    return <$inner as serde::Deserialize>::deserialize(deserializer).map(Self);
                })?
                deserializer.deserialize_str(Text)
            }
        }
    };
}

/// Declares an enum whose variants have fixed names, which parse in any letter case.
///
/// Binary formats store a variant's position, so new variants go at the end.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident($what:literal) {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize,
        )]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        $vis enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// Every value, in order.
            $vis const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name under which it is written.
            $vis const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Problem;

            fn from_str(text: &str) -> std::result::Result<Self, $crate::Problem> {
                let found = Self::ALL.iter().find(|v| v.as_str().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| {
                    $crate::Problem::new(
                        $crate::ProblemKind::Argument,
                        format!("{text:?} is not a {}", $what),
                        format!("use one of {}", [$($text),+].join(", ")),
                    )
                })
            }
        }
    };
}

pub(crate) use {named_enum, serde_as_text};
