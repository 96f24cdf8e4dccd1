//! Checks that an address names one whole store, and has it created or upgraded.

use super::connection::Statement;
use super::create::create_tables;
use super::shards::Shards;
use super::tables::Table;
use super::upgrade;
use crate::engine::{IfMissing, Progress};
use crate::error::ErrorKind;

/// A new field needs no new version, since [`prepare`] adds its columns.
const VERSION: u32 = 2;

/// A row of the marker table.
#[derive(Clone, Copy, PartialEq)]
struct Marker {
    /// The position, in the address, of the server that has this row.
    shard: usize,
    version: u32,
    /// Which shard the server says that it is.
    place: usize,
    /// How many shards the store had when the row was written. It is 0 while they are being created.
    shard_count: usize,
}

impl Marker {
    fn current(shard: usize, shard_count: usize) -> Self {
        Self {
            shard,
            version: VERSION,
            place: shard,
            shard_count,
        }
    }
}

/// Makes a database ready for use, or refuses it and leaves it untouched. Several processes may do this at once.
pub fn prepare(
    shards: &Shards,
    if_missing: IfMissing,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let markers = read_markers(shards)?;
    let stored_count = markers.iter().map(|it| it.shard_count).max().unwrap_or(0);
    check_address(shards, &markers, stored_count)?;
    upgrade(shards, &markers, progress)?;

    let is_finished = |shard| {
        let mut own = markers.iter().filter(|marker| marker.shard == shard);
        own.any(|marker| marker.shard_count == shards.count())
    };
    if (0..shards.count()).all(is_finished) {
        return upgrade::add_new_columns(shards);
    }
    // The markers were read while another process wrote them, or else a shard has lost its data.
    let markers = read_markers(shards)?;
    let is_empty = |&shard: &usize| markers.iter().all(|marker| marker.shard != shard);
    if let Some(shard) = (0..stored_count).find(is_empty) {
        return Err(ErrorKind::Shards(format!(
            "{} should hold shard {} and is empty; restore it from a backup, or start anew under another name",
            shards.server(shard),
            shard + 1
        )));
    }
    match if_missing {
        IfMissing::Create => create(shards),
        IfMissing::Fail if stored_count == 0 => Err(ErrorKind::NotFound),
        IfMissing::Fail => Err(wrong_shards(&format!(
            "this store has {stored_count} shards, and only `firstink serve` and `import` add one"
        ))),
    }
}

/// Each number of shards that the store has had. `None` if a shard has been added or emptied since
/// [`prepare`], or a newer version has come.
pub fn past_counts(shards: &Shards) -> Result<Option<Vec<usize>>, ErrorKind> {
    let markers = select_markers(shards, 0..shards.count())?;
    let is_known =
        |marker: &Marker| marker.version <= VERSION && marker.shard_count <= shards.count();
    let is_ready = |shard| markers.contains(&Marker::current(shard, shards.count()));
    if !markers.iter().all(is_known) || !(0..shards.count()).all(is_ready) {
        return Ok(None);
    }
    let was_count = |&count: &usize| markers.contains(&Marker::current(0, count));
    Ok(Some((1..=shards.count()).filter(was_count).collect()))
}

fn check_address(
    shards: &Shards,
    markers: &[Marker],
    stored_count: usize,
) -> Result<(), ErrorKind> {
    if let Some(marker) = markers.iter().find(|marker| marker.version > VERSION) {
        return Err(ErrorKind::NewerSchema {
            found: marker.version,
            known: VERSION,
        });
    }
    if let Some(marker) = markers.iter().find(|marker| marker.shard != marker.place) {
        return Err(wrong_shards(&format!(
            "{} is shard {}, and stands in place {}",
            shards.server(marker.shard),
            marker.place + 1,
            marker.shard + 1
        )));
    }
    if stored_count > shards.count() {
        return Err(wrong_shards(&format!(
            "this store has {stored_count} shards, and the address names {}",
            shards.count()
        )));
    }
    Ok(())
}

fn wrong_shards(cause: &str) -> ErrorKind {
    ErrorKind::Shards(format!(
        "{cause}; name every shard once, always in the same order"
    ))
}

fn upgrade(shards: &Shards, markers: &[Marker], progress: &Progress) -> Result<(), ErrorKind> {
    let raised = markers
        .iter()
        .map(|old| Marker::current(old.shard, old.shard_count));
    let missing: Vec<_> = raised.filter(|marker| !markers.contains(marker)).collect();
    // A shard that is being added has no tables yet.
    let Some(old_count) = missing.iter().map(|marker| marker.shard + 1).max() else {
        return Ok(());
    };
    upgrade::from_version_1(&shards.first(old_count), progress)?;
    write_markers(shards, missing)
}

fn create(shards: &Shards) -> Result<(), ErrorKind> {
    create_tables(shards)?;
    // The shards that were there before may be older than a field.
    upgrade::add_new_columns(shards)?;
    for shard in 0..shards.count() {
        let markers = select_markers(shards, [shard])?;
        if markers.iter().any(|marker| marker.place != shard) {
            let server = shards.server(shard);
            return Err(ErrorKind::Shards(format!("{server} is named twice")));
        }
        write_markers(shards, [Marker::current(shard, 0)])?;
    }
    // The count is written only now, so that a shard without a marker is known to have lost it.
    let finished = (0..shards.count()).map(|shard| Marker::current(shard, shards.count()));
    write_markers(shards, finished)
}

/// The markers of the shards that have any. Fails if the database is another program's.
fn read_markers(shards: &Shards) -> Result<Vec<Marker>, ErrorKind> {
    let query = format!(
        "SELECT name FROM system.tables WHERE database = '{}' AND name IN ({})",
        shards.database(),
        Table::names_in_sql(&Table::ALL)
    );
    let tables = shards.select(&query, |row, shard| Ok((shard, row.text()?)))?;
    let marked: Vec<_> = tables
        .iter()
        .filter(|(_, name)| name == Table::Marker.name())
        .map(|(shard, _)| *shard)
        .collect();
    if tables.iter().any(|(shard, _)| !marked.contains(shard)) {
        return Err(ErrorKind::ForeignDatabase);
    }
    select_markers(shards, marked)
}

fn select_markers(
    shards: &Shards,
    from: impl IntoIterator<Item = usize>,
) -> Result<Vec<Marker>, ErrorKind> {
    let table = shards.table(Table::Marker);
    let query = format!("SELECT DISTINCT version, place, shards FROM {table}");
    let queries = from.into_iter().map(|shard| (shard, query.clone()));
    shards.select_each(queries, |row, shard| {
        Ok(Marker {
            shard,
            version: row.u32()?,
            place: row.u32()? as usize,
            shard_count: row.u32()? as usize,
        })
    })
}

fn write_markers(
    shards: &Shards,
    markers: impl IntoIterator<Item = Marker>,
) -> Result<(), ErrorKind> {
    let table = shards.table(Table::Marker);
    let inserts = markers.into_iter().map(|marker| {
        let values = format!(
            "({}, {}, {})",
            marker.version, marker.place, marker.shard_count
        );
        let insert = Statement::new(format!("INSERT INTO {table} VALUES {values}"));
        (marker.shard, insert)
    });
    shards.write(Table::Marker, inserts)
}
