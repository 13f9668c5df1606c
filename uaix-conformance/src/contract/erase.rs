//! `erase`, `erase_all` and `sweep`.

use uaix_core::PackageId;
use uaix_core::store::{Erasure, Incarnation, Table, Target};

use super::BULK;
use crate::check::Check;
use crate::model::{Model, NOTES, TABLE};
use crate::samples::noise;
use crate::trial::Trial;

/// A package with four revisions, of which the last is the head, and rows "1" to "4" in two tables.
fn with_history(t: &Trial, mut model: Model) -> Check<Model> {
    for text in ["1", "2", "3", "4"] {
        model = t.land(model.draft().note(text)?)?;
    }
    Ok(model)
}

fn rows(table: &str, keys: &[&str]) -> Target {
    let keys = keys.iter().map(|key| key.as_bytes().to_vec());
    Target::Rows(Table::new(table), keys.collect())
}

/// One erasure of each kind for a package [`with_history`].
fn each_kind(model: &Model) -> [Target; 3] {
    let first = model.references()[..1].to_vec();
    [
        Target::Revisions(first),
        rows(TABLE, &["1"]),
        Target::Package,
    ]
}

pub(crate) fn erased_package_leaves_nothing(t: &Trial) -> Check {
    let mut draft = with_history(t, t.blank("ada")?)?.draft().bulk(BULK, "x")?;
    for index in 0..1200 {
        draft.row("long", index.to_string(), noise(index, 1000));
    }
    let gone = t.purge(&t.land(draft)?)?;
    t.compare("after the package is erased", &gone)?;
    t.compare_listing(&t.project, &[])?;

    let reborn = t.land(gone.draft())?;
    t.compare("once its id is used again", &reborn)?;
    t.compare_receipt(&reborn, b"1")
}

pub(crate) fn erased_package_frees_its_binding_and_id(t: &Trial) -> Check {
    let gone = t.purge(&with_history(t, t.blank("ada")?)?)?;
    let heir = t.create("ada");
    let heir = heir.map_err(|mismatch| {
        let mismatch = mismatch.when("with an erased package's binding");
        mismatch.advise("erasing a package must remove its binding too")
    })?;
    // A restore brings back the id and the revision numbers.
    let restored = Model::with_id(&t.project, gone.key.package, "bea")?;
    let restored = t.land(restored.draft().note("restored")?)?;
    t.compare("under an erased package's binding", &heir)?;
    t.compare("under an erased package's id", &restored)?;
    t.compare_listing(&t.project, &[heir, restored])
}

pub(crate) fn erase_spares_other_packages(t: &Trial) -> Check {
    let mut model = with_history(t, t.blank("ada")?)?;
    let mut neighbour = t.blank("bea")?;
    neighbour.version.incarnation = model.version.incarnation;
    let neighbour = with_history(t, neighbour)?;
    for target in each_kind(&model) {
        let moment = format!("after erasing {target:?} from another package");
        t.erase(&mut model, target)?;
        t.compare(moment, &neighbour)?;
    }
    Ok(())
}

pub(crate) fn erase_takes_only_the_named_revisions(t: &Trial) -> Check {
    let mut model = with_history(t, t.blank("ada")?)?;
    let all = model.references();
    let unstored = model.draft().file(NOTES, "never committed")?;
    t.erase(
        &mut model,
        Target::Revisions(vec![all[2], unstored, all[0]]),
    )?;
    t.compare("after two revisions are erased", &model)?;

    let model = t.land(model.draft().bulk(BULK, "old")?)?;
    let old = model.references()[all.len()..].to_vec();
    let mut model = t.land(model.draft().bulk(BULK, "new")?)?;
    t.erase(&mut model, Target::Revisions(old))?;
    t.compare("after many revisions are erased", &model)
}

pub(crate) fn erase_takes_only_the_named_rows(t: &Trial) -> Check {
    let mut model = with_history(t, t.blank("ada")?)?;
    t.erase(&mut model, rows(TABLE, &["4", "absent", "2"]))?;
    t.erase(&mut model, rows("absent", &["1"]))?;
    t.erase(&mut model, rows(Table::RECEIPTS.as_str(), &["3"]))?;
    t.compare("after three rows are erased", &model)?;
    t.compare_receipt(&model, b"3")?;

    let mut draft = model.draft();
    draft.row(TABLE, "2", "written again");
    let keys: Vec<_> = (0..1200).map(|i| format!("{i}").into_bytes()).collect();
    keys.iter().for_each(|key| draft.row("long", key, key));
    let mut model = t.land(draft)?;
    let most = Target::Rows(Table::new("long"), keys[1..1100].to_vec());
    t.erase(&mut model, most)?;
    t.compare("after many rows are erased", &model)
}

