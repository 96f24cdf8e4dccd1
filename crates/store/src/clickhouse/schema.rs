//! Creates and upgrades the tables, and checks that an address names one whole store.

use super::shards::Shards;
use super::tables::Table;
use super::{sql, upgrade};
use crate::engine::Progress;
use crate::error::Problem;

/// A new field needs a new version, and a step that adds its columns.
const VERSION: u32 = 2;

/// Says whose database it is, in which version, and which of how many shards.
const MARKER: &str = "firstink";

/// A row of the marker: this is the shard at `place`, and the store has had `shards` of them.
struct Mark {
    shard: usize,
    version: u32,
    place: usize,
    shards: usize,
}

/// Refuses a database untouched, or makes it ready. Several processes may do this at once.
pub fn prepare(shards: &Shards, may_create: bool, progress: &Progress) -> Result<(), Problem> {
    let marks = marks(shards)?;
    if let Some(mark) = marks.iter().find(|mark| mark.version > VERSION) {
        return Err(Problem::Newer {
            found: mark.version,
            known: VERSION,
        });
    }
    let (had, listed) = (
        marks.iter().map(|mark| mark.shards).max().unwrap_or(0),
        shards.count(),
    );
    let fault = |text: String| {
        Err(Problem::Shards(
            text + "; name every shard once, always in the same order",
        ))
    };
    if let Some(Mark { shard, place, .. }) = marks.iter().find(|mark| mark.shard != mark.place) {
        return fault(format!(
            "{} is shard {}, and stands in place {}",
            shards.server(*shard),
            place + 1,
            shard + 1
        ));
    }
    if had > listed {
        return fault(format!(
            "this store has {had} shards, and the address names {listed}"
        ));
    }
    upgrade(shards, &marks, progress)?;
    if had > 0
        && had == listed
        && (0..had).all(|shard| {
            marks
                .iter()
                .any(|mark| (mark.shard, mark.shards) == (shard, had))
        })
    {
        return Ok(());
    }
    // The marks were read while another process wrote them, or else a shard has lost its data.
    let marks = self::marks(shards)?;
    if let Some(shard) = (0..had).find(|&shard| marks.iter().all(|mark| mark.shard != shard)) {
        let (server, cure) = (
            shards.server(shard),
            "restore it from a backup, or start anew under another name",
        );
        return Err(Problem::Shards(format!(
            "{server} should hold shard {} and is empty; {cure}",
            shard + 1
        )));
    }
    match (may_create, had) {
        (true, _) => create(shards),
        (false, 0) => Err(Problem::Absent),
        (false, _) => fault(format!(
            "this store has {had} shards, and only `firstink serve` and `import` add one"
        )),
    }
}

fn upgrade(shards: &Shards, marks: &[Mark], progress: &Progress) -> Result<(), Problem> {
    let is_raised = |old: &Mark| {
        marks.iter().any(|mark| {
            mark.version == VERSION && mark.shard == old.shard && mark.shards == old.shards
        })
    };
    let outdated: Vec<_> = marks.iter().filter(|mark| !is_raised(mark)).collect();
    if let Some(had) = outdated.iter().map(|mark| mark.shard + 1).max() {
        // A shard that is being added has no tables yet.
        upgrade::from_version_1(&shards.first(had), progress)?;
    }
    for old in outdated {
        let raise = format!(
            "INSERT INTO {} VALUES ({VERSION}, {}, {})",
            shards.table(MARKER),
            old.place,
            old.shards
        );
        shards.send([(old.shard, (raise, None))])?;
    }
    Ok(())
}

/// How many shards the store has had. `None` if one has been added or emptied since [`prepare`], or a newer version has come.
pub fn counts(shards: &Shards) -> Result<Option<Vec<usize>>, Problem> {
    let sql = format!(
        "SELECT DISTINCT version, shards FROM {} WHERE shards > 0",
        shards.table(MARKER)
    );
    let found = shards.select(&sql, |row, shard| {
        Ok((shard, row.u32()?, row.u32()? as usize))
    })?;
    let is_known = found
        .iter()
        .all(|&(_, version, count)| version <= VERSION && count <= shards.count());
    let is_whole =
        (0..shards.count()).all(|shard| found.contains(&(shard, VERSION, shards.count())));
    Ok((is_known && is_whole).then(|| {
        found
            .iter()
            .filter(|&&(shard, version, _)| shard == 0 && version == VERSION)
            .map(|it| it.2)
            .collect()
    }))
}

fn marks(shards: &Shards) -> Result<Vec<Mark>, Problem> {
    let sql = format!(
        "SELECT name FROM system.tables WHERE database = '{}'",
        shards.database()
    );
    let tables = shards.select(&sql, |row, shard| Ok((shard, row.text()?)))?;
    let marked: Vec<_> = tables
        .iter()
        .filter(|(_, name)| name == MARKER)
        .map(|(shard, _)| *shard)
        .collect();
    if tables.iter().any(|(shard, name)| {
        !marked.contains(shard) && Table::ALL.iter().any(|it| it.name() == name)
    }) {
        return Err(Problem::Foreign);
    }
    let sql = format!(
        "SELECT version, place, shards FROM {}",
        shards.table(MARKER)
    );
    shards.select_each(
        marked.into_iter().map(|shard| (shard, sql.clone())),
        |row, shard| {
            Ok(Mark {
                shard,
                version: row.u32()?,
                place: row.u32()? as usize,
                shards: row.u32()? as usize,
            })
        },
    )
}

fn create(shards: &Shards) -> Result<(), Problem> {
    // A user who is given a database need not be allowed to make one.
    let exists = format!(
        "SELECT count() FROM system.databases WHERE name = '{}'",
        shards.database()
    );
    if shards.total(&exists)? < shards.count() {
        shards.run(&format!(
            "CREATE DATABASE IF NOT EXISTS {}",
            sql::column(shards.database())
        ))?;
    }
    let marker = shards.table(MARKER);
    let columns = "(version UInt32, place UInt32, shards UInt32)";
    shards.run(&format!(
        "CREATE TABLE IF NOT EXISTS {marker} {columns} ENGINE = MergeTree ORDER BY version"
    ))?;
    // A 2xx promises that a record is on disk. Old versions have no such setting.
    let settings = "SELECT count() FROM system.merge_tree_settings WHERE name IN ('fsync_after_insert', 'min_compress_block_size')";
    let all_have_both = shards.total(settings)? == 2 * shards.count();
    // With small blocks, less has to be unpacked to find one row.
    let newer =
        ", fsync_after_insert = 1, fsync_part_directory = 1, min_compress_block_size = 4096";
    let sync = if all_have_both { newer } else { "" };
    for table in Table::ALL {
        shards.run(&format!(
            "CREATE TABLE IF NOT EXISTS {} {}{sync}",
            shards.table(table.name()),
            table.definition()
        ))?;
    }
    let mark = |shard, count| {
        (
            shard,
            (
                format!("INSERT INTO {marker} VALUES ({VERSION}, {shard}, {count})"),
                None,
            ),
        )
    };
    for shard in 0..shards.count() {
        if marks(shards)?
            .iter()
            .any(|mark| mark.shard == shard && mark.place != shard)
        {
            return Err(Problem::Shards(format!(
                "{} is named twice",
                shards.server(shard)
            )));
        }
        shards.send([mark(shard, 0)])?;
    }
    // Only now, so that a shard without a mark is known to have lost it.
    shards
        .send((0..shards.count()).map(|shard| mark(shard, shards.count())))
        .map(drop)
}
