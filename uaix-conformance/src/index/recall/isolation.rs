//! What a caller may not see neither shows nor crowds out what it may.

use std::iter::repeat_n;

use uaix_core::Sensitivity;
use uaix_memory::{Context, Note, Query};

use super::{Toy, Trial, finds, persona};
use crate::check::Check;

/// More than are taken of the nearest vectors.
const CROWD: usize = 250;
const SEEN: &str = "a silent night";

pub(crate) fn no_hit_crosses_a_package_or_project(t: &Trial) -> Check {
    let (engine, source, toy) = (t.engine(), persona()?, Toy::named("one"));
    let packages = [
        (t.import(&engine, "a", "odile", &source)?, "silent gulls"),
        (t.import(&engine, "b", "odile", &source)?, "silent bells"),
        (t.import(&engine, "a", "tam", &persona()?)?, "silent waves"),
    ];
    for (package, text) in &packages {
        t.memory(package, None).remember([Note::new(*text)])?;
    }
    for (package, text) in packages.iter().chain(&packages) {
        finds(&t.memory(package, None), Query::text("silent"), &[text])?;
        finds(
            &t.memory(package, Some(&toy)),
            Query::text("listen"),
            &[text],
        )?;
    }
    Ok(())
}

pub(crate) fn context_applies_before_the_top_k(t: &Trial) -> Check {
    let (package, tam, bea) = (
        t.package()?,
        Context::player("tam")?,
        Context::player("bea")?,
    );
    let crowd = repeat_n(Note::new("silent").context(bea), CROWD);
    let notes = crowd.chain([Note::new(SEEN).context(tam.clone())]);
    t.memory(&package, None).remember(notes)?;
    for (model, word) in [(None, "silent"), (Some(&Toy::named("one")), "listen")] {
        let (memory, query) = (t.memory(&package, model), Query::text(word).limit(1));
        finds(&memory, query.clone().all_contexts(), &["silent"])?;
        finds(&memory, query.clone().context(tam.clone()), &[SEEN])?;
        finds(&memory, query, &[])?;
    }
    Ok(())
}

pub(crate) fn clearance_applies_before_the_top_k(t: &Trial) -> Check {
    let package = t.package()?;
    let crowd = repeat_n(Note::new("silent").sensitivity(Sensitivity::Private), CROWD);
    t.memory(&package, None)
        .remember(crowd.chain([Note::new(SEEN)]))?;
    let public = package.with_clearance(Sensitivity::Public);
    for (model, word) in [(None, "silent"), (Some(&Toy::named("one")), "listen")] {
        let query = Query::text(word).limit(1);
        finds(&t.memory(&package, model), query.clone(), &["silent"])?;
        finds(&t.memory(&public, model), query, &[SEEN])?;
    }
    Ok(())
}
