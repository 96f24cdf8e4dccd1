//! What goes into the table `keys`.

use firstink_analysis::{JOIN_KEYS, KeyKind};
use firstink_core::{Field, Record};

use super::row::{self, Location, hash};
use super::shards::Shards;
use super::tables::Table;
use crate::error::ErrorKind;

/// Ids that records are joined on share their hashes with the records' own ids. A turn's id is hashed apart from them.
pub fn hash_of(kind: KeyKind, id: &str) -> u64 {
    if kind == KeyKind::Turn {
        of_turn(id)
    } else {
        hash(id)
    }
}

pub fn of_turn(id: &str) -> u64 {
    hash(&format!("turn {id}"))
}

/// Returns the hashes of a record's id and keys, each once.
pub fn of_record(record: &Record) -> Vec<u64> {
    let fields = [Field::Id].iter().chain(JOIN_KEYS);
    let mut hashes: Vec<_> = fields.filter_map(|&it| record.text(it)).map(hash).collect();
    hashes.extend(record.text(Field::TurnId).map(of_turn));
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Takes the location of a record, with the hash of one of its keys.
pub fn insert(
    shards: &Shards,
    keys: impl Iterator<Item = (Location, u64)>,
) -> Result<(), ErrorKind> {
    let rows = keys.map(|(location, key)| {
        let mut row = location.row();
        row.put(key.to_le_bytes())
            .put((location.shard as u16).to_le_bytes());
        let shard = shards.home_shard(key);
        (Location { shard, ..location }, row)
    });
    row::insert(shards, Table::Keys, rows)
}
