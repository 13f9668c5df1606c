//! Startup and a write in the file store, beside plain files.

use std::fs::{self, File};
use std::io::Write;

use uaix_benches::{Figure, Target, boot_everything, persona, pick, record, take_turns, timed};
use uaix_core::{Dimension, Engine};
use uaix_store_file::FileStore;

/// Each is some sixty files, and the first writing of each is synced.
const PACKAGES: usize = 1_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let project = Engine::new(FileStore::open(folder.path().join("store"))?).project("bench")?;
    let (voice, mut members) = (Dimension::Voice.path(), Vec::new());
    let plain = |number: usize| folder.path().join(format!("plain/npc-{number}"));
    for number in 0..PACKAGES {
        let (name, persona) = (format!("npc-{number}"), persona(number)?);
        persona.unpack(plain(number))?;
        project.import(&name, &persona)?;
        let package = project.package(name)?;
        members.push((package.get(&voice)?.revision_id(), package));
    }

    let (options, paths) = (
        boot_everything(),
        Vec::from_iter(Dimension::ALL.iter().map(|d| d.path())),
    );
    let mut boot = |call| timed(|| members[pick(call, PACKAGES)].1.boot_with(&options).unwrap());
    let mut read = |call| {
        let folder = plain(pick(call, PACKAGES));
        timed(|| {
            Vec::from_iter(
                paths
                    .iter()
                    .map(|path| fs::read(folder.join(path.as_str())).unwrap()),
            )
        })
    };
    let [ours, floor] = take_turns(5_000, 50, [&mut boot, &mut read]);
    let work = "Files: verified startup ÷ reading the same files";
    Figure::ratio(work, &ours, &floor, Target::AtMost(2.0)).report();

    let mut put = |call| {
        let ((head, package), body) = (&mut members[pick(call, PACKAGES)], record(call + PACKAGES));
        timed(|| *head = package.put(&voice, body, *head).unwrap().revision_id())
    };
    let mut replace = |call| {
        let (path, body) = (
            plain(pick(call, PACKAGES)).join(voice.as_str()),
            record(call),
        );
        let replace = || {
            let staged = path.with_extension("new");
            let mut file = File::create(&staged)?;
            file.write_all(&body)?;
            file.sync_all()?;
            fs::rename(staged, &path)?;
            File::open(path.parent().unwrap_or(&path))?.sync_all()
        };
        timed(|| replace().unwrap())
    };
    let [ours, floor] = take_turns(2_000, 50, [&mut put, &mut replace]);
    let work = "Files: durable write ÷ one write, fsync and rename";
    Figure::ratio(work, &ours, &floor, Target::AtMost(3.0)).report();
    Ok(())
}
