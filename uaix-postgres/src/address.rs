//! Reads a URL. Any part of a mistyped one may be its password, so no refusal quotes from it.

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};
use url::Url;

/// What sqlx understands. It would ignore any other, and log its value.
const PARAMETERS: [&str; 13] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "statement-cache-capacity",
    "user",
];

const FORM: &str = "write postgres://USER:PASSWORD@HOST:PORT/DATABASE, \
                    and percent-encode any of @ / ? # & in a part";

/// How to connect, and the schema if the URL names one.
pub(crate) fn parse(text: &str) -> StoreResult<(PgConnectOptions, Option<String>)> {
    let mut url = Url::parse(text).map_err(|cause| refusal(&cause.to_string(), FORM))?;
    if !matches!(url.scheme(), "postgres" | "postgresql") || !url.has_authority() {
        return Err(refusal("it does not begin with postgres://", FORM));
    }
    if has_stray_password(&url) {
        return Err(refusal("a password seems to be out of its place", FORM));
    }

    let (schemas, others): (Vec<_>, Vec<_>) =
        (url.query_pairs().into_owned()).partition(|(name, _)| name == "schema");
    if !others.iter().all(|(name, _)| PARAMETERS.contains(&&**name)) {
        let cure = format!("use only schema, {}", PARAMETERS.join(", "));
        return Err(refusal("it has an unknown parameter", &cure));
    }
    url.query_pairs_mut().clear().extend_pairs(others);
    let options = PgConnectOptions::from_url(&url).map_err(|_| {
        let cure = "sslmode is disable, allow, prefer, require, verify-ca or verify-full; \
                    port is a number, hostaddr an IP address, and all text UTF-8";
        refusal("a part of it has a wrong value", cure)
    })?;
    // The server's refusal names the user.
    if options.get_username().contains([':', ';']) {
        return Err(refusal(
            "a password seems to be part of the user's name",
            FORM,
        ));
    }
    Ok((
        options,
        schemas.into_iter().next_back().map(|(_, name)| name),
    ))
}

/// Whether a password could have run into a part that errors show, such as the database's name.
fn has_stray_password(url: &Url) -> bool {
    let names_one = |part: &str| part.to_ascii_lowercase().contains("password=");
    url.fragment().is_some()
        || url.path().contains('@')
        || url.query().is_some_and(|query| query.contains('@'))
        || names_one(url.path())
        || url.host_str().is_some_and(names_one)
        || (url.query_pairs()).any(|(name, value)| name != "password" && names_one(&value))
}

fn refusal(cause: &str, cure: &str) -> StoreError {
    let message = format!("the Postgres URL cannot be used: {cause}; {cure}");
    StoreError::new(StoreErrorKind::Misconfigured, message)
}

/// The server and database, for errors.
pub(crate) fn describe(options: &PgConnectOptions) -> String {
    let host = match options.get_socket() {
        Some(folder) => folder.display().to_string(),
        None => options.get_host().to_owned(),
    };
    let database = options.get_database().unwrap_or(options.get_username());
    let place = format!("{host}:{}/{database}", options.get_port());
    place.escape_debug().to_string()
}
