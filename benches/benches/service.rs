//! A load run: 64 connections to two instances on one SQLite file, one of which is killed midway.
//! Then the same calls in the process, on a new file. `UAIX_LOAD_SECONDS` sets how long each takes.
//! The arguments name the parts to run: `load`, and `rate` for startups alone beside a bare handler.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use axum::routing::get as get_route;
use uaix_benches::{Figure, Target, is_wanted, take_turns, timed};
use uaix_core::{Digest, Engine, Grant, Package, Packet, RevisionId, StoredPackage, Token};
use uaix_http::client::{self, Client};
use uaix_http::{PublicUrl, Service};
use uaix_store_sqlite::SqliteStore;

const CONNECTIONS: usize = 64;
/// How many startups go with each write.
const STARTUPS: usize = 4;
/// How often the survivor's memory is read.
const STEPS: u32 = 12;
const PATH: &str = ".uai/personality/relationship_style.uai";
/// Set for a process that is an instance: the store's file.
const INSTANCE: &str = "UAIX_LOAD_INSTANCE";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

struct Instance(Child, PublicUrl);

impl Instance {
    fn start(file: &Path) -> Result<Self> {
        let mut child = Command::new(env::current_exe()?)
            .env(INSTANCE, file)
            .stdout(Stdio::piped())
            .spawn()?;
        let line = BufReader::new(child.stdout.take().ok_or("no output")?)
            .lines()
            .next();
        Ok(Self(
            child,
            line.ok_or("the instance did not start")??.parse()?,
        ))
    }

    fn serve(file: &Path) -> Result<()> {
        let service = Service::builder(Engine::new(SqliteStore::open(file)?)).build();
        tokio::runtime::Runtime::new()?.block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
            println!("{}", PublicUrl::from(listener.local_addr()?));
            service.serve(listener, std::future::pending()).await;
            Ok(())
        })
    }

    fn resident_mib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib = line.ok_or("no VmRSS")?.trim_end_matches("kB").trim();
        Ok(kib.parse::<f64>()? / 1024.0)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Each call gives `None` if it got no answer, or was told to come again.
trait Caller {
    fn boot(&mut self) -> Result<Option<Packet>>;
    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>>;
}

impl Caller for StoredPackage {
    fn boot(&mut self) -> Result<Option<Packet>> {
        Ok(Some(StoredPackage::boot(self)?))
    }

    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>> {
        let keyed = self.with_key(head.to_string())?;
        Ok(Some(
            StoredPackage::put(&keyed, PATH, text, head)?.revision_id(),
        ))
    }
}

/// What the instance that is killed saw of the load.
#[derive(Default)]
struct Toll {
    writes: AtomicUsize,
    connections: AtomicUsize,
}

/// One connection. It moves to the survivor when the victim stops answering.
struct Remote<'t> {
    survivor: Client,
    victim: Option<Client>,
    toll: &'t Toll,
}

impl Remote<'_> {
    fn call<T>(&mut self, call: impl FnOnce(&Client) -> client::Result<T>) -> Result<Option<T>> {
        match call(self.victim.as_ref().unwrap_or(&self.survivor)) {
            Err(client::ClientError::Unreachable(_)) if self.victim.is_some() => {
                self.victim = None;
                self.toll.connections.fetch_add(1, Relaxed);
                Ok(None)
            }
            Err(client::ClientError::Refused(refusal)) if matches!(refusal.status, 429 | 503) => {
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }
}

impl Caller for Remote<'_> {
    fn boot(&mut self) -> Result<Option<Packet>> {
        self.call(Client::boot)
    }

    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>> {
        let written = self.call(|client| client.put(PATH, text, head))?;
        if written.is_some() && self.victim.is_some() {
            self.toll.writes.fetch_add(1, Relaxed);
        }
        Ok(written)
    }
}

/// Only the calls that were carried out are timed.
#[derive(Default)]
struct Tally {
    startups: Vec<Duration>,
    writes: Vec<Duration>,
    acknowledged: Vec<(RevisionId, Digest)>,
    unanswered: usize,
}

fn work(mut caller: impl Caller, until: Instant) -> Result<Tally> {
    let mut tally = Tally::default();
    while Instant::now() < until {
        let mut head = None;
        for _ in 0..STARTUPS {
            let began = Instant::now();
            let Some(packet) = caller.boot()? else {
                tally.unanswered += 1;
                continue;
            };
            tally.startups.push(began.elapsed());
            head = Some(packet.get(PATH).ok_or(PATH)?.revision_id());
        }
        let Some(head) = head else { continue };
        let text = format!("Warmer than at {head}.\n");
        let began = Instant::now();
        match caller.put(&text, head)? {
            Some(written) => {
                tally.writes.push(began.elapsed());
                tally.acknowledged.push((written, Digest::of(text)));
            }
            None => tally.unanswered += 1,
        }
    }
    Ok(tally)
}

