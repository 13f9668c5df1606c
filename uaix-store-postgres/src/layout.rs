//! The store's tables and functions.

use uaix_postgres::{Client, Layout, Statement};

pub(crate) const STORE: Layout = Layout {
    noun: "store",
    creation: "import a package",
    repair: "restore the schema from a backup",
    format_table: "uaix_format",
    migrations: &[&[
        include_str!("../migrations/1_tables.sql"),
        include_str!("../migrations/1_functions.sql"),
    ]],
};

/// A call of one of the functions that write.
pub(crate) fn write_call(client: &Client, function: &str, arguments: usize) -> Statement {
    client.write_call("uaix_begin_write", function, arguments)
}
