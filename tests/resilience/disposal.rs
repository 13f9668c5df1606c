//! After a disposal, the subject's text is in no file, row or item, as read behind the store's back.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use uaix_core::memory::Verdict;
use uaix_core::store::Store;
use uaix_core::{
    AdoptOptions, Engine, Expect, ForkKind, Package, Project, Subject, SystemEnvironment,
};
use uaix_interop::envelope::{Envelope, MemoryProposal, Party, ProposedNote, SourceType};
use uaix_memory::entity::{
    self, Assertion, Change, Class, Correction, EntityProfile, Terms, ViewRequest,
};
use uaix_memory::index::SearchIndex;
use uaix_memory::{EmbeddedIndex, Evidence, Indexer, Memory, Note, Query, Review};

use crate::backend::{Backend, Place};

/// It is in the subject's id and in all that is said of them, and a stemmer leaves it whole.
const WORD: &str = "zanzibarq";
/// It is said of nobody, and shows that the scan can see what is stored.
const CONTROL: &str = "quillwortz";

/// Whether anything that is stored has a word.
type Scan = Box<dyn Fn(&str) -> bool>;

pub(crate) fn nothing_stored_holds_a_disposed_subjects_text(backend: Backend) {
    let place = Place::new(backend);
    let (store, store_holds): (Arc<dyn Store>, Scan) = match backend {
        Backend::Files | Backend::Sqlite => (place.try_open().unwrap(), files(&place.folder)),
        #[cfg(feature = "servers")]
        Backend::Postgres => servers::postgres(&place.project),
        #[cfg(feature = "servers")]
        Backend::Dynamo => servers::dynamo(&place.project),
    };
    let folder = tempfile::tempdir().unwrap();
    let (index, index_holds): (Arc<dyn SearchIndex>, Scan) = match backend {
        #[cfg(feature = "servers")]
        Backend::Postgres => servers::postgres_index(&place.project),
        _ => (
            Arc::new(EmbeddedIndex::in_folder(folder.path())),
            files(folder.path()),
        ),
    };
    let indexer = Arc::new(Indexer::new(index));
    let engine = Engine::builder(store).index(indexer.clone(), Duration::from_secs(30));
    let project = engine.build().project(&place.project).unwrap();
    let subject = Subject::new("accounts", WORD).unwrap();

    let older = live(&project, &subject, &indexer).unwrap();
    assert!(store_holds(WORD) && index_holds(WORD));
    entity::dispose(&project, &subject, &because()).unwrap();
    assert!(!store_holds(WORD) && !index_holds(WORD));

    project.load("before").unwrap();
    project.package("bryn").unwrap().purge().unwrap();
    project.import("bryn", &older).unwrap();
    for package in project.packages().unwrap() {
        package.verify().unwrap();
        let memory = Memory::with_indexer(package, indexer.clone());
        let recall = memory
            .recall(&Query::text(format!("{WORD} {CONTROL}")))
            .unwrap();
        assert_eq!(recall.hits.len(), 1);
    }
    assert!(!store_holds(WORD) && !index_holds(WORD) && store_holds(CONTROL));
}

fn because<R>() -> Change<R> {
    Change::new(Expect::Any, format!("because of {WORD}")).unwrap()
}

/// Leaves the word everywhere that it can get to, and returns a full export.
fn live(
    project: &Project,
    subject: &Subject,
    indexer: &Arc<Indexer>,
) -> uaix_core::Result<Package> {
    let persona = Package::from_files(
        [(".uai/persona.uai", "An innkeeper.")],
        &AdoptOptions::new(),
    )?;
    project.import("bryn", &persona)?;
    let bryn = project.package("bryn")?;
    let (memory, review) = (Memory::new(bryn.clone()), Review::new(bryn.clone()));
    memory.remember([Note::new(CONTROL), Note::new(WORD).about(subject)])?;
    // Enough for a store to cut it into parts, and for an index to be worth saving.
    memory.add_evidence(&Evidence::new(format!("{WORD} ").repeat(50_000)).about(subject))?;
    memory.remember((0..300).map(|n| Note::new(format!("{WORD} {n}")).about(subject)))?;

    let profile = EntityProfile::new(bryn.clone(), subject.clone(), "dialogue".parse()?);
    profile.register(&Terms::new().recipient("narrator".parse()?), &because())?;
    let claim = Assertion::new("alias", WORD, Class::SelfReport, WORD)?;
    let mut assertion = None;
    for verdict in [Verdict::Rejected, Verdict::Deferred, Verdict::Accepted] {
        let id = profile.propose(&claim, &because())?.id;
        assertion = Some(profile.review(id, verdict, &because())?.id);
    }
    profile.view(&ViewRequest::new("narrator".parse()?))?;
    project.save("before")?;
    let replace = Correction::Replace {
        assertion: assertion.unwrap(),
        with: claim.into(),
    };
    profile.correct(&replace, &because())?;

    let note = ProposedNote::new(WORD).about([subject.to_string()]);
    let proposal = MemoryProposal::new(note, SourceType::Human, WORD);
    let packet = Envelope::builder(Party::agent("scout")?, Party::agent("bryn")?, proposal);
    review.decide(
        review.receive(&packet.build(&SystemEnvironment)?)?,
        Verdict::Accepted,
        WORD,
    )?;
    project.hold(subject, &"court".parse()?, &WORD.parse()?)?;
    project.release_hold(subject)?;

    for package in [bryn.fork("branch", ForkKind::Branch)?, bryn.clone()] {
        Memory::with_indexer(package, indexer.clone()).recall(&Query::text(WORD))?;
    }
    let mut archive = Cursor::new(Vec::new());
    bryn.export_full(&mut archive)?;
    Package::from_bytes(archive.get_ref())
}

