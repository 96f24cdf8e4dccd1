//! Works out the joined rows around records that have come or gone, for either engine.
//!
//! It follows their ids to every record that they could be joined with, or share a turn with. Those
//! records then join just as they would among all others.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::LazyLock;

use firstink_analysis::table::{Block, blocks_of};
use firstink_analysis::{CrowdedKeys, KeyKind, join_partial};
use firstink_core::{Field, Record, Value};

use crate::error::ErrorKind;
use crate::record_cells::id_of;

/// What the joiner reads of a record. A rhythm is large, and no row has it.
pub static JOINED_FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let all = Field::ALL.iter().copied();
    all.filter(|&field| field != Field::Rhythm).collect()
});

/// The fields by which the joiner finds a record's relatives.
pub fn key_fields() -> Vec<Field> {
    KeyKind::ALL
        .iter()
        .flat_map(|kind| kind.fields())
        .copied()
        .collect()
}

/// At most this many records are held in memory at one time.
const MAX_RECORDS: usize = 60_000;

/// Their texts and spans have a limit too, since a record can be a hundred times the usual size.
const MAX_BYTES: usize = 64 << 20;

/// Records are fetched this many at a time, so that those limits are not overrun by much.
const FETCH_SIZE: usize = 4_000;

/// No request or turn is a longer chain of ids than this, from its first record to its last.
const MAX_LINKS: usize = 12;

pub type Key = (KeyKind, String);

/// The records that have one key.
pub struct Holders<Location> {
    /// Whether there are over [`MAX_RECORDS_PER_KEY`](firstink_analysis::MAX_RECORDS_PER_KEY).
    pub is_crowded: bool,
    /// Where the records lie. For a crowded key, this lists only those that may have been joined on it before it
    /// became crowded.
    pub locations: Vec<Location>,
}

/// Counts the bytes of the records that are held in memory.
#[derive(Default)]
pub struct MemoryBudget {
    used_bytes: usize,
}

impl MemoryBudget {
    /// Counts a record, and says whether the total is still within the limit.
    pub fn try_add(&mut self, record: &Record) -> bool {
        let bytes = |(_, value): (Field, &Value)| match value {
            Value::Text(text) => text.len(),
            Value::Map(map) => map.iter().map(|(key, text)| key.len() + text.len()).sum(),
            Value::Spans(spans) => spans.iter().map(|it| size_of_val(it) + it.name.len()).sum(),
            _ => 0,
        };
        self.used_bytes += record.iter().map(bytes).sum::<usize>();
        self.used_bytes <= MAX_BYTES
    }
}

/// How the joiner finds an engine's records.
pub trait Lookup {
    /// Where a record lies.
    type Location: Copy + Ord + Hash;

    /// Returns the holders of each key, in the order of `keys`.
    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<Self::Location>>, ErrorKind>;

    /// The records that lie there, with their [`JOINED_FIELDS`].
    fn records(
        &self,
        locations: Vec<Self::Location>,
    ) -> Result<Vec<(Self::Location, Record)>, ErrorKind>;
}

/// Some records, with all that they are linked to.
pub struct Neighbourhood<Location> {
    records: Vec<(Location, Record)>,
    crowded: CrowdedKeys,
    /// The records from this index on lie so far out that their own relatives may be absent.
    fringe_start: usize,
}

impl<Location: Copy + Ord + Hash> Neighbourhood<Location> {
    /// Collects what is linked to the `new` records, and to the keys of those that are `gone`. Returns `None` if that
    /// is too many records, and the caller must then try smaller parts.
    pub fn find(
        lookup: &impl Lookup<Location = Location>,
        new: Vec<(Location, Record)>,
        gone: &[Record],
    ) -> Result<Option<Self>, ErrorKind> {
        let may_be_split = new.len() + gone.len() > 1;
        let mut search = Search::around(new);
        let mut keys = search.new_keys(0, gone);
        let mut fringe_start = 0;
        // The search goes twice as far as the longest chain, so each record within one chain's length
        // has its whole request.
        for link in 0..2 * MAX_LINKS {
            let known = search.records.len();
            if link <= MAX_LINKS {
                fringe_start = known;
            }
            if !search.follow(lookup, &keys)? {
                if may_be_split {
                    return Ok(None);
                }
                // A single record cannot be split up, so it is joined with what has been found.
                return Ok(Some(search.finish(fringe_start)));
            }
            keys = search.new_keys(known, &[]);
            if keys.is_empty() {
                fringe_start = search.records.len();
                break;
            }
        }
        Ok(Some(search.finish(fringe_start)))
    }

