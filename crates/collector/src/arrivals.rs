//! Counts what is sent to the collector and what becomes of it, so that the dashboard can say why records are missing.

use std::sync::{Mutex, PoisonError};

use firstink_analysis::dashboard::{Arrival, Reception};
use firstink_net::Receipt;

use crate::clock::now_ms;

/// Anybody can make up origins, so only this many kinds of arrival are kept.
const MAX_KINDS: usize = 60;

/// One entry for each route, origin and result, with the most recent first.
#[derive(Default)]
pub struct Arrivals(Mutex<Vec<Arrival>>);

/// How many records of a batch could not be read, and why the first could not. A handler puts this into the
/// extensions of its response.
#[derive(Clone)]
pub struct Unreadable {
    pub count: u64,
    pub cause: String,
}

impl Unreadable {
    /// Returns `None` if all records of the batch could be read.
    pub fn of(receipt: &Receipt) -> Option<Self> {
        let first = receipt.rejected.first()?;
        Some(Self {
            count: receipt.rejected.len() as u64,
            cause: first.error.clone(),
        })
    }
}

impl Arrivals {
    pub fn list(&self) -> Vec<Arrival> {
        let mut all = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        // Rows must not change places whenever a batch comes.
        all.sort_by(|a, b| {
            (&a.route, &a.origin, &a.reception).cmp(&(&b.route, &b.origin, &b.reception))
        });
        all
    }

    pub fn add(&self, route: &str, origin: Option<&str>, reception: Reception, count: u64) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |it: &Arrival| {
            it.route == route && it.origin.as_deref() == origin && it.reception == reception
        };
        let earlier = all.iter().position(is_same).map(|index| all.remove(index));
        let arrival = Arrival {
            route: route.into(),
            origin: origin.map(str::to_owned),
            reception,
            count: count + earlier.map_or(0, |it| it.count),
            latest_ms: now_ms(),
        };
        all.insert(0, arrival);
        all.truncate(MAX_KINDS);
    }
}
