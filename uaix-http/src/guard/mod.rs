//! What a request passes before the engine is called for it: rate, room, token, scopes, form and
//! conditions, all within its time.
//!
//! A route's gate is made from the same declaration as its part of the OpenAPI document, so the two
//! cannot differ. No body is read before the gate is passed.
//!
//! Handing work to a thread that may block costs more than a usual read. So a read's token is checked
//! on the thread that then makes the call, and no answer leaves until the token has passed.

mod admission;
mod bearer;
mod conditions;
mod form;
mod rate;
mod unread;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::MethodRouter;
use uaix_core::{Error, Master, Token};

pub(crate) use admission::{Admission, Slot};
pub(crate) use bearer::Bearer;
pub(crate) use conditions::ChangesUnderItsTag;
pub(crate) use unread::close_if_unread;

use self::conditions::Conditions;
use crate::Service;
use crate::refusal::{Refusal, Result};
use crate::routes::{Access, Route};

#[derive(Clone)]
pub(crate) struct Gate {
    service: Service,
    access: Arc<Access>,
    takes_query: bool,
    takes_parent: bool,
}

impl Gate {
    /// The route's handler, behind its gate.
    pub(crate) fn guard(service: &Service, route: Route) -> MethodRouter<Service> {
        let gate = Self {
            service: service.clone(),
            takes_query: route.takes_query(),
            takes_parent: route.takes_parent(),
            access: Arc::new(route.access),
        };
        route
            .handler
            .route_layer(from_fn_with_state(gate, Self::pass))
    }

    async fn pass(State(gate): State<Self>, mut request: Request, next: Next) -> Result<Response> {
        let (time, is_safe) = (
            gate.service.options().limits.time,
            request.method().is_safe(),
        );
        let answer = tokio::time::timeout(time, async move {
            // A handler that only waits for its body holds the slot too.
            let (slot, bearer) = gate.admit(&mut request)?;
            let confirm = async || match bearer.as_ref().zip(slot.as_ref()) {
                Some((bearer, slot)) => bearer.confirm(slot).await,
                None => Ok(()),
            };
            if !is_safe {
                confirm().await?;
            }
            let answer = gate.answer(request, next).await;
            confirm().await.and(answer)
        });
        answer.await.unwrap_or_else(|_| {
            let detail = format!("the request took over {time:?}; send it again with the same key");
            let refusal = Refusal::new(StatusCode::REQUEST_TIMEOUT, "timeout", detail);
            Err(refusal.with("may_have_applied", !is_safe))
        })
    }

    async fn answer(&self, request: Request, next: Next) -> Result<Response> {
        if !matches!(*self.access, Access::Open) {
            form::check(&request, self.takes_query)?;
        }
        let conditions = Conditions::of(request.headers());
        if request.method().is_safe() {
            return conditions.apply(next.run(request).await);
        } else if !self.takes_parent {
            conditions.check_untagged()?;
        }
        Ok(next.run(request).await)
    }

    /// Adds to the request its [`Slot`], and its master or its [`Bearer`].
    fn admit(&self, request: &mut Request) -> Result<(Option<Slot>, Option<Bearer>)> {
        let (options, admission) = (self.service.options(), &self.service.0.admission);
        let (slot, bearer) = match &*self.access {
            Access::Open => return Ok((None, None)),
            Access::Master { disposes } => {
                let presented: Master = secret(request.headers())?.parse()?;
                let master = options.masters.iter().find(|known| **known == presented);
                let master = master.ok_or(Error::Unauthenticated)?;
                if *disposes && !master.may_dispose() {
                    let cause =
                        "this master may not dispose; make one with `uaix master --dispose`";
                    return Err(Error::Forbidden(cause.into()).into());
                }
                request.extensions_mut().insert(master.clone());
                (admission.enter_as(&master.expose_secret())?, None)
            }
            Access::Token(scopes) => {
                let token: Token = secret(request.headers())?.parse()?;
                if !options.projects.is_empty() && !options.projects.contains(token.project()) {
                    return Err(Error::Unauthenticated.into());
                }
                let slot = admission.enter_as(&token.expose_secret())?;
                let bearer = Bearer::new(options.engine.clone(), token, scopes.clone());
                request.extensions_mut().insert(bearer.clone());
                (slot, Some(bearer))
            }
        };
        request.extensions_mut().insert(slot.clone());
        Ok((Some(slot), bearer))
    }
}

fn secret(headers: &HeaderMap) -> Result<&str> {
    let mut values = headers.get_all(AUTHORIZATION).iter();
    let only = values.next().filter(|_| values.next().is_none());
    match only.and_then(|value| value.to_str().ok()?.split_once(' ')) {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Ok(secret),
        _ => Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            Error::Unauthenticated.code(),
            "send the token in one header, as `Authorization: Bearer TOKEN`",
        )),
    }
}