    /// The joined rows. `serial_of` numbers the row of each record, or gives `None` for one that needs no new row.
    pub fn rows(
        mut self,
        mut serial_of: impl FnMut(Location, &Record) -> Option<u64>,
    ) -> Vec<Block> {
        let locations: HashMap<_, _> = self.records[..self.fringe_start]
            .iter()
            .map(|(location, record)| (id_of(record).to_owned(), *location))
            .collect();
        // Steps of a turn that have no time count in the order in which they were stored.
        self.records.sort_unstable_by_key(|(location, _)| *location);
        let records = self.records.into_iter().map(|(_, record)| record);
        let requests = join_partial(records.collect(), &self.crowded);
        blocks_of(&requests, |record| {
            serial_of(*locations.get(id_of(record))?, record)
        })
    }
}

struct Search<Location> {
    records: Vec<(Location, Record)>,
    crowded: CrowdedKeys,
    asked: HashSet<Key>,
    visited: HashSet<Location>,
    /// ClickHouse may for a while have two records with one id.
    ids: HashSet<String>,
    /// Only the relatives count against this, not the records that the search began with.
    budget: MemoryBudget,
}

impl<Location: Copy + Ord + Hash> Search<Location> {
    fn around(records: Vec<(Location, Record)>) -> Self {
        Self {
            crowded: CrowdedKeys::default(),
            asked: HashSet::new(),
            budget: MemoryBudget::default(),
            visited: records.iter().map(|(location, _)| *location).collect(),
            ids: records.iter().map(|(_, it)| id_of(it).to_owned()).collect(),
            records,
        }
    }

    /// Returns the keys that have not been followed yet, of the records from the index `first` on and of `others`.
    fn new_keys(&mut self, first: usize, others: &[Record]) -> Vec<Key> {
        let records = self.records[first..].iter().map(|(_, record)| record);
        let all = records.chain(others).flat_map(KeyKind::all_of);
        let mut keys: Vec<_> = all.map(|(kind, id)| (kind, id.to_owned())).collect();
        keys.retain(|key| self.asked.insert(key.clone()));
        // In this order, neighbouring searches share the pages of an index.
        keys.sort_unstable();
        keys
    }

    /// Adds the records that have these keys. Says whether there was room for them.
    fn follow(
        &mut self,
        lookup: &impl Lookup<Location = Location>,
        keys: &[Key],
    ) -> Result<bool, ErrorKind> {
        let mut locations = Vec::new();
        for chunk in keys.chunks(MAX_RECORDS / 4) {
            for ((kind, id), holders) in chunk.iter().zip(lookup.holders(chunk)?) {
                if holders.is_crowded {
                    self.crowded.insert(*kind, id);
                }
                for location in holders.locations {
                    if self.visited.insert(location) {
                        locations.push(location);
                    }
                }
            }
            if self.records.len() + locations.len() > MAX_RECORDS {
                return Ok(false);
            }
        }
        locations.sort_unstable();
        for chunk in locations.chunks(FETCH_SIZE) {
            let mut found = lookup.records(chunk.into())?;
            found.retain(|(_, record)| self.ids.insert(id_of(record).to_owned()));
            let has_room = found.iter().all(|(_, record)| self.budget.try_add(record));
            if !has_room {
                return Ok(false);
            }
            self.records.extend(found);
        }
        Ok(true)
    }

    fn finish(self, fringe_start: usize) -> Neighbourhood<Location> {
        Neighbourhood {
            records: self.records,
            crowded: self.crowded,
            fringe_start,
        }
    }
}
