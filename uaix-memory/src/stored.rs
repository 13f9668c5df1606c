//! How a memory becomes an entry of a package's log: a byte that gives the format, and then JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uaix_core::memory::{Destination, MemoryEntry, NewEntry};
use uaix_core::{Error, LogName, PackageId, Problem, ProblemKind, Result, limits};
use uaix_interop::secrets;

use crate::item::Labels;
use crate::{Evidence, Item};

/// The log of notes and trajectories.
pub(crate) const LONG_TERM: &str = "long-term";
pub(crate) const EVIDENCE: &str = "evidence";
const FORMAT: u8 = 1;

fn refuse_blank(text: &str, what: &str) -> Result<(), Problem> {
    match text.trim().is_empty() {
        true => Err(Problem::new(
            ProblemKind::Field,
            format!("{what} is empty"),
            "fill it in",
        )),
        false => Ok(()),
    }
}

/// The entry for `item`, if it is fit to be remembered.
pub(crate) fn item(item: &Item) -> Result<NewEntry, Problem> {
    match item {
        Item::Note(note) => {
            refuse_blank(&note.text, "the text")?;
            let mut texts = note.speaker.iter().chain(&note.thread).chain([&note.text]);
            texts.try_for_each(|text| secrets::check(text))?;
        }
        Item::Trajectory(trajectory) => {
            refuse_blank(&trajectory.goal, "the goal")?;
            refuse_blank(
                trajectory.steps.first().map_or("", |_| "steps"),
                "the list of steps",
            )?;
            let texts = trajectory
                .steps
                .iter()
                .flat_map(|step| [&step.observation, &step.action]);
            texts
                .chain([&trajectory.goal])
                .try_for_each(|text| secrets::check(text))?;
        }
    }
    entry(item, item.labels())
}

/// The entries for `items`. The problem names the first that is unfit.
pub(crate) fn items(
    items: impl IntoIterator<Item = impl Into<Item>>,
) -> Result<Vec<NewEntry>, Problem> {
    let entries = items.into_iter().zip(1..).map(|(one, number)| {
        item(&one.into()).map_err(|problem| problem.in_file(format_args!("memory {number}")))
    });
    entries.collect()
}

pub(crate) fn evidence(evidence: &Evidence) -> Result<NewEntry, Problem> {
    refuse_blank(&evidence.text, "the text")?;
    secrets::check(&evidence.text)?;
    entry(evidence, &evidence.labels)
}

fn entry(value: &impl Serialize, labels: &Labels) -> Result<NewEntry, Problem> {
    labels
        .reference
        .iter()
        .try_for_each(|text| secrets::check(text))?;
    labels
        .context
        .iter()
        .try_for_each(|context| secrets::check(context.as_str()))?;
    let entry = encoded(value)?.sensitivity(labels.sensitivity);
    Ok(labels.about.iter().fold(entry, NewEntry::about))
}

/// A public entry for `value`, unless any text in it looks like a secret.
pub(crate) fn checked(value: &impl Serialize) -> Result<NewEntry, Problem> {
    fn check(value: &Value) -> Result<(), Problem> {
        match value {
            Value::String(text) => secrets::check(text),
            Value::Array(items) => items.iter().try_for_each(check),
            Value::Object(members) => members.values().try_for_each(check),
            _ => Ok(()),
        }
    }
    check(&serde_json::to_value(value).expect("a memory serializes"))?;
    encoded(value)
}

fn encoded(value: &impl Serialize) -> Result<NewEntry, Problem> {
    let mut bytes = vec![FORMAT];
    serde_json::to_writer(&mut bytes, value).expect("a memory serializes");
    if bytes.len() > limits::ROW_BYTES {
        let cause = format!(
            "over the limit of {} bytes (1 MiB) a memory",
            limits::ROW_BYTES
        );
        return Err(Problem::new(ProblemKind::Limit, cause, "split it"));
    }
    Ok(NewEntry::new(bytes))
}

/// One of this crate's logs, as the place for a submission.
pub(crate) fn destination(log: &str) -> Destination {
    Destination::Log(LogName::new(log).expect("this crate's logs have valid names"))
}

/// `None` unless the entry is a `T` in this release's format.
pub(crate) fn parse<T: DeserializeOwned>(entry: &MemoryEntry) -> Option<T> {
    serde_json::from_slice(entry.content.strip_prefix(&[FORMAT])?).ok()
}

pub(crate) fn read<T: DeserializeOwned>(package: PackageId, entry: &MemoryEntry) -> Result<T> {
    let id = entry.id;
    match entry.content.split_first() {
        _ if let Some(value) = parse(entry) => Ok(value),
        Some((format, [b'{', ..])) if *format > FORMAT => {
            let cause = format!("memory {id} has format {format}, and this release reads {FORMAT}");
            Err(Problem::new(ProblemKind::NewerFormat, cause, "upgrade").into())
        }
        _ => Err(Error::Corrupt {
            package,
            what: format!("memory {id} does not parse"),
        }),
    }
}
