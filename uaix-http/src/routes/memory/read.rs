//! Listing and recalling memories.

use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::Response;
use serde::Deserialize;
use uaix_core::{Binding, EntryId, Error, Subject};
use uaix_memory::{Context, Cursor, Filter, Listing, Step, Time};
use utoipa::{IntoParams, ToSchema};

use super::filters::{OneOrMore, Several, Tag, filtered};
use super::rememberer::{Place, Rememberer, Talk};
use super::write::NewStep;
use crate::extract::{Caller, Input, Path, Query};
use crate::refusal::{Refusal, Result};
use crate::{Service, schemas};

/// The most hits of one query, and the most memories on one page.
const HITS: usize = 200;

/// Whether the whole history is wanted.
fn wants_history(history: Option<bool>, as_of: Option<Time>) -> Result<bool> {
    match (history.unwrap_or_default(), as_of) {
        (true, Some(_)) => Err(Refusal::unfit("give `history` or `as_of`, but not both")),
        (history, _) => Ok(history),
    }
}

filtered! {
    #[derive(Deserialize, IntoParams)]
    #[into_params(parameter_in = Query)]
    ListingRequest {
        /// A shared pool that the token names, or a group of its package.
        #[param(value_type = Option<schemas::Name>)]
        pool: Option<Binding>,
        /// The most memories on the page. The default is 10, and no page has more than 200.
        #[param(value_type = Option<usize>, minimum = 1)]
        limit: Option<std::num::NonZeroUsize>,
        /// The `next` of an earlier page.
        #[param(value_type = Option<String>)]
        after: Option<Cursor>,
        /// Give all of them and no page, oldest first, as the lines that `uaix remember --jsonl` takes.
        jsonl: Option<bool>,
        /// Add what has been superseded, retired or has expired.
        history: Option<bool>,
        /// Give what was current at this time.
        #[param(value_type = Option<String>)]
        as_of: Option<Time>,
        /// The present, for expiry.
        #[param(value_type = Option<String>)]
        now: Option<Time>,
    }
    param: Vec<String>
}

/// List the current notes and trajectories, newest first
///
/// In the token's own package it needs `package:read` too.
#[utoipa::path(get, path = "/api/v1/matm/notes", security(("token" = ["matm:consume"])),
    params(ListingRequest),
    responses((status = 200, description = "One page, or with `jsonl` all of them.",
        content((schemas::Page = "application/json"), (String = "text/plain")))))]
pub(crate) async fn list_memories(
    State(service): State<Service>,
    caller: Caller,
    Query(mut request): Query<ListingRequest>,
) -> Result<Response> {
    let mut listing = Listing::of(request.filter()?);
    if wants_history(request.history, request.as_of)? {
        listing = listing.history();
    }
    let listing = request
        .limit
        .map(|limit| limit.get().min(HITS))
        .into_iter()
        .fold(listing, Listing::limit);
    let listing = request.after.into_iter().fold(listing, Listing::after);
    let listing = request.as_of.into_iter().fold(listing, Listing::as_of);
    let listing = request.now.into_iter().fold(listing, Listing::now);
    let mut at = Rememberer {
        service,
        caller,
        pool: request.pool,
    };
    if request.jsonl != Some(true) {
        return at.run(move |memory| Ok(Json(memory.list(&listing)?))).await;
    }
    // It can be as large as an export.
    at.caller.make_room_for_archive(&at.service).await?;
    at.run(move |memory| {
        let mut lines = Vec::new();
        memory.write_jsonl(&listing, &mut lines)?;
        Ok((
            [
                (CONTENT_TYPE, "text/plain; charset=utf-8"),
                (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            ],
            lines,
        ))
    })
    .await
}

/// Read one note or trajectory, whether or not it is current
#[utoipa::path(get, path = "/api/v1/matm/notes/{id}", security(("token" = ["matm:consume"])),
    params(("id" = schemas::EntryId, Path), Place),
    responses((status = 200, description = "The memory.", body = schemas::Remembered)))]
