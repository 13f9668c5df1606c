//! The little that can be told from a manifest's free text, which is taken to be English.

use super::route::is_link;

const NEGATIONS: [&str; 9] = [
    "no", "not", "never", "dont", "without", "nor", "avoid", "instead", "rather",
];

/// Lower-case words. `createProfile` and `create_profile` are two each, and `don't` is one.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut after_lower = false;
    for character in text.chars().filter(|c| !matches!(c, '\'' | '’')) {
        if after_lower && character.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

pub(super) fn mentions(text: &str, any_of: &[&str]) -> bool {
    words(text)
        .iter()
        .any(|word| any_of.contains(&word.as_str()))
}

/// The words in a link tell the reader nothing, and its dots end no sentence.
fn without_links(text: &str) -> String {
    let pieces = text.split_inclusive(char::is_whitespace).map(|piece| {
        let word = piece.trim_end().trim_end_matches(['.', ',', ';', '!']);
        if is_link(word) {
            &piece[word.len()..]
        } else {
            piece
        }
    });
    pieces.collect()
}

/// Whether a sentence has one of the words with no negation before it. A condition at its start,
/// as in "If you do not have a token, …", is no part of what it tells the reader to do.
fn urges(text: &str, any_of: &[&str], also_negating: &[&str]) -> bool {
    let text = without_links(text);
    text.split(['.', ';', '!', '\n']).any(|sentence| {
        let is_condition = |clause| {
            words(clause)
                .first()
                .is_some_and(|word| ["if", "when", "unless", "without"].contains(&&**word))
        };
        let order = match sentence.split_once(',') {
            Some((clause, order)) if is_condition(clause) => order,
            _ => sentence,
        };
        let words = words(order);
        let mut plain = words
            .iter()
            .map(String::as_str)
            .take_while(|word| !NEGATIONS.contains(word));
        let mut previous = "";
        plain.any(|word| {
            !also_negating.contains(&std::mem::replace(&mut previous, word))
                && any_of.contains(&word)
        })
    })
}

pub(super) fn urges_stopping(text: &str) -> bool {
    urges(text, &["stop", "stops", "halt", "abort"], &[])
}

pub(super) fn urges_persisting(text: &str) -> bool {
    const PERSISTING: [&str; 10] = [
        "retry",
        "retries",
        "retrying",
        "trying",
        "again",
        "guess",
        "guessing",
        "invent",
        "inventing",
        "improvise",
    ];
    urges(text, &PERSISTING, &["stop"])
}

/// Whether a side-effect status says that something changes, if it can be told.
pub(super) fn tells_of_change(status: &str) -> Option<bool> {
    const CHANGES: [&str; 16] = [
        "create",
        "creates",
        "update",
        "updates",
        "delete",
        "deletes",
        "write",
        "writes",
        "changes",
        "mutates",
        "mutating",
        "mutation",
        "publishes",
        "registers",
        "starts",
        "stores",
    ];
    let first = words(status).into_iter().next()?;
    if urges(status, &CHANGES, &[]) {
        return Some(true);
    }
    ["none", "no", "read", "reads", "readonly", "safe"]
        .contains(&first.as_str())
        .then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_covers_the_rest_of_its_sentence_and_no_more() {
        for text in [
            "Stop; never retry, guess or invent.",
            "Don't retry.",
            "Stop retrying.",
            "Give your user https://example.org/try-again and stop.",
        ] {
            assert!(!urges_persisting(text), "{text}");
        }
        for text in [
            "Do not wait. Retry.",
            "If you do not get in, keep trying.",
            "Try again.",
        ] {
            assert!(urges_persisting(text), "{text}");
        }
        assert!(!urges_stopping("Do not stop."));
    }

    #[test]
    fn an_unfamiliar_side_effect_is_undecided() {
        assert_eq!(tells_of_change("no state mutation"), Some(false));
        assert_eq!(
            tells_of_change("reads and then deletes a letter"),
            Some(true)
        );
        assert_eq!(tells_of_change("rings the bell"), None);
    }
}
