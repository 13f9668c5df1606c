//! The scenarios must catch a service that is broken.

use axum::extract::Request;
use axum::middleware::map_request;
use uaix_conformance::service::Target;
use uaix_core::store::MemoryStore;
use uaix_core::{Engine, Master, PackageId, SystemEnvironment};
use uaix_http::{Service, ServiceBuilder};

use crate::rig::Rig;

/// The numbers of the scenarios that fail, and of those that are not checked.
fn verdicts(has_idle_hook: bool) -> [Vec<&'static str>; 2] {
    let masters = ["a", "b"].map(|project| Master::generate(project).unwrap());
    let service = Service::builder(Engine::new(MemoryStore::new()));
    let service = masters
        .iter()
        .cloned()
        .fold(service, ServiceBuilder::master)
        .build();
    let forget_keys = map_request(async |mut request: Request| {
        let key = PackageId::mint(&SystemEnvironment).to_string();
        request
            .headers_mut()
            .insert("idempotency-key", key.parse().unwrap());
        request
    });
    let rig = Rig::new();
    let url = rig.mount(service.router().layer(forget_keys));
    let target = Target::new(url, masters.map(|master| master.expose_secret()));
    let report = if has_idle_hook {
        target.index_hook(|_| Ok(()))
    } else {
        target
    }
    .run();
    let unchecked = report
        .verdicts()
        .iter()
        .filter(|verdict| !verdict.is_checked);
    [
        report
            .failures()
            .map(|failure| &failure.case[9..11])
            .collect(),
        unchecked
            .map(|verdict| &verdict.case.name()[9..11])
            .collect(),
    ]
}

#[test]
fn a_service_that_ignores_keys_fails_and_without_a_hook_its_index_is_not_checked() {
    assert_eq!(verdicts(false), [vec!["19", "20"], vec!["16"]]);
}

#[test]
fn a_service_that_does_not_wait_for_its_index_fails() {
    assert_eq!(verdicts(true), [vec!["16", "19", "20"], vec![]]);
}