pub(crate) async fn read_memory(at: Rememberer, Path(id): Path<EntryId>) -> Result<Response> {
    let absent = move || Error::NotFound(format!("there is no memory {id}"));
    at.run(move |memory| Ok(Json(memory.get(id)?.ok_or_else(absent)?)))
        .await
}

/// What one speaker said in a conversation.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Said {
    #[serde(default)]
    speaker: String,
    text: String,
}

filtered! {
    /// Either `text` or `turns`, to find notes, or `goal`, to find what was done next in a like state.
    /// With none of them, it finds the notes that are pinned, important and recent.
    #[derive(Deserialize, ToSchema)]
    Question {
        text: Option<String>,
        /// The last turns of a conversation, oldest first.
        turns: Option<Vec<Said>>,
        goal: Option<String>,
        /// With `goal`: what the agent sees now.
        #[serde(default)]
        observation: String,
        /// With `goal`: its steps so far.
        #[serde(default)]
        steps: Vec<NewStep>,
        /// The most hits. The default is 10.
        #[schema(maximum = 200)]
        k: Option<usize>,
        /// The most tokens in all the hits' text, by a rough count.
        max_tokens: Option<usize>,
        /// Add what has been superseded, retired or has expired.
        history: Option<bool>,
        /// Find what was current at this time.
        #[schema(value_type = Option<String>)]
        as_of: Option<Time>,
        /// The present, for expiry, fading and words such as "yesterday". The default is the game's clock, or else the real time.
        #[schema(value_type = Option<String>)]
        now: Option<Time>,
    }
    schema: OneOrMore
}

impl TryFrom<Question> for uaix_memory::Query {
    type Error = Refusal;

    fn try_from(mut question: Question) -> Result<Self> {
        if question.k.is_some_and(|k| k > HITS) {
            return Err(Refusal::unfit(format_args!("give a k of at most {HITS}")));
        }
        let filter = question.filter()?;
        let has_state = !(question.observation.is_empty() && question.steps.is_empty());
        let steps = question.steps.into_iter().map(Step::from);
        let query = match (question.text, question.turns, question.goal) {
            (_, _, None) if has_state => {
                return Err(Refusal::unfit(
                    "`observation` and `steps` go with `goal`, and not with `text`",
                ));
            }
            (text, None, None) => Self::text(text.unwrap_or_default()),
            (None, Some(turns), None) => {
                Self::turns(turns.into_iter().map(|turn| (turn.speaker, turn.text)))
            }
            (None, None, Some(goal)) => Self::next_steps(goal, steps, question.observation),
            _ => {
                return Err(Refusal::unfit(
                    "give only one of `text`, `turns` and `goal`",
                ));
            }
        };
        let mut query = query.filter(filter);
        if wants_history(question.history, question.as_of)? {
            query = query.history();
        }
        let query = question.as_of.into_iter().fold(query, Self::as_of);
        let query = question.now.into_iter().fold(query, Self::now);
        let query = question.k.into_iter().fold(query, Self::limit);
        Ok(question
            .max_tokens
            .into_iter()
            .fold(query, Self::max_tokens))
    }
}

/// Recall notes by a text, or next steps by a goal
///
/// It is always fresh: it searches all that any instance had stored when the request began, in the
/// package and in its groups. In the token's own package it needs `package:read` too.
#[utoipa::path(post, path = "/api/v1/matm/query", security(("token" = ["matm:consume"])),
    params(Place), request_body = Question,
    extensions(("x-uaix-effect" = json!("none"))),
    responses((status = 200, description = "The hits, and how far the index had read.", body = schemas::Recall)))]
pub(crate) async fn query_memory(
    at: Rememberer,
    Talk(Input(question)): Talk<Input<Question>>,
) -> Result<Response> {
    let query = question.try_into()?;
    at.run(move |memory| Ok(Json(memory.recall(&query)?))).await
}
