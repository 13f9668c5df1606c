//! Writer processes are killed at random points. Nothing that they were told is stored gets lost.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use uaix_core::memory::NewEntry;
use uaix_core::{
    AdoptOptions, Environment, Error, ForkKind, Moment, Package, Project, Result, StoredPackage,
    SystemEnvironment,
};

use crate::backend::{Backend, Place};

const WRITERS: [&str; 2] = ["ada", "bob"];
const COUNTER: &str = ".uai/counter.uai";
const ACKNOWLEDGED: &str = "acknowledged ";
/// More than one transaction of DynamoDB can hold.
const FILES: usize = 60;

fn batch(round: u32) -> Package {
    let files = (0..FILES).map(|file| (format!(".uai/batch/{file}.uai"), round.to_string()));
    Package::from_files(files, &AdoptOptions::new()).unwrap()
}

fn number(bytes: &[u8]) -> u32 {
    str::from_utf8(bytes).unwrap().parse().unwrap()
}

/// Makes each kind of commit in turn, and ends by counting the round. One that was cut short is
/// made again from its start.
fn play_round(project: &Project, package: &StoredPackage) -> Result<u32> {
    let counter = package.get(COUNTER)?;
    let round = number(counter.bytes()) + 1;
    let entry = NewEntry::new(round.to_string());
    package
        .with_key(format!("round {round}"))?
        .append("rounds", [entry])?;
    match round % 8 {
        1 | 5 => drop(package.import(&batch(round))?),
        3 => drop(package.prune()?),
        4 => match project.package(format!("{}-branch", package.binding())) {
            Ok(branch) => branch.purge()?,
            Err(_) => {
                drop(package.fork(format!("{}-branch", package.binding()), ForkKind::Branch)?)
            }
        },
        _ => {}
    }
    package.put(COUNTER, round.to_string(), counter.revision_id())?;
    Ok(round)
}

fn write_until_killed(project: &Project, name: &str) -> ! {
    let package = project.package(name).unwrap();
    println!("{ACKNOWLEDGED}0");
    loop {
        match play_round(project, &package) {
            Ok(round) => println!("{ACKNOWLEDGED}{round}"),
            // A server may still apply the last commit of the writer before this one.
            Err(Error::Conflict(_) | Error::AlreadyExists(_) | Error::NotFound(_)) => {}
            Err(error) => panic!("{error}"),
        }
    }
}

struct Writer(Child);

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Starts the writers, kills each a random time after it is at work, and returns their last rounds.
fn kill_writers(place: &Place) -> [u32; 2] {
    let start = |name| {
        Writer(
            place
                .child(&[], name)
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    };
    WRITERS.map(start).map(|mut writer| {
        let lines = BufReader::new(writer.0.stdout.take().unwrap()).lines();
        let mut rounds =
            lines.filter_map(|line| line.unwrap().strip_prefix(ACKNOWLEDGED)?.parse().ok());
        let mut chance = [0; 2];
        SystemEnvironment.fill_random(&mut chance);
        // Some rounds are let through, so that every kind of commit comes up on a slow store too.
        let early = rounds.by_ref().take(1 + usize::from(chance[0] % 3)).last();
        std::thread::sleep(Duration::from_micros(u64::from(chance[1]) * 400));
        assert!(
            writer.0.try_wait().unwrap().is_none(),
            "a writer failed by itself"
        );
        drop(writer);
        rounds.last().or(early).unwrap()
    })
}

fn check(package: &StoredPackage, acknowledged: u32) {
    let counter = number(package.get(COUNTER).unwrap().bytes());
    assert!(
        counter >= acknowledged,
        "round {acknowledged} was acknowledged, and {counter} is stored"
    );
    let entries = package.entries("rounds", None).unwrap();
    let rounds: Vec<_> = entries
        .map(|entry| number(&entry.unwrap().content))
        .collect();
    assert!(
        rounds.len() as u32 >= counter && rounds.iter().copied().eq(1..=rounds.len() as u32),
        "{rounds:?}"
    );

    let files = package.files_at(&Moment::Now).unwrap().into_iter();
    let files = files.filter(|file| file.logical_path().as_str() != COUNTER);
    let batches: Vec<_> = files.map(|file| number(file.bytes())).collect();
    assert_eq!(batches, [batches[0]; FILES], "half of an import is stored");
    assert!(batches[0] + 3 >= counter, "an acknowledged import is lost");
}

pub(crate) fn killed_writers_lose_nothing(backend: Backend) {
    if let Some((place, name)) = Place::of_parent(backend) {
        write_until_killed(&place.project(), &name);
    }
    let place = Place::new(backend);
    for name in WRITERS {
        let project = place.project();
        project.import(name, &batch(0)).unwrap();
        project
            .package(name)
            .unwrap()
            .put(COUNTER, "0", None)
            .unwrap();
    }
    let kills = std::env::var("UAIX_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let mut last = [0; 2];
    for _ in (0..kills).step_by(WRITERS.len()) {
        let acknowledged = kill_writers(&place);
        let project = place.project();
        for ((name, acknowledged), last) in WRITERS.iter().zip(acknowledged).zip(&mut last) {
            *last = acknowledged.max(*last);
            check(&project.package(name).unwrap(), *last);
        }
        for package in project.packages().unwrap() {
            package.verify().unwrap();
        }
    }
    println!("{backend:?}: {kills} kills, and rounds {last:?} acknowledged");
}