pub(crate) fn erase_of_an_empty_list_takes_nothing(t: &Trial) -> Check {
    let model = with_history(t, t.blank("ada")?)?;
    for target in [Target::Revisions(Vec::new()), rows(TABLE, &[])] {
        let moment = format!("after erasing {target:?}");
        t.store.erase(&model.erasure(target))?;
        t.compare(moment, &model)?;
    }
    Ok(())
}

pub(crate) fn erase_spares_another_incarnation(t: &Trial) -> Check {
    let model = with_history(t, t.blank("ada")?)?;
    let other = Incarnation::new(model.version.incarnation.get() ^ 1);
    for target in each_kind(&model) {
        let moment = format!("after erasing {target:?} from another incarnation");
        (t.store).erase(&Erasure::new(model.key.clone(), other, target))?;
        t.compare(moment, &model)?;
    }
    let erasures = each_kind(&model).map(|target| Erasure::new(model.key.clone(), other, target));
    t.store.erase_all(&erasures)?;
    t.compare("after erase_all for another incarnation", &model)
}

pub(crate) fn erase_is_safe_to_repeat(t: &Trial) -> Check {
    let mut model = with_history(t, t.blank("ada")?)?;
    let erasures = each_kind(&model).map(|target| model.erasure(target));
    for erasure in &erasures {
        t.erase(&mut model, erasure.target.clone())?;
        t.store.erase(erasure)?;
        t.compare(format!("after erasing {:?} twice", erasure.target), &model)?;
    }
    let heir = t.create("ada")?;
    for erasure in &erasures {
        t.store.erase(erasure)?;
    }
    t.compare("after erasures from no package", &model)?;
    t.compare("in the package that has taken over the binding", &heir)
}

pub(crate) fn erasures_are_all_made(t: &Trial) -> Check {
    let mut ada = with_history(t, t.blank("ada")?)?;
    let mut bob = t.land(t.create("bob")?.draft().hidden())?;
    let [revisions, rows, package] = each_kind(&ada);
    let erasures = [
        ada.erasure(revisions),
        bob.erasure(package),
        ada.erasure(rows),
    ];
    t.store.erase_all(&[])?;
    t.store.erase_all(&erasures)?;
    ada.remove(&erasures[0].target);
    bob.remove(&erasures[1].target);
    ada.remove(&erasures[2].target);
    t.compare("after two erasures from one package", &ada)?;
    t.compare("after an erasure between them", &bob)
}

pub(crate) fn long_list_of_revisions_is_erased(t: &Trial) -> Check {
    let mut draft = t.blank("ada")?.draft().hidden();
    for index in 0..1100 {
        draft.file(NOTES, index.to_string())?;
    }
    let mut model = t.land(draft)?;
    let most = model.references()[1..1099].to_vec();
    t.erase(&mut model, Target::Revisions(most))?;
    (t.compare("after 1,098 revisions are erased at once", &model))
        .map_err(|m| m.advise("split a list that is too long for the medium, and erase every part"))
}

pub(crate) fn id_that_ends_in_0xff_is_erased(t: &Trial) -> Check {
    let advice = "the end of a prefix that ends in 0xFF must carry into the byte before";
    for run in [1, 8] {
        let [mut id, mut next] = [[0x77; 16]; 2];
        id[16 - run..].fill(0xff);
        next[16 - run..].fill(0);
        next[15 - run] += 1;
        let create = |id, binding: String| {
            let model = Model::with_id(&t.project, PackageId::from_bytes(id), &binding)?;
            t.land(model.draft().note(&binding)?.hidden())
        };
        let mut model = create(id, format!("ada {run}"))?;
        let neighbour = create(next, format!("bea {run}"))?;
        let compare =
            |moment, model: &Model| t.compare(moment, model).map_err(|m| m.advise(advice));
        compare("in a package whose id ends in 0xFF", &model)?;
        t.erase(&mut model, Target::Package)?;
        compare("once it is erased", &model)?;
        compare(
            "once its id is used again",
            &t.land(model.draft().hidden())?,
        )?;
        compare("in the package with the next id", &neighbour)?;
    }
    Ok(())
}

pub(crate) fn sweep_spares_every_package(t: &Trial) -> Check {
    let mut reserved = Model::reserved(&t.project).draft();
    reserved.row(TABLE, "kept", "for the whole project");
    let models = [
        t.create("shown")?,
        t.land(t.create("despawned")?.draft().hidden())?,
        t.land(t.blank("template")?.draft().note("shared")?.hidden())?,
        t.land(reserved)?,
    ];
    t.store.sweep(&t.project)?;
    let advice = "a sweep takes only parts of commits that never landed, and no hidden package";
    for model in &models {
        (t.compare("after a sweep", model)).map_err(|m| m.advise(advice))?;
    }
    Ok(())
}
