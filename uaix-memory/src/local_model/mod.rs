//! [`LocalModel`]: a sentence-embedding model that runs on this machine's processor.

mod bert;
mod hub;

use std::io::ErrorKind;
use std::path::Path;
use std::{fmt, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::{Tokenizer, TruncationParams};
use uaix_core::{Digest, Error, Problem, ProblemKind, Result};

use self::bert::{Bert, Pooling};
pub use self::hub::{Download, Hub};
use crate::{Embedder, Model};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// What sentence-transformers adds. A model may lack these.
const POOLING: &str = "1_Pooling/config.json";
const SENTENCES: &str = "sentence_bert_config.json";

/// The tokens of one pass through the model, padding included.
const BATCH_TOKENS: usize = 1024;
/// No model reads further, so the rest of a long text is not even tokenised.
const TEXT_BYTES: usize = 16 << 10;

/// An [`Embedder`] that runs a BERT model, such as `sentence-transformers/all-MiniLM-L6-v2`.
///
/// Its identity is the hash of its files. It reads a text as far as the model's limit on tokens.
///
/// ```no_run
/// use std::sync::Arc;
/// use uaix_memory::{Indexer, LocalModel};
///
/// let model = LocalModel::open("sentence-transformers/all-MiniLM-L6-v2")?;
/// let indexer = Indexer::default().embedder(Arc::new(model));
/// # Ok::<(), uaix_core::Error>(())
/// ```
pub struct LocalModel {
    model: Model,
    tokenizer: Tokenizer,
    bert: Bert,
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Modes {
    pooling_mode_cls_token: bool,
    pooling_mode_max_tokens: bool,
}

#[derive(Default, Deserialize)]
struct Sentences {
    max_seq_length: Option<usize>,
}

impl LocalModel {
    /// The model in this folder, or else of this name on [the hub](Hub::from_env).
    pub fn open(name_or_folder: impl AsRef<Path>) -> Result<Self> {
        Self::from_folder(Hub::from_env().locate(name_or_folder, |_| {})?)
    }

    /// The model in `folder`, which has `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let mut files = Files {
            folder: folder.as_ref(),
            digests: Vec::new(),
        };
        let config = files.read(CONFIG)?;
        let Architecture { model_type } = files.parse(CONFIG, &config)?;
        if model_type != "bert" {
            return Err(files.unfit(
                CONFIG,
                format_args!("its type is {model_type:?}, not \"bert\""),
            ));
        }
        let config: bert::Config = files.parse(CONFIG, &config)?;
        config.check().map_err(|cause| files.unfit(CONFIG, cause))?;
        let pooling = match files.optional(POOLING)? {
            Modes {
                pooling_mode_max_tokens: true,
                ..
            } => {
                return Err(files.unfit(POOLING, "it pools by the maximum"));
            }
            Modes {
                pooling_mode_cls_token: true,
                ..
            } => Pooling::First,
            Modes { .. } => Pooling::Mean,
        };
        let Sentences { max_seq_length } = files.optional(SENTENCES)?;
        let max_length = config
            .max_position_embeddings
            .min(max_seq_length.unwrap_or(usize::MAX));

        let tokenizer = tokenizer(without_bom(&files.read(TOKENIZER)?), max_length);
        let tokenizer = tokenizer.map_err(|cause| files.unfit(TOKENIZER, cause))?;
        let bert = Bert::load(&files.read(WEIGHTS)?, &config, pooling);
        let bert = bert.map_err(|cause| files.unfit(WEIGHTS, cause))?;
        Ok(Self {
            model: Model::new(files.digests, config.hidden_size),
            tokenizer,
            bert,
        })
    }

    fn vectors(&self, texts: &[&str]) -> tokenizers::Result<Vec<Vec<f32>>> {
        let encode = |(text, place): (&&str, usize)| {
            let text = &text[..text.floor_char_boundary(TEXT_BYTES)];
            Ok((self.tokenizer.encode_fast(text, true)?, place))
        };
        let mut encoded: Vec<_> = texts
            .iter()
            .zip(0..)
            .map(encode)
            .collect::<tokenizers::Result<_>>()?;
        // Texts of like length go together, so that little is padding.
        encoded.sort_by_key(|(tokens, _)| std::cmp::Reverse(tokens.len()));
        let (mut vectors, mut rest) = (vec![Vec::new(); texts.len()], &encoded[..]);
        while let Some((longest, _)) = rest.first() {
            let batch;
            (batch, rest) =
                rest.split_at((BATCH_TOKENS / longest.len().max(1)).clamp(1, rest.len()));
            let ids: Vec<_> = batch.iter().map(|(tokens, _)| tokens.get_ids()).collect();
            for ((_, place), vector) in batch.iter().zip(self.bert.embed(&ids)?) {
                vectors[*place] = vector;
            }
        }
        Ok(vectors)
    }
}

impl Embedder for LocalModel {
    fn model(&self) -> Model {
        self.model
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let failed = |cause| unusable(format_args!("the model failed: {cause}")).into();
        self.vectors(texts).map_err(failed)
    }
}

impl fmt::Debug for LocalModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalModel").field(&self.model).finish()
    }
}

fn tokenizer(file: &[u8], max_length: usize) -> tokenizers::Result<Tokenizer> {
    /// Fewer leave no room between the special tokens.
    const FEWEST: usize = 8;

    let mut tokenizer = Tokenizer::from_bytes(file)?;
    let truncation = TruncationParams {
        max_length: max_length.max(FEWEST),
        ..TruncationParams::default()
    };
    tokenizer
        .with_padding(None)
        .with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

fn without_bom(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

fn unusable(cause: impl fmt::Display) -> Problem {
    let help = "use a whole BERT model with safetensors weights, such as \
                sentence-transformers/all-MiniLM-L6-v2";
    Problem::new(ProblemKind::Argument, cause.to_string(), help)
}

/// A model's folder, and the hashes of what has been read from it.
struct Files<'a> {
    folder: &'a Path,
    digests: Vec<u8>,
}

impl Files<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        let bytes = fs::read(&path).map_err(|cause| Error::Io { path, cause })?;
        self.digests.extend(Digest::of(&bytes).as_bytes());
        Ok(bytes)
    }

    fn optional<T: Default + DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        match self.read(name) {
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(T::default()),
            file => self.parse(name, &file?),
        }
    }

    fn parse<T: DeserializeOwned>(&self, name: &str, file: &[u8]) -> Result<T> {
        serde_json::from_slice(without_bom(file)).map_err(|cause| self.unfit(name, cause))
    }

    fn unfit(&self, name: &str, cause: impl fmt::Display) -> Error {
        unusable(cause)
            .in_file(self.folder.join(name).display())
            .into()
    }
}