/// A new store, with a persona and a token for each connection.
struct Stock {
    engine: Engine,
    tokens: Vec<Token>,
}

impl Stock {
    fn new(file: &Path) -> Result<Self> {
        let engine = Engine::new(SqliteStore::open(file)?);
        let persona = Package::adopt(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../examples/lighthouse-keeper"
        ))?;
        let (project, mut tokens) = (engine.project("load")?, Vec::new());
        for name in (0..CONNECTIONS).map(|number| format!("keeper-{number}")) {
            project.import(&name, &persona)?;
            tokens.push(project.package(&name)?.issue_token(Grant::runtime())?.token);
        }
        Ok(Self { engine, tokens })
    }

    /// How many of the writes are not in the token's package with the bytes that were sent.
    fn lost(&self, token: &Token, writes: &[(RevisionId, Digest)]) -> Result<usize> {
        let mut stored = HashSet::new();
        for past in self.engine.authenticate(token)?.history(PATH)? {
            let revision = past?.metadata;
            stored.insert((revision.revision_id(), revision.sha256_source_bytes()));
        }
        Ok(writes
            .iter()
            .filter(|write| !stored.contains(write))
            .count())
    }

    /// Runs a thread for each token while `watch` runs. It fails if an acknowledged write is lost.
    fn run<C: Caller + Send>(
        &self,
        name: &str,
        time: Duration,
        connect: impl Fn(usize, &Token) -> Result<C>,
        watch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let callers = (0..)
            .zip(&self.tokens)
            .map(|(number, token)| connect(number, token));
        let (callers, began) = (callers.collect::<Result<Vec<_>>>()?, Instant::now());
        let tallies = thread::scope(|scope| {
            let workers: Vec<_> = callers
                .into_iter()
                .map(|caller| scope.spawn(move || work(caller, began + time)))
                .collect();
            watch()?;
            workers
                .into_iter()
                .map(|worker| worker.join().map_err(|_| "a worker panicked")?)
                .collect::<Result<Vec<_>>>()
        })?;
        let (seconds, mut all, mut lost) = (began.elapsed().as_secs_f64(), Tally::default(), 0);
        for (token, tally) in self.tokens.iter().zip(tallies) {
            lost += self.lost(token, &tally.acknowledged)?;
            all.startups.extend(tally.startups);
            all.writes.extend(tally.writes);
            all.unanswered += tally.unanswered;
        }
        let work = format!("{name}: acknowledged writes that are lost");
        Figure::new(work, lost as f64, "writes", Target::AtMost(0.0))
            .detail(format_args!(
                "of {}; {} calls were cut off or turned away",
                all.writes.len(),
                all.unanswered
            ))
            .report();
        for (calls, mut times) in [("startups", all.startups), ("writes", all.writes)] {
            if times.is_empty() {
                return Err(format!("{name}: no {calls} were answered").into());
            }
            times.sort();
            let [median, p99] = [50, 99].map(|share| times[times.len() * share / 100]);
            let work = format!("{name}: {calls} of {CONNECTIONS} callers");
            Figure::new(work, times.len() as f64 / seconds, "a second", Target::None)
                .detail(format_args!("median {median:.1?}, p99 {p99:.1?}"))
                .report();
        }
        match lost {
            0 => Ok(()),
            _ => Err(format!("{name}: {lost} acknowledged writes are lost").into()),
        }
    }
}

/// The times include the client's checks of each startup, on the same cores as the instances.
fn over_http(file: &Path, time: Duration) -> Result<()> {
    let (stock, toll) = (Stock::new(file)?, Toll::default());
    let (survivor, victim) = (Instance::start(file)?, Instance::start(file)?);
    let victim_url = victim.1.clone();
    let connect = |number: usize, token: &Token| {
        let client = |url: &PublicUrl| Client::new(url.clone(), token.clone()).with_retries(0);
        Ok(Remote {
            survivor: client(&survivor.1),
            victim: (number % 2 == 1).then(|| client(&victim_url)),
            toll: &toll,
        })
    };
    let mut resident = Vec::new();
    stock.run("HTTP", time, connect, || {
        let mut victim = Some(victim);
        for step in 1..=STEPS {
            thread::sleep(time / STEPS);
            resident.push(survivor.resident_mib()?);
            victim.take_if(|_| step == STEPS / 2);
        }
        Ok(())
    })?;

    let [writes, connections] = [toll.writes, toll.connections].map(AtomicUsize::into_inner);
    if writes == 0 || connections != CONNECTIONS / 2 {
        return Err(
            format!("the kill met no load: {connections} connections, {writes} writes").into(),
        );
    }
    println!("The killed instance had acknowledged {writes} writes, on {connections} connections.");
    // Its connections double at the kill, so the measure begins one step later.
    let growth = resident[resident.len() - 1] / resident[resident.len() / 2];
    Figure::new(
        "HTTP: the survivor's memory at the end, over that after the kill",
        growth,
        "×",
        Target::AtMost(1.2),
    )
    .detail(format_args!(
        "MiB, every {:?}: {resident:.0?}",
        time / STEPS
    ))
    .report();
    Ok(())
}

