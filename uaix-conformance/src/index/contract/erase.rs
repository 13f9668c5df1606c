//! What an erasure takes, and what it leaves.

use uaix_core::memory::Erased;

use super::{Trial, id, vector};
use crate::check::Check;

pub(crate) fn erasing_entries_takes_every_shelf(t: &Trial) -> Check {
    leaves(t, Erased::Entries(&[]), &[1, 2, 3])
}

pub(crate) fn erasing_entries_takes_only_their_vectors(t: &Trial) -> Check {
    leaves(t, Erased::Entries(&[id(3), id(9), id(1)]), &[2])
}

pub(crate) fn erasing_a_package_takes_all_of_it(t: &Trial) -> Check {
    leaves(t, Erased::Package, &[])
}

/// Erases from the first package, which must then have no shelf, and only the vectors `left`.
fn leaves(t: &Trial, erased: Erased<'_>, left: &[usize]) -> Check {
    let ([package, ..], shelves) = (t.packages()?, t.shelves()?);
    t.index.erase(&package, erased)?;
    for shelf in &shelves {
        let vectors = [1, 2, 3].map(|number| vector(number, number as f32));
        t.keep(shelf, vectors.into_iter().filter(|_| shelf.model.is_some()))?;
    }
    for _ in 0..2 {
        t.index.erase(&package, erased)?;
        for shelf in &shelves {
            let (reached, words, vectors) = match shelf.package == package {
                true => (None, &[][..], left),
                false => (Some("kept"), &["kept"][..], &[1, 2, 3][..]),
            };
            t.holds(shelf, reached, words)?;
            if let Some(model) = &shelf.model {
                t.has_vectors(&shelf.package, model, vectors)?;
            }
        }
    }
    t.keep(&shelves[0], [])?;
    t.holds(&shelves[0], Some("kept"), &["kept"])
}
