//! A model with no weights, for which anagrams mean the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use uaix_core::{Digest, Result};
use uaix_memory::{Embedder, Model};

/// One for each byte of a digest.
pub(super) const DIMENSIONS: usize = 32;

pub(super) struct Toy {
    name: &'static str,
    embedded: AtomicUsize,
}

impl Toy {
    /// Two names give unrelated vectors of one length, so mixing them fails silently.
    pub(super) fn named(name: &'static str) -> Arc<Self> {
        let embedded = AtomicUsize::new(0);
        Arc::new(Self { name, embedded })
    }

    /// How many notes it has embedded.
    pub(super) fn embedded(&self) -> usize {
        self.embedded.load(Ordering::Relaxed)
    }

    fn vector(&self, text: &str) -> Vec<f32> {
        let mut sum = vec![0.0; DIMENSIONS];
        for word in text.split_whitespace() {
            let mut letters: Vec<_> = word.chars().collect();
            letters.sort_unstable();
            let digest = Digest::of(format!("{} {letters:?}", self.name));
            for (x, byte) in sum.iter_mut().zip(digest.as_bytes()) {
                *x += f32::from(*byte) - 127.5;
            }
        }
        sum
    }
}

impl Embedder for Toy {
    fn model(&self) -> Model {
        Model::new(self.name, DIMENSIONS)
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.embedded.fetch_add(texts.len(), Ordering::Relaxed);
        Ok(texts.iter().map(|text| self.vector(text)).collect())
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self.vector(text))
    }
}