/// Startups alone, beside a handler that has the same bytes in memory. The client only reads them.
fn rate(file: &Path) -> Result<()> {
    const CALLS: usize = 100;
    let (stock, instance) = (Stock::new(file)?, Instance::start(file)?);
    let get = |agent: &ureq::Agent, url: &str, token: &Token| -> Result<Vec<u8>> {
        let bearer = format!("Bearer {}", token.expose_secret());
        let mut answer = agent.get(url).header("authorization", bearer).call()?;
        Ok(answer.body_mut().read_to_vec()?)
    };
    let path = |token: &Token| -> Result<String> {
        let id = stock.engine.authenticate(token)?.id();
        Ok(format!("api/v1/packages/{id}/startup"))
    };
    let callers = stock.tokens.iter();
    let callers = callers.map(|token| Ok((ureq::agent(), path(token)?, token)));
    let callers = callers.collect::<Result<Vec<_>>>()?;
    let served = instance.1.to_string().trim_end_matches('/').to_owned();
    let (agent, first, token) = &callers[0];
    let body = axum::body::Bytes::from(get(agent, &format!("{served}/{first}"), token)?);

    let (runtime, bytes) = (tokio::runtime::Runtime::new()?, body.len());
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let bare = format!("http://{}", listener.local_addr()?);
    // A revoked token must fail at once, so each request reads the store, on a thread that may block.
    let db = Arc::new(Mutex::new(rusqlite::Connection::open(file)?));
    let checked = async |db: Arc<Mutex<rusqlite::Connection>>, body| {
        let read = move || {
            let db = db.lock().unwrap();
            let select = db.prepare_cached("SELECT state FROM uaix_packages WHERE id = 1");
            let state = select
                .unwrap()
                .query_row([], |row| row.get::<_, Vec<u8>>(0));
            state.map(|_| body).unwrap()
        };
        tokio::task::spawn_blocking(read).await.unwrap()
    };
    let (handler, theirs) = (axum::Router::new(), body.clone());
    let handler = handler
        .route(
            "/threads/{*rest}",
            get_route(move || checked(db.clone(), theirs.clone())),
        )
        .fallback(move || std::future::ready(body.clone()));
    runtime.spawn(axum::serve(listener, handler).into_future());

    let round = |server: &str| {
        timed(|| {
            thread::scope(|scope| {
                for (agent, path, token) in &callers {
                    let url = format!("{server}/{path}");
                    let call = move |_| assert!(get(agent, &url, token).unwrap().len() >= bytes);
                    scope.spawn(move || (0..CALLS).for_each(call));
                }
            });
        })
    };
    let [mut ours, mut floor, mut threads] =
        [served, bare.clone(), bare + "/threads"].map(|server| move |_| round(&server));
    let [ours, floor, threads] = take_turns(15, 1, [&mut ours, &mut floor, &mut threads]);
    let work = "HTTP, bare work: rate of a bare handler that reads one row on another thread ÷ one that does not";
    Figure::new(work, floor.over(&threads), "×", Target::None).report();
    let work = "HTTP: rate of startups ÷ a handler that has the bytes in memory";
    let rate = (CALLS * CONNECTIONS) as f64 / ours.median().as_secs_f64();
    Figure::new(work, floor.over(&ours), "×", Target::AtLeast(0.5))
        .detail(format_args!("{rate:.0} a second, of {bytes} bytes each"))
        .report();
    Ok(())
}

fn main() -> Result<()> {
    if let Some(file) = env::var_os(INSTANCE) {
        return Instance::serve(file.as_ref());
    }
    let time = Duration::from_secs(
        env::var("UAIX_LOAD_SECONDS").map_or(Ok(60), |seconds| seconds.parse())?,
    );
    let folder = tempfile::tempdir()?;
    if is_wanted("rate") {
        rate(&folder.path().join("rate.db"))?;
    }
    if !is_wanted("load") {
        return Ok(());
    }
    over_http(&folder.path().join("http.db"), time)?;
    let stock = Stock::new(&folder.path().join("in-process.db"))?;
    let connect = |_: usize, token: &Token| Ok(stock.engine.authenticate(token)?);
    stock.run("In-process", time, connect, || Ok(()))
}
