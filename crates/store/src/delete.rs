//! Which records a deletion takes. It works while collectors run.

use std::collections::HashSet;

use firstink_analysis::{JOIN_KEYS, Request, join};
use firstink_core::{Field, Record};

use crate::engine::Deletion;
use crate::error::{Error, Problem};
use crate::record_cells::id_of;
use crate::store::Store;

/// A tenant's requests are sought around this many of its records at a time.
const AT_ONCE: usize = 20_000;

impl Store {
    /// Deletes the records that start before this Unix time, and returns how many there were.
    pub fn delete_before(&self, ms: f64) -> Result<usize, Error> {
        self.delete(|| self.engine.delete(Deletion::Before(ms)))
    }

    /// The same for a retention that comes round often. ClickHouse keeps the rest of that day, in UTC.
    pub fn expire(&self, ms: f64) -> Result<usize, Error> {
        let ms = ms - ms.rem_euclid(self.engine.habits().expiry_step_ms);
        let count = self.named(self.engine.delete(Deletion::Before(ms)))?;
        if count > 0 {
            self.named(self.engine.scrub())?;
        }
        Ok(count)
    }

    /// Deletes a tenant's requests, with the records from other vantage points that lack the label.
    pub fn delete_tenant(&self, tenant: &str) -> Result<usize, Error> {
        let delete = |labelled: &[String]| {
            let labelled: Vec<_> = labelled.iter().map(String::as_str).collect();
            let theirs = of_tenant(self.related(&labelled)?, tenant);
            // The labelled ones go last: a deletion that is cut short must find the others again.
            let unlabelled = theirs
                .iter()
                .filter(|record| record.get(Field::Tenant).is_none())
                .map(id_of);
            let ids: Vec<_> = unlabelled.chain(labelled).collect();
            self.engine.delete(Deletion::Ids(&ids))
        };
        self.delete(|| {
            self.engine
                .ids_of_tenant(tenant)?
                .chunks(AT_ONCE)
                .map(delete)
                .sum()
        })
    }

    /// Deletes every request that has this as a record's id or as a key, with all its records.
    pub fn delete_id(&self, id: &str) -> Result<usize, Error> {
        let has_it = |record: &&Record| {
            [Field::Id]
                .iter()
                .chain(JOIN_KEYS)
                .any(|&it| record.text(it) == Some(id))
        };
        let step = || {
            let records = self.related(&[id])?;
            let requests = join(records.clone());
            let parts = requests
                .iter()
                .filter(|request| request.parts().any(|it| has_it(&it)))
                .flat_map(Request::parts);
            let ids: Vec<_> = parts
                .chain(records.iter().filter(has_it))
                .map(id_of)
                .collect();
            self.engine.delete(Deletion::Ids(&ids))
        };
        // One search finds only so many.
        self.delete(|| {
            std::iter::repeat_with(step)
                .take_while(|count| !matches!(count, Ok(0)))
                .sum()
        })
    }

    /// Deletes the records that have these ids, and no others.
    pub fn delete_records(&self, ids: &[&str]) -> Result<usize, Error> {
        self.named(self.engine.delete(Deletion::Ids(ids)))
    }

    /// Even with nothing to delete, it finishes what an earlier deletion may have left undone.
    fn delete(&self, work: impl FnOnce() -> Result<usize, Problem>) -> Result<usize, Error> {
        let count = self.named(work())?;
        self.join_new()?;
        self.named(self.engine.scrub())?;
        Ok(count)
    }
}

/// Those of the tenant's requests, and retries and further calls under a request id that is the tenant's alone.
fn of_tenant(records: Vec<Record>, tenant: &str) -> Vec<Record> {
    let requests = join(records);
    let has = |request: &Request, is_theirs: bool| {
        request
            .parts()
            .filter_map(|it| it.text(Field::Tenant))
            .any(|it| (it == tenant) == is_theirs)
    };
    let ids = |is_theirs| -> HashSet<_> {
        let parts = requests
            .iter()
            .filter(|request| has(request, is_theirs))
            .flat_map(Request::parts);
        parts
            .filter_map(|record| record.text(Field::RequestId))
            .collect()
    };
    let own_ids = &ids(true) - &ids(false);
    let has_own_id = |request: &Request| {
        request
            .parts()
            .filter_map(|it| it.text(Field::RequestId))
            .any(|id| own_ids.contains(id))
    };
    let parts = requests
        .iter()
        .filter(|request| has(request, true) || has_own_id(request))
        .flat_map(Request::parts);
    parts
        .filter(|record| {
            record
                .text(Field::Tenant)
                .is_none_or(|other| other == tenant)
        })
        .cloned()
        .collect()
}
