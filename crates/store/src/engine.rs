//! What a store needs of its database.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use firstink_analysis::Table;
use firstink_analysis::table::Limits;
use firstink_core::Record;
use tokio_util::sync::CancellationToken;

use crate::error::ErrorKind;

/// A callback for long work. It gets the task's name, the number of records that are done, and their total.
pub type Progress = Arc<dyn Fn(&'static str, usize, usize) + Send + Sync>;

/// An engine keeps records, and one joined row for each. The rows follow from the records alone, by
/// the [joiner](crate::joiner), so an engine may write them late and may write them again.
///
/// Other processes may use the same database at the same time, and any of them may be killed.
pub trait Engine: Send + Sync {
    /// Returns the sizes and intervals with which this engine works best.
    fn tuning(&self) -> Tuning;

    /// Stores records, and says of each whether it was new. They are on disk by then.
    /// Of the records with one id, [`firstink_analysis::replaces`] says which is kept.
    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, ErrorKind>;

    /// The records that have one of these texts, each once.
    fn find(&self, by: FindBy, texts: &[&str]) -> Result<Vec<Record>, ErrorKind>;

    /// Hands over each record from `since_ms` on, oldest first, while `visit` returns true.
    fn scan(
        &self,
        since_ms: Option<f64>,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), ErrorKind>;

    /// Writes the joined rows of the records that have come or gone.
    fn join(&self, urgency: Urgency) -> Result<(), ErrorKind>;

    /// The joined rows of every record that has been acknowledged, whether or not they have been
    /// written yet. Once `cancel` is cancelled, this and each of the table's methods fail soon.
    fn table(&self, limits: Limits, cancel: CancellationToken)
    -> Result<Box<dyn Table>, ErrorKind>;

    /// The ids of the records that name this tenant themselves.
    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, ErrorKind>;

    /// Deletes records with their rows, and returns how many there were. No row of another record
    /// keeps anything of theirs.
    fn delete(&self, which: Deletion) -> Result<usize, ErrorKind>;

    /// Clears away what is left on disk of deleted records, or fails if it cannot.
    fn scrub(&self) -> Result<(), ErrorKind>;

    /// Writes a copy of the database as it is at one moment.
    fn back_up(&self, to: &Path) -> Result<(), ErrorKind>;

    /// Fails unless records could be stored now. It changes nothing.
    fn check_writable(&self) -> Result<(), ErrorKind>;

    /// Returns how large the database is, and how far behind its join is.
    fn status(&self) -> Result<Status, ErrorKind>;

    /// The votes of the lab. They have nothing to do with the records.
    fn votes(&self) -> &dyn Votes;
}

/// Each vote is a text with an id.
pub trait Votes {
    /// Stores a vote unless one with its id is there. Returns false if there are [`MAX_VOTES`] others already.
    fn add(&self, id: &str, text: &str) -> Result<bool, ErrorKind>;

    /// Returns each vote once, in no order.
    fn all(&self) -> Result<Vec<String>, ErrorKind>;
}

/// Any page may vote, so a store keeps no more votes than this.
pub const MAX_VOTES: usize = 20_000;

/// The state of a whole store, whichever process has written it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The size on disk.
    pub bytes: u64,
    /// At most this many records wait to be joined.
    pub unjoined: usize,
    /// How many replicas are down, empty or far behind.
    pub unfit_replicas: usize,
}

/// What opening a store does if its database is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    /// Creates the database. A ClickHouse that is down is then tried again at each use.
    Create,
    /// Fails with an error.
    Fail,
}

/// How records that trickle in are best gathered into inserts.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    /// This many records are enough for one insert.
    pub size: usize,
    /// How long after one insert it pays to wait for more records.
    pub pause: Duration,
}

pub struct Tuning {
    pub batching: Batching,
    /// It is cheap to delete the records before a multiple of this many ms.
    pub expiry_step_ms: f64,
    /// Whether several collectors usually write to one store.
    pub is_shared: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FindBy {
    /// By the record's own id.
    Id,
    /// By its own id or a key that it is joined on. At most
    /// [`MAX_RECORDS_PER_KEY`](firstink_analysis::MAX_RECORDS_PER_KEY) are found for each text.
    AnyId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    Now,
    /// The engine may wait until there are enough records to be worth a write.
    WhenWorthwhile,
}

pub enum Deletion<'a> {
    /// The records that have these ids.
    Ids(&'a [&'a str]),
    /// The records that start before this Unix time, in ms.
    Before(f64),
}
