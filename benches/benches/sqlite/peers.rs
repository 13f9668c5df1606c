//! Other tools doing the nearest work that they can. One that is missing gives a row that says so.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use uaix_benches::{Figure, Target, Times, persona, pick, record, take_turns, timed};

use crate::stock::Stock;
use crate::{BURST, PACKAGES, Result};

fn report(work: &str, target: Target, times: Result<[Times; 2]>) {
    match times {
        Ok([ours, theirs]) => Figure::ratio(work, &ours, &theirs, target),
        Err(cause) => Figure::missing(work, target, format_args!("the peer is missing: {cause}")),
    }
    .report();
}

/// `UAIX_PYTHON` names an interpreter that has `langgraph-checkpoint-sqlite`.
pub(crate) fn langgraph(stock: &Stock, folder: &Path) {
    let times = || {
        let python = std::env::var_os("UAIX_PYTHON").ok_or("UAIX_PYTHON is not set")?;
        let mut peer = Command::new(python)
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/peers/langgraph_store.py"
            ))
            .arg(folder.join("langgraph.db"))
            .arg(PACKAGES.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut ask, answers) = peer
            .stdin
            .take()
            .zip(peer.stdout.take())
            .ok_or("no pipes")?;
        let mut answers = BufReader::new(answers).lines();
        answers.next().ok_or("LangGraph did not start")??;
        // It reads a whole burst at once, so that it is not woken for each call.
        let mut theirs = |call: usize| {
            if call.is_multiple_of(BURST) {
                let packages = (call..call + BURST).map(|call| pick(call, PACKAGES).to_string());
                writeln!(ask, "{}", packages.collect::<Vec<_>>().join(" ")).unwrap();
            }
            Duration::from_nanos(answers.next().unwrap().unwrap().parse().unwrap())
        };
        let times = take_turns(10_000, BURST, [&mut |call| stock.boot(call), &mut theirs]);
        drop(ask);
        peer.wait()?;
        Ok(times)
    };
    report(
        "SQLite: startup, times faster than LangGraph's store",
        Target::AtLeast(3.0),
        times(),
    );
}

/// `git commit` of one file of a persona, with git told to sync what it writes.
pub(crate) fn git(stock: &mut Stock, folder: &Path) {
    let folder = folder.join("git");
    let git = |arguments: &[&str]| -> Result<()> {
        let settings = [
            "core.fsync=committed,reference",
            "gc.auto=0",
            "maintenance.auto=false",
            "user.name=bench",
            "user.email=bench@example.com",
        ];
        let status = Command::new("git")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .args(arguments)
            .current_dir(&folder)
            .status()?;
        Ok(status.success().then_some(()).ok_or("git failed")?)
    };
    let mut times = || {
        persona(0)?.unpack(&folder)?;
        git(&["init", "-q", "-b", "main"])?;
        git(&["add", "."])?;
        git(&["commit", "-qm", "first"])?;
        let path = stock.members[0].path.to_string();
        let mut theirs = |call: usize| {
            let body = record(call + 100);
            timed(|| {
                std::fs::write(folder.join(&path), body).unwrap();
                git(&["commit", "-qm", "next", &path]).unwrap();
            })
        };
        Ok(take_turns(
            400,
            BURST,
            [&mut |call| stock.write(call), &mut theirs],
        ))
    };
    report(
        "SQLite: write, times faster than a git commit",
        Target::AtLeast(20.0),
        times(),
    );
}
