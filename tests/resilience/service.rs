//! The HTTP service on each store, over real sockets.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use tokio::runtime::Runtime;
use uaix_conformance::service::Target;
use uaix_core::memory::{Erased, Index};
use uaix_core::store::PackageKey;
use uaix_core::{AdoptOptions, Engine, Grant, Master, Package, Result, Sequence, StoredPackage};
use uaix_http::client::Client;
use uaix_http::{PublicUrl, Service, ServiceBuilder};
use uaix_memory::Indexer;

use crate::backend::{Backend, Place};

/// An instance with its own runtime, which ends with it.
fn start(service: ServiceBuilder) -> (Runtime, PublicUrl) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = listener.local_addr().unwrap().into();
    runtime.spawn(service.build().serve(listener, std::future::pending()));
    (runtime, url)
}

#[derive(Default)]
struct Stalling {
    indexer: Arc<Indexer>,
    is_stalled: AtomicBool,
}

impl Index for Stalling {
    fn indexed_through(&self, package: &StoredPackage, needed: Sequence) -> Result<Sequence> {
        match self.is_stalled.load(SeqCst) {
            true => Ok(Sequence::default()),
            false => self.indexer.indexed_through(package, needed),
        }
    }

    fn erase(&self, package: &PackageKey, erased: Erased<'_>) -> Result<()> {
        self.indexer.erase(package, erased)
    }
}

pub(crate) fn the_21_scenarios_pass_over_sockets(backend: Backend) {
    let (place, index) = (Place::new(backend), Arc::new(Stalling::default()));
    let engine =
        Engine::builder(place.try_open().unwrap()).index(index.clone(), Duration::from_secs(60));
    let masters =
        ["a", "b"].map(|part| Master::generate(format!("{}/{part}", place.project)).unwrap());
    let service = Service::builder(engine.index(index.indexer.clone(), None).build());
    let (_runtime, url) = start(
        masters
            .iter()
            .cloned()
            .fold(service, ServiceBuilder::master),
    );

    let target = Target::new(
        url.to_string(),
        masters.map(|master| master.expose_secret()),
    );
    let target = target.index_hook(move |stalls| {
        index.is_stalled.store(stalls, SeqCst);
        Ok(())
    });
    let report = target.run();
    assert!(report.passed(), "{report}");
}

pub(crate) fn two_instances_are_one_service(backend: Backend) {
    const PATH: &str = ".uai/short-term-memory.uai";

    let place = Place::new(backend);
    let source = Package::from_files([(PATH, "Calm.")], &AdoptOptions::new()).unwrap();
    let project = place.project();
    project.import("ada", &source).unwrap();
    let admin = project
        .package("ada")
        .unwrap()
        .issue_token(Grant::admin())
        .unwrap()
        .token;
    let issued = project
        .package("ada")
        .unwrap()
        .issue_token(Grant::runtime())
        .unwrap();
    let instances =
        [(); 2].map(|()| start(Service::builder(Engine::new(place.try_open().unwrap()))));
    let [one, other] = instances
        .each_ref()
        .map(|(_, url)| Client::new(url.clone(), issued.token.clone()));

    for round in 0..8 {
        let (head, together) = (one.get(PATH).unwrap().1, &Barrier::new(2));
        let outcomes = thread::scope(|scope| {
            let writers = [&one, &other].map(|client| {
                scope.spawn(move || {
                    together.wait();
                    client.put(PATH, format!("Round {round}."), head)
                })
            });
            writers.map(|writer| writer.join().unwrap())
        });
        let ([Ok(won), Err(lost)] | [Err(lost), Ok(won)]) = outcomes else {
            panic!("one of two writes wins, and not {outcomes:?}");
        };
        assert_eq!((other.get(PATH).unwrap().1, lost.code()), (won, "conflict"));
    }

    assert!(other.recall("oil").unwrap().hits.is_empty());
    let note = one.remember("The boat brought the wrong oil.").unwrap();
    assert_eq!(other.recall("oil").unwrap().hits[0].id, note);

    let hour = Duration::from_secs(3600);
    let older = one.with_lease(one.acquire_lease(hour).unwrap().id);
    older.boot().unwrap();
    other.acquire_lease(hour).unwrap();
    assert_eq!(older.boot().unwrap_err().code(), "lease_lost");

    let revocation = ureq::delete(format!(
        "{}/api/v1/tokens/{}",
        instances[0].1, issued.credential.id
    ));
    revocation
        .header("Authorization", format!("Bearer {}", admin.expose_secret()))
        .call()
        .unwrap();
    assert_eq!(other.boot().unwrap_err().code(), "unauthenticated");
}
