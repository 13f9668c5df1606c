//! Turns the catalog into test functions.

use uaix_core::store::Store;

use crate::Case;

/// Defines one test for each [`Case`], under the case's name.
///
/// The expression is evaluated once in each test, and gives any `Store + 'static`. Attributes
/// before it go on every test. To test several stores, call the macro in a module for each.
///
/// ```
/// use uaix_core::store::MemoryStore;
///
/// mod plain {
///     uaix_conformance::suite!(super::MemoryStore::new());
/// }
///
/// mod on_request {
///     uaix_conformance::suite!(#[ignore = "needs a server"] super::MemoryStore::new());
/// }
/// # fn main() {}
/// ```
///
/// [`in_temp_folder`](crate::in_temp_folder) and [`with_guard`](crate::with_guard) keep a folder or
/// a server alive for as long as the store.
#[macro_export]
macro_rules! suite {
    ($($input:tt)+) => {
        $crate::__tests! { @attributes [__catalog run_as_test] [] $($input)+ }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    // An expression may itself open with an attribute, so they are taken off one at a time.
    (@attributes $suite:tt [$($taken:tt)*] #[$($attribute:tt)*] $($rest:tt)+) => {
        $crate::__tests! { @attributes $suite [$($taken)* #[$($attribute)*]] $($rest)+ }
    };
    (@attributes [$catalog:ident $($run:ident)::+] $taken:tt $store:expr $(,)?) => {
        $crate::$catalog! { [$crate::__tests] @all [$($run)::+] $taken [$store] }
    };
    (@all $run:tt $taken:tt [$store:expr] $($part:ident::$module:ident { $($name:ident: $rule:literal,)+ })+) => {
        $($($crate::__tests! { @one $run $taken $name $store })+)+
    };
    (@one [$($run:ident)::+] [$($taken:tt)*] $name:ident $store:expr) => {
        #[test]
        $($taken)*
        fn $name() {
            $crate::$($run)::+(::core::stringify!($name), $store);
        }
    };
}

/// The body of each test that [`suite!`] defines.
#[track_caller]
pub fn run_as_test(name: &str, store: impl Store + 'static) {
    let case = Case::named(name).expect("tests and cases come from one catalog");
    if let Err(failure) = case.run(store) {
        panic!("{failure}");
    }
}
