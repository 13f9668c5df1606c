//! What a failed request means.
//!
//! The SDK's errors are never kept or quoted whole. They can hold the endpoint's URL, and the
//! service answers a bad signature with the request's headers, session token included.

use std::error::Error;
use std::{io, iter};

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::types::CancellationReason;
use uaix_core::store::StoreErrorKind;

#[derive(Debug)]
pub(crate) enum Fault {
    /// No reply came, or a server error did. The request may have been applied.
    Unanswered(String),
    /// An earlier attempt at the same transaction is still running.
    InProgress,
    Throttled,
    /// Another transaction was at one of the items.
    Contended,
    /// Another writer is staging a commit to the package.
    Reserved,
    ConditionFailed,
    NoTable,
    TableExists,
    /// The table is still being created.
    NotReady,
    /// The table's keys are not the store's.
    ForeignTable,
    Denied(String),
    /// Anything else that certainly applied nothing, and that sending again would not cure.
    Rejected(String),
}

impl Fault {
    pub(crate) fn of<E: Into<aws_sdk_dynamodb::Error>>(error: SdkError<E>) -> Self {
        match error {
            SdkError::ServiceError(reply) => {
                let status = reply.raw().status().as_u16();
                Self::of_reply(status, &reply.into_err().into())
            }
            SdkError::DispatchFailure(failure) => match failure.as_connector_error() {
                Some(cause) => Self::of_transport(cause),
                None => Self::Unanswered("the request could not be sent".into()),
            },
            SdkError::ConstructionFailure(_) => {
                Self::Rejected("the client cannot build a request; check its configuration".into())
            }
            SdkError::TimeoutError(_) => Self::Unanswered("the request timed out".into()),
            _ => Self::Unanswered("the reply could not be read".into()),
        }
    }

    fn of_reply(status: u16, error: &aws_sdk_dynamodb::Error) -> Self {
        if let aws_sdk_dynamodb::Error::TransactionCanceledException(cancelled) = error {
            return Self::of_cancellation(cancelled.cancellation_reasons());
        }
        let message = error.message().unwrap_or_default();
        match error.code().unwrap_or_default() {
            "ProvisionedThroughputExceededException"
            | "ThrottlingException"
            | "RequestLimitExceeded"
            | "LimitExceededException" => Self::Throttled,
            "TransactionConflictException" | "ReplicatedWriteConflictException" => Self::Contended,
            "TransactionInProgressException" => Self::InProgress,
            "ResourceNotFoundException" => Self::NoTable,
            "ResourceInUseException" => Self::TableExists,
            "ValidationException" if message.contains("does not match the schema") => {
                Self::ForeignTable
            }
            "ValidationException" => Self::Rejected(format!("a request was refused: {message:?}")),
            code @ ("AccessDeniedException"
            | "UnrecognizedClientException"
            | "InvalidSignatureException"
            | "IncompleteSignatureException"
            | "MissingAuthenticationTokenException"
            | "ExpiredTokenException") => Self::Denied(code.into()),
            _ if matches!(status, 401 | 403) => Self::Denied(format!("HTTP status {status}")),
            _ if status == 429 => Self::Throttled,
            code if (400..500).contains(&status) && status != 408 => Self::Rejected(format!(
                "a request was refused with HTTP status {status} and code {code:?}; check the endpoint"
            )),
            _ => Self::Unanswered(format!("the reply, of HTTP status {status}, is no answer")),
        }
    }

    fn of_cancellation(reasons: &[CancellationReason]) -> Self {
        let with = |codes: &[&str]| {
            let mut reasons = reasons.iter();
            reasons.find(|reason| reason.code().is_some_and(|code| codes.contains(&code)))
        };
        if with(&["ConditionalCheckFailed"]).is_some() {
            Self::ConditionFailed
        } else if let Some(reason) = with(&["ValidationError", "ItemCollectionSizeLimitExceeded"]) {
            let message = reason.message().unwrap_or_default();
            Self::Rejected(format!("a transaction was refused: {message:?}"))
        } else if with(&["ThrottlingError", "ProvisionedThroughputExceeded"]).is_some() {
            Self::Throttled
        } else {
            Self::Contended
        }
    }

    fn of_transport(error: &(dyn Error + 'static)) -> Self {
        let mut causes = iter::successors(Some(error), |&error| error.source());
        if causes.clone().any(|cause| cause.is::<CredentialsError>()) {
            return Self::Denied("no credentials could be loaded".into());
        }
        // The SDK gives this fault no type of its own.
        if causes
            .clone()
            .any(|cause| cause.to_string().starts_with("No HTTP client"))
        {
            return Self::Rejected(
                "the SDK client has no HTTP client; set one, or use `DynamoStore::from_env`".into(),
            );
        }
        Self::Unanswered(
            match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
                Some(cause) => cause.to_string(),
                None => "the request could not be sent, or its reply did not come".into(),
            },
        )
    }

    pub(crate) fn may_have_applied(&self) -> bool {
        matches!(self, Self::Unanswered(_) | Self::InProgress)
    }

    /// The kind of error that it is in the end, with its cause and cure.
    pub(crate) fn describe(self) -> (StoreErrorKind, String) {
        use StoreErrorKind::{Corrupt, Denied, Misconfigured, NoStore, Unavailable};
        let (kind, what) = match self {
            Self::Unanswered(cause) => {
                let cure = "check the network, the region and the endpoint";
                return (Unavailable, format!("{cause}; {cure}"));
            }
            Self::Denied(cause) => {
                let cure = "check the credentials and their policy";
                return (Denied, format!("access was denied ({cause}); {cure}"));
            }
            Self::Rejected(what) => return (Misconfigured, what),
            Self::Throttled => (
                Unavailable,
                "requests stay throttled; try again, or raise the table's capacity",
            ),
            Self::Contended | Self::InProgress | Self::ConditionFailed => {
                (Unavailable, "other transactions stay in the way; try again")
            }
            Self::Reserved => (
                Unavailable,
                "another writer's large commit has reserved the package; try again, or raise `busy_timeout`",
            ),
            Self::NotReady | Self::TableExists => (Unavailable, "it is not active yet; try again"),
            Self::NoTable => (
                NoStore,
                "it does not exist; check the name and the region, or create it with `DynamoStore::create_table` or `uaix import`",
            ),
            Self::ForeignTable => (
                Corrupt,
                "it is no UAIX store, since its keys are not the strings `pk` and `sk`; name another table",
            ),
        };
        (kind, what.into())
    }
}
