//! A load run: 64 connections to two instances on one SQLite file, one of which is killed midway.
//! Then the same calls in the process. `UAIX_LOAD_SECONDS` sets how long each takes.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use uaix_core::{Engine, Grant, Package, RevisionId, StoredPackage, Token};
use uaix_http::client::Client;
use uaix_http::{PublicUrl, Service};
use uaix_store_sqlite::SqliteStore;

const CONNECTIONS: usize = 64;
/// How many startups go with each write.
const STARTUPS: usize = 4;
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

    fn resident(&self) -> Result<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        Ok(line.ok_or("no VmRSS")?.trim().to_owned())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

trait Caller {
    fn boot(&mut self) -> Result<RevisionId>;
    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>>;
}

impl Caller for StoredPackage {
    fn boot(&mut self) -> Result<RevisionId> {
        Ok(StoredPackage::boot(self)?
            .get(PATH)
            .ok_or(PATH)?
            .revision_id())
    }

    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>> {
        Ok(Some(
            StoredPackage::put(&self.with_key(head.to_string())?, PATH, text, head)?.revision_id(),
        ))
    }
}

/// Clients of the instances, the one in use last. One that stops answering is given up.
struct Remote(Vec<Client>);

impl Remote {
    fn call<T>(
        &mut self,
        call: impl FnOnce(&Client) -> uaix_http::client::Result<T>,
    ) -> Result<Option<T>> {
        match call(self.0.last().ok_or("no instance answers")?) {
            Err(error) if error.code() == "unreachable" => Ok(self.0.pop().and(None)),
            outcome => Ok(Some(outcome?)),
        }
    }
}

impl Caller for Remote {
    fn boot(&mut self) -> Result<RevisionId> {
        match self.call(Client::boot)? {
            Some(packet) => Ok(packet.get(PATH).ok_or(PATH)?.revision_id()),
            None => self.boot(),
        }
    }

    fn put(&mut self, text: &str, head: RevisionId) -> Result<Option<RevisionId>> {
        self.call(|client| client.put(PATH, text, head))
    }
}

#[derive(Default)]
struct Tally {
    startups: Vec<Duration>,
    writes: Vec<Duration>,
    acknowledged: Vec<RevisionId>,
}

fn work(mut caller: impl Caller, until: Instant) -> Result<Tally> {
    let mut tally = Tally::default();
    while Instant::now() < until {
        let mut head = None;
        for _ in 0..STARTUPS {
            let began = Instant::now();
            head = Some(caller.boot()?);
            tally.startups.push(began.elapsed());
        }
        let (text, began) = (
            format!("Warmer, on day {}.\n", tally.writes.len()),
            Instant::now(),
        );
        tally
            .acknowledged
            .extend(caller.put(&text, head.ok_or("no startup")?)?);
        tally.writes.push(began.elapsed());
    }
    Ok(tally)
}

/// Runs a thread for each token while `watch` runs, and checks that every acknowledged write is there.
fn run<C: Caller + Send>(
    name: &str,
    (engine, tokens, time): (&Engine, &[Token], Duration),
    connect: impl Fn(usize, &Token) -> Result<C>,
    watch: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let callers = tokens
        .iter()
        .enumerate()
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
    let (seconds, mut all) = (began.elapsed().as_secs_f64(), Tally::default());
    for (token, tally) in tokens.iter().zip(tallies) {
        let history = engine.authenticate(token)?.history(PATH)?;
        let stored = history
            .map(|past| Ok(past?.metadata.revision_id()))
            .collect::<Result<std::collections::HashSet<_>>>()?;
        if let Some(lost) = tally.acknowledged.iter().find(|id| !stored.contains(id)) {
            return Err(format!("the acknowledged write {lost} is lost").into());
        }
        all.startups.extend(tally.startups);
        all.writes.extend(tally.writes);
        all.acknowledged.extend(tally.acknowledged);
    }
    for (call, mut times) in [("startup", all.startups), ("write", all.writes)] {
        times.sort();
        let (rate, [median, p99]) = (
            times.len() as f64 / seconds,
            [50, 99].map(|p| times[times.len() * p / 100]),
        );
        println!("{name}, {call}: {rate:.0} a second, median {median:.1?}, p99 {p99:.1?}");
    }
    println!(
        "{name}: all {} acknowledged writes are stored",
        all.acknowledged.len()
    );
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
    let file = folder.path().join("uaix.db");
    let engine = Engine::new(SqliteStore::open(&file)?);
    let persona = Package::adopt(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../examples/lighthouse-keeper"
    ))?;
    let (project, mut tokens) = (engine.project("load")?, Vec::new());
    for name in (0..CONNECTIONS).map(|number| format!("keeper-{number}")) {
        project.import(&name, &persona)?;
        tokens.push(project.package(&name)?.issue_token(Grant::runtime())?.token);
    }

    let (survivor, victim) = (Instance::start(&file)?, Instance::start(&file)?);
    let urls = [survivor.1.clone(), victim.1.clone()];
    let connect = |number: usize, token: &Token| {
        let client = |url: &PublicUrl| Client::new(url.clone(), token.clone()).with_retries(0);
        Ok(Remote(urls[..=number % 2].iter().map(client).collect()))
    };
    run("HTTP", (&engine, &tokens, time), connect, || {
        let mut victim = Some(victim);
        for step in 1..=12 {
            thread::sleep(time / 12);
            println!(
                "after {:?} the survivor holds {}",
                time * step / 12,
                survivor.resident()?
            );
            victim.take_if(|_| step == 6);
        }
        Ok(())
    })?;
    run(
        "in-process",
        (&engine, &tokens, time),
        |_, token| Ok(engine.authenticate(token)?),
        || Ok(()),
    )
}
