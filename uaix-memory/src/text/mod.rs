//! Turns text into the terms that are indexed, the same way for memories and queries.

mod english;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) use english::{asks_when, is_stop_word, tells_when};

/// A longer word counts by its beginning, so that every index can hold it.
const WORD_BYTES: usize = 100;

/// The words of `text`, in lower case and without accents.
///
/// A script that has no spaces, or that joins particles to its words, gives each character and each
/// pair of them instead. So any word of it is found without a dictionary.
pub(crate) fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut previous) = (Vec::new(), String::new(), None);
    for character in fold(text).chars().chain([' ']) {
        let is_letter = character.is_alphanumeric() || is_combining_mark(character);
        if is_letter && !is_unspaced(character) {
            word.extend((word.len() < WORD_BYTES).then_some(character));
        } else if !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        let current = Some(character).filter(|_| is_letter && is_unspaced(character));
        words.extend(
            previous
                .zip(current)
                .map(|(first, second)| String::from_iter([first, second])),
        );
        words.extend(current.map(String::from));
        previous = current;
    }
    words
}

/// The term for one of [`words`]: its stem, if it is English or Russian.
pub(crate) fn term(word: &str) -> String {
    let algorithm = match word.chars().next() {
        Some('a'..='z') => Algorithm::English,
        Some('а'..='я') => Algorithm::Russian,
        _ => return word.to_owned(),
    };
    Stemmer::create(algorithm).stem(word).into_owned()
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let (mut folded, mut base) = (String::new(), ' ');
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            // Й is a letter of its own, and Russian endings depend on it.
            '\u{306}' if base == 'и' => folded.push(character),
            // The accents of Latin, Greek and Cyrillic, and the vowel marks of Hebrew and Arabic,
            // which are seldom typed. Other scripts' marks are part of the word.
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{6ed}' if is_combining_mark(character) => {}
            // A soft hyphen or an Arabic stretch changes only how a word is laid out.
            '\u{ad}' | '\u{640}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(character),
        }
        base = character;
    }
    folded.nfc().collect()
}

fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{e00}'..='\u{eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Burmese
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{30ff}' // Kana
        | '\u{3400}'..='\u{9fff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{20000}'..='\u{3ffff}' // Rare Han
    )
}
