//! Text that looks like a key or token. Only shapes count, so talk of passwords passes.

use std::sync::LazyLock;

use regex_lite::Regex;
use uaix_core::{Problem, ProblemKind};

/// Each kind, a fragment that all of it has, which is quick to look for, and its shape.
const KINDS: [(&str, &str, &str); 14] = [
    (
        "a private key",
        "PRIVATE KEY",
        r"-----BEGIN [A-Z ]*PRIVATE KEY",
    ),
    ("a UAIX token", "uaix_", r"uaix_[tm]1_[0-9a-fA-F]{64}"),
    ("an AWS access key", "IA", r"\b(AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("a GitHub token", "gh", r"\bgh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"github_pat_\w{30,}"),
    ("a GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    (
        "a Slack token",
        "xox",
        r"\bxox[abeprs]-[0-9][A-Za-z0-9-]{9,}",
    ),
    ("a Google API key", "AIza", r"\bAIza[\w-]{35}"),
    ("a Hugging Face token", "hf_", r"\bhf_[A-Za-z0-9]{30,}"),
    ("an API key", "sk-", r"\bsk-[\w-]*[A-Za-z0-9]{20,}"),
    ("an API key", "k_", r"\b[sr]k_(live|test)_[A-Za-z0-9]{16,}"),
    (
        "a JSON Web Token",
        "eyJ",
        r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    ),
    ("a bearer token", "earer ", r"\b[Bb]earer [\w.~+/-]{24,}"),
    ("a URL with a password", "://", r"://[^\s/:@]+:[^\s/@]{3,}@"),
];

/// Refuses text that holds what looks like a key or token. The problem never repeats it.
pub fn check(text: &str) -> Result<(), Problem> {
    match kind_in(text) {
        None => Ok(()),
        Some(kind) => Err(Problem::new(
            ProblemKind::Secret,
            format!("the text holds what looks like {kind}"),
            "take it out, since a memory can end up in a prompt",
        )),
    }
}

/// The kind of secret that `text` seems to hold, such as "a private key".
pub(crate) fn kind_in(text: &str) -> Option<&'static str> {
    static SHAPES: LazyLock<[Regex; KINDS.len()]> =
        LazyLock::new(|| KINDS.map(|(.., shape)| Regex::new(shape).expect("the shapes are valid")));
    let mut kinds = KINDS.iter().zip(&*SHAPES);
    let ((kind, ..), _) =
        kinds.find(|((_, fragment, _), shape)| text.contains(fragment) && shape.is_match(text))?;
    Some(kind)
}

/// Whether a field or parameter of this name, in any spelling, is meant for a credential.
#[cfg(any(feature = "envelopes", feature = "routes"))]
pub(crate) fn is_credential_name(name: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        "accesstoken",
        "admintoken",
        "apikey",
        "apitoken",
        "authtoken",
        "bearertoken",
        "clientsecret",
        "passphrase",
        "passwd",
        "password",
        "privatekey",
        "refreshtoken",
        "secretkey",
        "sessiontoken",
        "writetoken",
    ];
    let name = name.replace(['_', '-', '.', ' '], "").to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
