//! The JSON Schema of a packet, made from the types.

use schemars::{SchemaGenerator, json_schema};

use super::Kind;
use super::packet::Parts;

/// The JSON Schema (2020-12) of a packet and of the ten bodies, as indented text.
///
/// It gives the shape alone. The hash and the other [`Rule`](super::Rule)s take the validator.
pub fn schema() -> String {
    let mut generator = SchemaGenerator::default();
    let bodies: Vec<_> = Kind::ALL
        .iter()
        .map(|kind| {
            json_schema!({
                "if": { "properties": { "profile": { "const": kind.as_str() } } },
                "then": { "properties": { "body": kind.schema(&mut generator) } },
            })
            .to_value()
        })
        .collect();
    let mut schema = generator.into_root_schema_for::<Parts>();
    schema.insert(
        "title".into(),
        "UAI-1 envelope, as UAIX for Rust reads it".into(),
    );
    schema.insert("allOf".into(), bodies.into());
    // The order must not depend on which features of serde_json are on.
    let mut schema = schema.to_value();
    schema.sort_all_objects();
    format!("{schema:#}\n")
}
