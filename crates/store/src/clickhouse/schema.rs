//! Checks that an address names one whole store, and has it created or upgraded.

use super::connection::Statement;
use super::create::create_tables;
use super::replicas::Creation;
use super::shards::Shards;
use super::tables::Table;
use super::upgrade;
use crate::engine::Progress;
use crate::error::Problem;

/// A new field needs no new version, since [`prepare`] adds its columns.
const VERSION: u32 = 2;

/// A row of the marker table.
#[derive(Clone, Copy, PartialEq)]
struct Mark {
    /// Where the address names the server that has this row.
    shard: usize,
    version: u32,
    /// Which shard the server is.
    place: usize,
    /// How many shards the store had when the row was written. It is 0 while they are being created.
    shard_count: usize,
}

impl Mark {
    fn current(shard: usize, shard_count: usize) -> Self {
        Self {
            shard,
            version: VERSION,
            place: shard,
            shard_count,
        }
    }
}

/// Refuses a database untouched, or makes it ready. Several processes may do this at once.
pub fn prepare(shards: &Shards, creation: Creation, progress: &Progress) -> Result<(), Problem> {
    let marks = read_marks(shards)?;
    let stored_count = marks.iter().map(|it| it.shard_count).max().unwrap_or(0);
    check_address(shards, &marks, stored_count)?;
    upgrade(shards, &marks, progress)?;

    let is_finished = |shard| {
        let mut own = marks.iter().filter(|mark| mark.shard == shard);
        own.any(|mark| mark.shard_count == shards.count())
    };
    if (0..shards.count()).all(is_finished) {
        return upgrade::add_new_columns(shards);
    }
    // The marks were read while another process wrote them, or else a shard has lost its data.
    let marks = read_marks(shards)?;
    let is_empty = |&shard: &usize| marks.iter().all(|mark| mark.shard != shard);
    if let Some(shard) = (0..stored_count).find(is_empty) {
        return Err(Problem::Shards(format!(
            "{} should hold shard {} and is empty; restore it from a backup, or start anew under another name",
            shards.server(shard),
            shard + 1
        )));
    }
    match creation {
        Creation::Allowed => create(shards),
        Creation::Forbidden if stored_count == 0 => Err(Problem::Absent),
        Creation::Forbidden => Err(wrong_shards(&format!(
            "this store has {stored_count} shards, and only `firstink serve` and `import` add one"
        ))),
    }
}

/// Each number of shards that the store has had. `None` if a shard has been added or emptied since
/// [`prepare`], or a newer version has come.
pub fn past_counts(shards: &Shards) -> Result<Option<Vec<usize>>, Problem> {
    let marks = select_marks(shards, 0..shards.count())?;
    let is_known = |mark: &Mark| mark.version <= VERSION && mark.shard_count <= shards.count();
    let is_ready = |shard| marks.contains(&Mark::current(shard, shards.count()));
    if !marks.iter().all(is_known) || !(0..shards.count()).all(is_ready) {
        return Ok(None);
    }
    let was_count = |&count: &usize| marks.contains(&Mark::current(0, count));
    Ok(Some((1..=shards.count()).filter(was_count).collect()))
}

fn check_address(shards: &Shards, marks: &[Mark], stored_count: usize) -> Result<(), Problem> {
    if let Some(mark) = marks.iter().find(|mark| mark.version > VERSION) {
        return Err(Problem::Newer {
            found: mark.version,
            known: VERSION,
        });
    }
    if let Some(mark) = marks.iter().find(|mark| mark.shard != mark.place) {
        return Err(wrong_shards(&format!(
            "{} is shard {}, and stands in place {}",
            shards.server(mark.shard),
            mark.place + 1,
            mark.shard + 1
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

fn wrong_shards(cause: &str) -> Problem {
    Problem::Shards(format!(
        "{cause}; name every shard once, always in the same order"
    ))
}

fn upgrade(shards: &Shards, marks: &[Mark], progress: &Progress) -> Result<(), Problem> {
    let raised = marks
        .iter()
        .map(|old| Mark::current(old.shard, old.shard_count));
    let missing: Vec<_> = raised.filter(|mark| !marks.contains(mark)).collect();
    // A shard that is being added has no tables yet.
    let Some(old_count) = missing.iter().map(|mark| mark.shard + 1).max() else {
        return Ok(());
    };
    upgrade::from_version_1(&shards.first(old_count), progress)?;
    write_marks(shards, missing)
}

fn create(shards: &Shards) -> Result<(), Problem> {
    create_tables(shards)?;
    // The shards that were there before may be older than a field.
    upgrade::add_new_columns(shards)?;
    for shard in 0..shards.count() {
        let marks = select_marks(shards, [shard])?;
        if marks.iter().any(|mark| mark.place != shard) {
            let server = shards.server(shard);
            return Err(Problem::Shards(format!("{server} is named twice")));
        }
        write_marks(shards, [Mark::current(shard, 0)])?;
    }
    // The count is written only now, so that a shard without a mark is known to have lost it.
    let finished = (0..shards.count()).map(|shard| Mark::current(shard, shards.count()));
    write_marks(shards, finished)
}

/// The marks of the shards that have any. Fails if the database is another program's.
fn read_marks(shards: &Shards) -> Result<Vec<Mark>, Problem> {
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
        return Err(Problem::Foreign);
    }
    select_marks(shards, marked)
}

fn select_marks(
    shards: &Shards,
    from: impl IntoIterator<Item = usize>,
) -> Result<Vec<Mark>, Problem> {
    let marker = shards.table(Table::Marker);
    let query = format!("SELECT DISTINCT version, place, shards FROM {marker}");
    let queries = from.into_iter().map(|shard| (shard, query.clone()));
    shards.select_each(queries, |row, shard| {
        Ok(Mark {
            shard,
            version: row.u32()?,
            place: row.u32()? as usize,
            shard_count: row.u32()? as usize,
        })
    })
}

fn write_marks(shards: &Shards, marks: impl IntoIterator<Item = Mark>) -> Result<(), Problem> {
    let marker = shards.table(Table::Marker);
    let inserts = marks.into_iter().map(|mark| {
        let values = format!("({}, {}, {})", mark.version, mark.place, mark.shard_count);
        let insert = Statement::new(format!("INSERT INTO {marker} VALUES {values}"));
        (mark.shard, insert)
    });
    shards.write(Table::Marker, inserts)
}
