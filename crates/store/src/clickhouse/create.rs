//! Creates the tables that a shard lacks.

use firstink_net::BaseUrl;

use super::connection::Connection;
use super::shards::Shards;
use super::tables::{Table, TableContext};
use crate::error::ErrorKind;

/// Creates the tables on every replica, so all must be running. A shard with several replicas gets replicated tables.
pub fn create_tables(shards: &Shards) -> Result<(), ErrorKind> {
    let connection = shards.connection();
    for shard in shards.iter() {
        let servers = shard.all_servers();
        for &server in &servers {
            connection.create_database(server)?;
            let context = TableContext {
                database: shards.database(),
                is_replicated: servers.len() > 1,
                has_newer_settings: has_newer_settings(connection, server)?,
            };
            for table in Table::ALL {
                connection.run(server, &table.create_statement(&context))?;
            }
        }
    }
    Ok(())
}

/// Whether a server has the table settings that ClickHouse 18 lacks.
pub fn has_newer_settings(connection: &Connection, server: &BaseUrl) -> Result<bool, ErrorKind> {
    let query = "SELECT name FROM system.merge_tree_settings \
                 WHERE name IN ('fsync_after_insert', 'min_compress_block_size')";
    Ok(connection.select(server, query, |row| row.text())?.len() == 2)
}
