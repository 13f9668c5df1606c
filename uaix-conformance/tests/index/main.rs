//! The embedded index passes the index cases, and indexes with a defect do not.

mod broken;

use uaix_memory::EmbeddedIndex;

mod in_process {
    uaix_conformance::index_suite!(super::EmbeddedIndex::new());
}

mod in_folder {
    use uaix_conformance::index::{Case, check_sharing};

    use super::EmbeddedIndex;

    #[test]
    fn passes_every_case() {
        let folder = tempfile::tempdir().unwrap();
        for case in Case::all() {
            case.run(EmbeddedIndex::in_folder(folder.path())).unwrap();
        }
    }

    #[test]
    fn can_be_shared() {
        let folder = tempfile::tempdir().unwrap();
        check_sharing(|| EmbeddedIndex::in_folder(folder.path())).unwrap();
    }
}

#[test]
fn indexes_with_a_medium_each_are_not_shared() {
    uaix_conformance::index::check_sharing(EmbeddedIndex::new).unwrap_err();
}
