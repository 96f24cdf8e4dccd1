//! Works out the joined rows around records that have come or gone, for either engine.
//!
//! It follows their ids to every record that they could be joined with, or share a turn with. Those
//! records then join just as they would among all others.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::LazyLock;

use firstink_analysis::table::{Block, blocks_of};
use firstink_analysis::{CrowdedKeys, KeyKind, join_apart};
use firstink_core::{Field, Record, Value};

use crate::error::Problem;
use crate::record_cells::id_of;

/// What the joiner reads of a record. A rhythm is large, and no row has it.
pub static JOINED_FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let all = Field::ALL.iter().copied();
    all.filter(|&field| field != Field::Rhythm).collect()
});

/// No more records are held in memory at one time.
const MAX_RECORDS: usize = 60_000;

/// Nor are more of their texts and spans, since a record can be a hundred times the usual size.
const MAX_BYTES: usize = 64 << 20;

/// Records are fetched this many at a time, so that those limits are not overrun by much.
const FETCHED_AT_ONCE: usize = 4_000;

/// No request or turn is a longer chain of ids than this, from its first record to its last.
const MAX_LINKS: usize = 12;

pub type Key = (KeyKind, String);

/// The records that have one key.
pub struct Holders<Place> {
    /// Whether there are over [`MAX_RECORDS_PER_KEY`](firstink_analysis::MAX_RECORDS_PER_KEY).
    pub is_crowded: bool,
    /// Where they lie. Of a crowded key, only those that may have been joined on it before it was.
    pub places: Vec<Place>,
}

/// Counts the bytes of the records that are held in memory.
#[derive(Default)]
pub struct Room {
    used_bytes: usize,
}

impl Room {
    /// Says whether there was room for this one too.
    pub fn take(&mut self, record: &Record) -> bool {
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
    type Place: Copy + Ord + Hash;

    /// One for each key.
    fn holders(&self, keys: &[Key]) -> Result<Vec<Holders<Self::Place>>, Problem>;

    /// The records that lie there, with their [`JOINED_FIELDS`].
    fn records(&self, places: Vec<Self::Place>) -> Result<Vec<(Self::Place, Record)>, Problem>;
}

/// Some records, with all that they are linked to.
pub struct Neighbourhood<Place> {
    records: Vec<(Place, Record)>,
    crowded: CrowdedKeys,
    /// The records from this index on lie so far out that their own relatives may be absent.
    fringe: usize,
}

impl<Place: Copy + Ord + Hash> Neighbourhood<Place> {
    /// Around `new` records, and around the keys of those that are `gone`. `None` if that is too many
    /// records, and so must be done in smaller parts.
    pub fn find(
        lookup: &impl Lookup<Place = Place>,
        new: Vec<(Place, Record)>,
        gone: &[Record],
    ) -> Result<Option<Self>, Problem> {
        let may_be_split = new.len() + gone.len() > 1;
        let mut search = Search::around(new);
        let mut keys = search.unasked_keys(0, gone);
        let mut fringe = 0;
        // A record within half of the links has all of its own request among them.
        for link in 0..2 * MAX_LINKS {
            let known = search.records.len();
            if link <= MAX_LINKS {
                fringe = known;
            }
            if !search.follow(lookup, &keys)? {
                return Ok((!may_be_split).then(|| search.finish(fringe)));
            }
            keys = search.unasked_keys(known, &[]);
            if keys.is_empty() {
                fringe = search.records.len();
                break;
            }
        }
        Ok(Some(search.finish(fringe)))
    }

    /// The joined rows. `serial_of` numbers the row of each record, or gives `None` for one that needs no new row.
    pub fn rows(mut self, mut serial_of: impl FnMut(Place, &Record) -> Option<u64>) -> Vec<Block> {
        let places: HashMap<_, _> = self.records[..self.fringe]
            .iter()
            .map(|(place, record)| (id_of(record).to_owned(), *place))
            .collect();
        // Steps of a turn that have no time count in the order in which they were stored.
        self.records.sort_unstable_by_key(|(place, _)| *place);
        let records = self.records.into_iter().map(|(_, record)| record);
        let requests = join_apart(records.collect(), &self.crowded);
        blocks_of(&requests, |record| {
            serial_of(*places.get(id_of(record))?, record)
        })
    }
}

struct Search<Place> {
    records: Vec<(Place, Record)>,
    crowded: CrowdedKeys,
    asked: HashSet<Key>,
    visited: HashSet<Place>,
    /// ClickHouse may for a while have two records with one id.
    ids: HashSet<String>,
    /// For the relatives alone.
    room: Room,
}

impl<Place: Copy + Ord + Hash> Search<Place> {
    fn around(records: Vec<(Place, Record)>) -> Self {
        Self {
            crowded: CrowdedKeys::default(),
            asked: HashSet::new(),
            room: Room::default(),
            visited: records.iter().map(|(place, _)| *place).collect(),
            ids: records.iter().map(|(_, it)| id_of(it).to_owned()).collect(),
            records,
        }
    }

    /// Those of its records from the index `first` on, and those of `others`.
    fn unasked_keys(&mut self, first: usize, others: &[Record]) -> Vec<Key> {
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
        lookup: &impl Lookup<Place = Place>,
        keys: &[Key],
    ) -> Result<bool, Problem> {
        let mut places = Vec::new();
        for some in keys.chunks(MAX_RECORDS / 4) {
            for ((kind, id), holders) in some.iter().zip(lookup.holders(some)?) {
                if holders.is_crowded {
                    self.crowded.insert(*kind, id);
                }
                places.extend(
                    holders
                        .places
                        .into_iter()
                        .filter(|&it| self.visited.insert(it)),
                );
            }
            if self.records.len() + places.len() > MAX_RECORDS {
                return Ok(false);
            }
        }
        places.sort_unstable();
        for some in places.chunks(FETCHED_AT_ONCE) {
            let mut found = lookup.records(some.into())?;
            found.retain(|(_, record)| self.ids.insert(id_of(record).to_owned()));
            let has_room = found.iter().all(|(_, record)| self.room.take(record));
            if !has_room {
                return Ok(false);
            }
            self.records.extend(found);
        }
        Ok(true)
    }

    fn finish(self, fringe: usize) -> Neighbourhood<Place> {
        Neighbourhood {
            records: self.records,
            crowded: self.crowded,
            fringe,
        }
    }
}
