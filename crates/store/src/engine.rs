//! What a store needs of its database.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use firstink_analysis::Table;
use firstink_analysis::table::Limits;
use firstink_core::Record;
use tokio_util::sync::CancellationToken;

use crate::error::Problem;

/// Long work tells this what it is doing, how many records it has dealt with, and of how many.
pub type Progress = Arc<dyn Fn(&'static str, usize, usize) + Send + Sync>;

/// An engine keeps records, and one joined row for each. The rows follow from the records alone, by
/// the [joiner](crate::joiner), so an engine may write them late and may write them again.
///
/// Other processes may use the same database at the same time, and any of them may be killed.
pub trait Engine: Send + Sync {
    /// What it is quick at.
    fn habits(&self) -> Habits;

    /// Stores records, and says of each whether it was new. They are on disk by then.
    /// Of the records with one id, [`firstink_analysis::replaces`] says which is kept.
    fn insert(&self, records: &[&Record]) -> Result<Vec<bool>, Problem>;

    /// The records that have one of these texts, each once.
    fn find(&self, by: Search, texts: &[&str]) -> Result<Vec<Record>, Problem>;

    /// Hands over each record from `since_ms` on, oldest first, while `visit` returns true.
    fn scan(
        &self,
        since_ms: Option<f64>,
        visit: &mut dyn FnMut(Record) -> bool,
    ) -> Result<(), Problem>;

    /// Writes the joined rows of the records that have come or gone.
    fn join(&self, urgency: Urgency) -> Result<(), Problem>;

    /// The joined rows of every record that has been acknowledged, whether or not they have been
    /// written yet. Once `cancel` is cancelled, this and each of the table's methods fail soon.
    fn table(&self, limits: Limits, cancel: CancellationToken) -> Result<Box<dyn Table>, Problem>;

    /// The ids of the records that name this tenant themselves.
    fn ids_of_tenant(&self, tenant: &str) -> Result<Vec<String>, Problem>;

    /// Deletes records with their rows, and returns how many there were. No row of another record
    /// keeps anything of theirs.
    fn delete(&self, which: Deletion) -> Result<usize, Problem>;

    /// Clears away what is left on disk of deleted records, or fails if it cannot.
    fn scrub(&self) -> Result<(), Problem>;

    /// Writes a copy of the database as it is at one moment.
    fn back_up(&self, to: &Path) -> Result<(), Problem>;

    /// Fails unless records could be stored now. It changes nothing.
    fn check_writable(&self) -> Result<(), Problem>;

    /// How large it is, and how far behind its join is.
    fn status(&self) -> Result<Status, Problem>;

    /// The votes of the lab. They have nothing to do with the records.
    fn votes(&self) -> &dyn Votes;
}

/// Each vote is a text with an id.
pub trait Votes {
    /// Stores a vote unless one with its id is there. Returns false if [`MAX_VOTES`] others are.
    fn add(&self, id: &str, text: &str) -> Result<bool, Problem>;

    /// Each once, in no order.
    fn all(&self) -> Result<Vec<String>, Problem>;
}

/// Any page may vote, so a store keeps no more votes than this.
pub const MAX_VOTES: usize = 20_000;

/// The state of a whole store, whichever process has written it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status {
    /// On disk.
    pub bytes: u64,
    /// At most this many records wait to be joined.
    pub unjoined: usize,
    /// How many replicas are down, empty or far behind.
    pub unfit_replicas: usize,
}

pub struct Habits {
    /// This many records are enough for one insert.
    pub insert_size: usize,
    /// How long after one insert it pays to wait for more records.
    pub insert_pause: Duration,
    /// It is cheap to delete the records before a multiple of this many ms.
    pub expiry_step_ms: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// By the record's own id.
    Id,
    /// By its own id or a key that it is joined on. At most [`MAX_RECORDS_PER_KEY`](firstink_analysis::MAX_RECORDS_PER_KEY)
    /// are found for each text.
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