fn contains(bytes: &[u8], word: &str) -> bool {
    bytes
        .windows(word.len())
        .any(|window| window == word.as_bytes())
}

fn files(folder: &Path) -> Scan {
    fn holds(path: &Path, word: &str) -> bool {
        match std::fs::read_dir(path) {
            Ok(mut children) => children.any(|child| holds(&child.unwrap().path(), word)),
            Err(_) => contains(&std::fs::read(path).unwrap(), word),
        }
    }
    let folder = folder.to_owned();
    Box::new(move |word| holds(&folder, word))
}

/// Each store has a schema or table of its own, so that all of it can be read.
#[cfg(feature = "servers")]
mod servers {
    use sqlx::{AssertSqlSafe, Connection, PgConnection};
    use uaix_index_postgres::PostgresIndex;
    use uaix_runtime::Runtime;
    use uaix_store_postgres::PostgresStore;

    use super::*;
    use crate::backend::emulator;

    fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
        Runtime::new("scan")
            .unwrap()
            .run(Duration::from_secs(120), work)
            .unwrap()
    }

    pub(super) fn postgres(name: &str) -> (Arc<dyn Store>, Scan) {
        let (url, scan) = own_schema("disposal", name);
        (Arc::new(PostgresStore::connect(&url).unwrap()), scan)
    }

    pub(super) fn postgres_index(name: &str) -> (Arc<dyn SearchIndex>, Scan) {
        let (url, scan) = own_schema("disposal_index", name);
        (Arc::new(PostgresIndex::connect(&url).unwrap()), scan)
    }

    /// The URL of a schema, and a scan of all its tables.
    fn own_schema(prefix: &str, name: &str) -> (String, Scan) {
        let url = std::env::var("UAIX_TEST_POSTGRES").expect("UAIX_TEST_POSTGRES is set");
        let schema = format!("{prefix}_{}", name.replace('-', ""));
        let joint = if url.contains('?') { '&' } else { '?' };
        let own = format!("{url}{joint}schema={schema}");
        let scan =
            move |word: &str| run(in_rows(url.clone(), schema.clone(), word.to_owned())).unwrap();
        (own, Box::new(scan))
    }

    async fn in_rows(url: String, schema: String, word: String) -> sqlx::Result<bool> {
        let mut connection = PgConnection::connect(&url).await?;
        let tables =
            "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname = $1";
        let tables: Vec<String> = sqlx::query_scalar(tables)
            .bind(schema)
            .fetch_all(&mut connection)
            .await?;
        for table in tables {
            // A row's text has its bytes in hexadecimal.
            let sql = format!(
                "SELECT EXISTS (SELECT FROM {table} AS whole WHERE strpos(whole::text, $1) > 0
                 OR strpos(whole::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)"
            );
            if sqlx::query_scalar(AssertSqlSafe(sql))
                .bind(&word)
                .fetch_one(&mut connection)
                .await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn dynamo(name: &str) -> (Arc<dyn Store>, Scan) {
        let table = format!("uaix-disposal-{name}");
        let store = emulator(&table).unwrap();
        (
            Arc::new(store),
            Box::new(move |word| run(in_items(table.clone(), word.to_owned()))),
        )
    }

    async fn in_items(table: String, word: String) -> bool {
        let mut items = uaix_examples::emulator::client()
            .scan()
            .table_name(table)
            .into_paginator()
            .items()
            .send();
        while let Some(item) = items.next().await {
            let has_word = item.unwrap().values().any(|value| match value.as_b() {
                Ok(bytes) => contains(bytes.as_ref(), &word),
                Err(other) => format!("{other:?}").contains(&word),
            });
            if has_word {
                return true;
            }
        }
        false
    }
}
