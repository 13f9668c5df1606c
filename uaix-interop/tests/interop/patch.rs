//! Changing one value of a document, as a faulty sender would.

use serde_json::Value;
use uaix_core::Json;

pub(crate) fn value(json: &Json) -> Value {
    serde_json::to_value(json).unwrap()
}

pub(crate) fn json(value: &Value) -> Json {
    Json::parse(&value.to_string()).unwrap()
}

/// Sets a member, or removes it if `new` is null.
pub(crate) fn set(document: &mut Value, pointer: &str, new: Value) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let members = document
        .pointer_mut(parent)
        .and_then(Value::as_object_mut)
        .expect(pointer);
    match new {
        Value::Null => members.remove(key),
        new => members.insert(key.to_owned(), new),
    };
}

/// The pointer of every value below `document`.
pub(crate) fn pointers(document: &Value) -> Vec<String> {
    let children: Vec<_> = match document {
        Value::Object(members) => members.iter().map(|(key, v)| (key.clone(), v)).collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(i, v)| (i.to_string(), v))
            .collect(),
        _ => Vec::new(),
    };
    let below = |(token, child): (String, &Value)| {
        let all = pointers(child).into_iter().chain([String::new()]);
        all.map(move |rest| format!("/{token}{rest}"))
    };
    children.into_iter().flat_map(below).collect()
}
