//! Runs the 21 scenarios against a service.

use std::process::{Command, ExitCode};
use std::{env, fs, io};

use uaix_conformance::service::Target;

const USAGE: &str = "\
usage: uaix-conformance URL MASTER_FILE MASTER_FILE [INDEX_HOOK]

Each file is JSON with a master's secret as \"token\", for two scratch projects. INDEX_HOOK is a
program that is run with `stall` or `resume`; without it, scenario 16 is not checked.";

fn master(file: &str) -> Result<String, String> {
    let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
    let json = serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}'));
    let token = json
        .ok()
        .and_then(|json| json["token"].as_str().map(str::to_owned));
    token.ok_or_else(|| format!("{file}: it is not JSON with a \"token\""))
}

fn target(arguments: &[String]) -> Result<Target, String> {
    let [url, first, second, hook @ ..] = arguments else {
        return Err(USAGE.into());
    };
    let target = Target::new(url, [master(first)?, master(second)?]);
    match hook.to_vec() {
        none if none.is_empty() => Ok(target),
        program if program.len() == 1 => Ok(target.index_hook(move |stalls| {
            let status = Command::new(&program[0])
                .arg(if stalls { "stall" } else { "resume" })
                .status()?;
            status
                .success()
                .then_some(())
                .ok_or_else(|| io::Error::other(status.to_string()))
        })),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments = env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned());
    match target(&Vec::from_iter(arguments)).map(|target| target.run()) {
        Ok(report) => {
            println!("{report}");
            ExitCode::from(u8::from(report.failures().next().is_some()))
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}
