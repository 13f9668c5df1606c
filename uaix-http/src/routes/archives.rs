//! Import and export.

use std::io::Cursor;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use uaix_core::{
    AdoptOptions, Error, ImportOptions, Origin, Package, PackageId, Sensitivity, StoredPackage,
    limits,
};
use uaix_interop::cards;
use utoipa::{IntoParams, ToSchema};

use super::startup::Sealed;
use crate::extract::{Bytes, Caller, Key, Path, Query, header, parse_json, read_body};
use crate::refusal::{Refusal, Result};
use crate::{Service, schemas};

const ZIP: &str = "application/zip";

#[derive(Default, PartialEq, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct ImportSettings {
    /// The profiles that decide which records the package needs, such as `npc-standard`.
    #[serde(default)]
    #[param(required = false)]
    profile: Vec<String>,
    /// Give the receipt or the conflicts, and store nothing.
    #[serde(default)]
    #[param(required = false)]
    report_only: bool,
    /// A name for where the source comes from. Without it, each token is an origin of its own.
    origin: Option<String>,
    /// The source is the next version of the one that was imported last, though from another origin.
    #[serde(default)]
    #[param(required = false)]
    follows: bool,
}

/// A multipart import.
#[derive(ToSchema)]
pub(super) struct Upload {
    /// The ZIP or the card. Its part may have any name, unless it is sent as JSON.
    #[schema(value_type = Bytes)]
    archive: axum::body::Bytes,
    /// In place of the query.
    #[schema(required = false)]
    options: ImportSettings,
}

impl Upload {
    async fn read(headers: &HeaderMap, body: Vec<u8>, query: ImportSettings) -> Result<Self> {
        let media_type = header(headers, "Content-Type")?.unwrap_or_default();
        if !media_type.to_ascii_lowercase().starts_with("multipart/") {
            return Ok(Self {
                archive: body.into(),
                options: query,
            });
        }
        let malformed = |error| Refusal::malformed(format_args!("the multipart body: {error}"));
        let boundary = multer::parse_boundary(media_type).map_err(malformed)?;
        let mut parts = multer::Multipart::new(Body::from(body).into_data_stream(), boundary);
        let (mut archive, mut options) = (None, query);
        while let Some(part) = parts.next_field().await.map_err(malformed)? {
            let is_json = part
                .content_type()
                .is_some_and(|kind| kind.subtype() == "json");
            // A card is JSON too, so the part's name has to tell.
            let is_card = matches!(part.name(), Some("archive" | "card" | "file"));
            let is_options = (is_json && !is_card) || part.name() == Some("options");
            let bytes = part.bytes().await.map_err(malformed)?;
            match is_options {
                true if options == ImportSettings::default() => options = parse_json(&bytes)?,
                false if archive.is_none() => archive = Some(bytes),
                _ => {
                    return Err(Refusal::unfit(
                        "send one archive, and give the options once",
                    ));
                }
            }
        }
        let archive = archive.ok_or_else(|| Refusal::unfit("no part has the archive; add one"))?;
        Ok(Self { archive, options })
    }

    fn import(self, package: &StoredPackage) -> uaix_core::Result<uaix_core::ImportReceipt> {
        let mut adopting = AdoptOptions::new().max_history_bytes(limits::PACKAGE_BYTES);
        for name in &self.options.profile {
            adopting = adopting.profile(name.parse()?);
        }
        let origin = self.options.origin.iter().map(Origin::named);
        let mut options = origin.fold(ImportOptions::new(), ImportOptions::origin);
        if self.options.report_only {
            options = options.report_only();
        }
        if self.options.follows {
            options = options.follows_last();
        }
        if !matches!(cards::recognise(Cursor::new(&self.archive)), Ok(true)) {
            return package.import_with(&Package::adopt_bytes(&self.archive, &adopting)?, &options);
        }
        let card = cards::Source::read(&self.archive)?.following_stored(package)?;
        let files = card.to_package(&adopting.binding(package.binding().clone()))?;
        let mut receipt = package.import_with(&files, &options)?;
        receipt.notes.extend_from_slice(card.notes());
        Ok(receipt)
    }
}

/// Import a `.uaix`, a ZIP of a plain folder, or a character card or lorebook
///
/// An empty package takes the files; any other is reconciled with them. If a record changed on both
/// sides, no head moves and the answer is 409 with the bundle: in the problem document, or as a
/// `.uaix-conflict` file if `Accept` is `application/zip`.
#[utoipa::path(post, path = "/api/v1/packages/import",
    security(("token" = ["package:admin", "record:write", "record:govern"])),
    params(Key, ImportSettings),
    request_body(content((Bytes = "application/zip"), (Bytes = "application/octet-stream"),
        (Upload = "multipart/form-data"))),
    extensions(("x-uaix-readback" = json!("/api/v1/records"))),
    responses(
        (status = 200, description = "What became of each file.", body = schemas::ImportReceipt),
        (status = 409, description = "The source and the package diverge, or its state forbids it.",
            content((Refusal = "application/problem+json"), (Bytes = "application/zip"))),
    ))]
pub(super) async fn import_package(
    State(service): State<Service>,
    mut caller: Caller,
    _: Key,
    Query(settings): Query<ImportSettings>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    caller.make_room_for_archive(&service).await?;
    let body = read_body(&service, body, u64::MAX).await?;
    let upload = Upload::read(&headers, body, settings).await?;
    let wants_zip = headers
        .get(ACCEPT)
        .is_some_and(|accept| accept.as_bytes().starts_with(ZIP.as_bytes()));
    let answer = caller.run(move |package| match upload.import(&package) {
        Err(Error::Diverged(bundle)) if wants_zip => Ok((
            StatusCode::CONFLICT,
            [(CONTENT_TYPE, ZIP)],
            bundle.to_bytes()?,
        )
            .into_response()),
        outcome => Ok(Json(outcome?).into_response()),
    });
    answer.await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Audience {
    /// Leave out what is above this level, even if the token may see it.
    #[param(value_type = Option<schemas::Sensitivity>)]
    clearance: Option<Sensitivity>,
}

/// Export the heads as a `.uaix` that boots offline
#[utoipa::path(get, path = "/api/v1/packages/{id}/export", security(("token" = ["package:read"])),
    params(("id" = schemas::Id, Path), Audience),
    responses(
        (status = 200, description = "The archive, with the same bytes from every store.",
            body = Bytes, content_type = "application/zip",
            headers(("ETag" = String), ("Content-Digest" = String))),
        (status = 304, description = "It has the ETag of If-None-Match."),
    ))]
pub(super) async fn export_package(
    State(service): State<Service>,
    caller: Caller,
    Path(id): Path<PackageId>,
    Query(audience): Query<Audience>,
) -> Result<Response> {
    let (mut caller, clearance) = (
        caller.at(id)?,
        audience.clearance.unwrap_or(Sensitivity::FULL),
    );
    caller.make_room_for_archive(&service).await?;
    let answer = caller.run(move |package| {
        let archive = package.with_clearance(clearance).export()?.to_bytes()?;
        Ok(Sealed::new(ZIP, archive))
    });
    answer.await
}
