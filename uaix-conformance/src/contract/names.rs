//! Names and keys are compared whole, byte for byte, in reading and in erasing.

use std::ops::Bound;

use uaix_core::store::{RowQuery, Table, Target};
use uaix_core::{PackageId, SystemEnvironment, limits};

use crate::check::{Check, same_rows};
use crate::model::{Model, TABLE};
use crate::samples::{NAMES, noise};
use crate::trial::{PAGE, Trial};

/// The names that are erased, one at a time: each would take others with it in a sloppy store.
const ERASED: [usize; 3] = [0, 4, 5];

fn compare_all(t: &Trial, moment: &str, models: &[Model]) -> Check {
    let mut named = NAMES.iter().zip(models);
    named.try_for_each(|(name, model)| t.compare(format_args!("{moment}, for {name:?}"), model))
}

fn purge_some(t: &Trial, models: &mut [Model]) -> Check {
    compare_all(t, "with all in place", models)?;
    for index in ERASED {
        models[index] = t.purge(&models[index])?;
        compare_all(t, &format!("once {:?} is erased", NAMES[index]), models)?;
    }
    Ok(())
}

pub(crate) fn projects_share_nothing(t: &Trial) -> Check {
    let ours = t.create("ada")?;
    let mut theirs = Model::with_id(&t.project_with("/other")?, ours.key.package, "ada")?;
    // With one incarnation too, only the project tells the two apart.
    theirs.version.incarnation = ours.version.incarnation;
    theirs.must_lack(&ours);
    t.compare("in a project that lacks another's package", &theirs)?;
    t.compare_listing(&theirs.key.project, &[])?;

    let theirs = t.land(theirs.draft().note("theirs")?)?;
    let mut theirs = t.land(theirs.draft().note("theirs again")?)?;
    t.compare("with one id and binding in two projects", &theirs)?;
    t.compare_receipt(&theirs, b"ada")?;
    let first = theirs.references()[..1].to_vec();
    t.erase(&mut theirs, Target::Revisions(first))?;
    let keys = vec![b"ada".to_vec()];
    t.erase(&mut theirs, Target::Rows(Table::new(TABLE), keys))?;
    t.compare("after writes and erasures in another project", &ours)?;
    t.purge(&theirs)?;
    t.compare("after a purge in another project", &ours)
}

pub(crate) fn project_ids_are_compared_whole(t: &Trial) -> Check {
    let id = PackageId::mint(&SystemEnvironment);
    let mut models = Vec::new();
    for name in NAMES {
        let model = Model::with_id(&t.project_with(&format!("/{name}"))?, id, "ada")?;
        let landed = t.land(model.draft().note(name)?);
        models.push(landed.map_err(|m| m.when(format_args!("in the new project {name:?}")))?);
    }
    purge_some(t, &mut models)?;
    for model in &models {
        t.compare_listing(&model.key.project, std::slice::from_ref(model))?;
    }
    t.compare_listing(&t.project, &[])
}

pub(crate) fn bindings_are_compared_whole(t: &Trial) -> Check {
    let create = |name| (t.create(name)).map_err(|m| m.when(format!("for the binding {name:?}")));
    let mut models = NAMES.into_iter().map(create).collect::<Check<Vec<_>>>()?;
    purge_some(t, &mut models)?;
    t.compare_listing(&t.project, &models)
}

pub(crate) fn table_names_are_compared_whole(t: &Trial) -> Check {
    let mut draft = t.blank("ada")?.draft();
    for name in NAMES {
        draft.row(name, "key", name);
    }
    // These meet rows above if a name and a key are joined, with or without a separator.
    for key in ["_1key", "1#key", "1/key", "#1key", "#1#key", "/1/key"] {
        draft.row("a", key, "of the shortest name");
    }
    let mut model = t.land(draft)?;
    t.compare("with all in place", &model)?;
    for name in ERASED.map(|index| NAMES[index]) {
        let target = Target::Rows(Table::new(name), vec![b"key".to_vec()]);
        t.erase(&mut model, target)?;
        t.compare(format_args!("once a row of {name:?} is erased"), &model)?;
    }
    Ok(())
}

pub(crate) fn row_keys_are_compared_whole(t: &Trial) -> Check {
    let mut draft = t.blank("ada")?.draft();
    for name in NAMES {
        draft.row(Table::RECEIPTS.as_str(), name, name);
    }
    let mut model = t.land(draft)?;
    for row in model.rows(&Table::RECEIPTS) {
        let mut query = RowQuery::new(Table::RECEIPTS, PAGE);
        query.lower = Bound::Included(row.key.clone());
        query.upper = query.lower.clone();
        same_rows("a range of one key", &[row], &t.scan(&model.key, query)?)?;
    }
    for erased in ERASED.map(|index| NAMES[index]) {
        let target = Target::Rows(Table::RECEIPTS, vec![erased.into()]);
        t.erase(&mut model, target)?;
        t.compare(format_args!("once the row {erased:?} is erased"), &model)?;
        for name in NAMES {
            t.compare_receipt(&model, name.as_bytes())?;
        }
    }
    Ok(())
}

pub(crate) fn longest_names_are_kept_whole(t: &Trial) -> Check {
    // The two of each kind differ only in their last byte.
    let filled = |length: usize, last: char| format!("{}{last}", "x".repeat(length - 1));
    let mut models = Vec::new();
    for (in_project, in_binding) in [('1', '1'), ('1', '2'), ('2', '1')] {
        let room = limits::NAME_BYTES - t.project.as_str().len();
        let project = t.project_with(&filled(room, in_project))?;
        let mut draft = Model::new(&project, &filled(limits::NAME_BYTES, in_binding))?.draft();
        for last in ['1', '2'] {
            let stem = filled(limits::PATH_BYTES - ".uai/.uai".len(), last);
            draft.file(&format!(".uai/{stem}.uai"), &stem)?;
            for end in [0, 0xff] {
                let key = [noise(0, limits::ROW_KEY_BYTES - 1), vec![end]].concat();
                draft.row(&filled(300, last), key, format!("{last} {end}"));
            }
        }
        models.push(t.land(draft)?);
    }
    let mut models = models.iter();
    models.try_for_each(|model| t.compare("with every name at its longest", model))
}

pub(crate) fn project_and_binding_never_run_together(t: &Trial) -> Check {
    let advice = "in a key, put its length before the project's id";
    let short = t.project_with("/acme")?;
    for separator in ["", "/", ":", "::", "#", "|", ".", "-", "_"] {
        let long = t.project_with(&format!("/acme{separator}eu"))?;
        let first = t.land(Model::new(&long, "ada")?.draft().hidden())?;
        let second = Model::new(&short, &format!("eu{separator}ada"))?;
        let compared = t.land(second.draft().hidden()).and_then(|second| {
            t.compare_binding(&first)?;
            t.compare_binding(&second)
        });
        let moment = format!("with two projects and bindings that {separator:?} joins alike");
        compared.map_err(|m| m.when(moment).advise(advice))?;
    }
    Ok(())
}

pub(crate) fn table_and_key_never_run_together(t: &Trial) -> Check {
    let mut draft = t.blank("ada")?.draft();
    let marks = (' '..='~').filter(|mark| !mark.is_alphanumeric());
    for separator in marks.map(String::from).chain(["".into(), "::".into()]) {
        draft.row("chat", format!("bob{separator}key"), "of the short name");
        draft.row(&format!("chat{separator}bob"), "key", "of the long name");
    }
    (t.compare_tables(&t.land(draft)?))
        .map_err(|m| m.advise("in a key, put its length before the table's name"))
}
