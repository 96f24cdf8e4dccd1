//! Which records a deletion takes. It works while collectors run.

use std::collections::HashSet;

use firstink_analysis::{JOIN_KEYS, Request, join};
use firstink_core::{Field, Record};

use crate::engine::Deletion;
use crate::error::{Error, ErrorKind};
use crate::record_cells::id_of;
use crate::store::Store;

/// A tenant's requests are sought around this many of its records at a time.
const BATCH_SIZE: usize = 20_000;

impl Store {
    /// Deletes the records that start before this Unix time, and returns how many there were.
    pub fn delete_before(&self, ms: f64) -> Result<usize, Error> {
        self.delete(|| self.engine.delete(Deletion::Before(ms)))
    }

    /// Like [`Self::delete_before`], for a retention that runs often. ClickHouse keeps the rest of that day, in UTC.
    pub fn expire(&self, ms: f64) -> Result<usize, Error> {
        let ms = ms - ms.rem_euclid(self.engine.tuning().expiry_step_ms);
        let count = self.with_name(self.engine.delete(Deletion::Before(ms)))?;
        if count > 0 {
            self.with_name(self.engine.scrub())?;
        }
        Ok(count)
    }

    /// Deletes a tenant's requests, with the records from other vantage points that lack the label.
    pub fn delete_tenant(&self, tenant: &str) -> Result<usize, Error> {
        self.delete(|| {
            let mut count = 0;
            for labelled in self.engine.ids_of_tenant(tenant)?.chunks(BATCH_SIZE) {
                count += self.delete_requests_of(tenant, labelled)?;
            }
            Ok(count)
        })
    }

    /// Deletes the `labelled` records, which name the tenant, and the others of their requests.
    fn delete_requests_of(&self, tenant: &str, labelled: &[String]) -> Result<usize, ErrorKind> {
        let labelled: Vec<_> = labelled.iter().map(String::as_str).collect();
        let records = of_tenant(self.related(&labelled)?, tenant);
        let unlabelled = records
            .iter()
            .filter(|record| record.get(Field::Tenant).is_none())
            .map(id_of);
        // The labelled ones go last: a deletion that is cut short must find the others again.
        let ids: Vec<_> = unlabelled.chain(labelled).collect();
        self.engine.delete(Deletion::Ids(&ids))
    }

    /// Deletes every request that has this as a record's id or as a key, with all its records.
    pub fn delete_id(&self, id: &str) -> Result<usize, Error> {
        self.delete(|| {
            // One search finds only so many records, so it is repeated until nothing is left.
            let mut total = 0;
            loop {
                match self.delete_some_with_id(id)? {
                    0 => return Ok(total),
                    count => total += count,
                }
            }
        })
    }

    fn delete_some_with_id(&self, id: &str) -> Result<usize, ErrorKind> {
        let records = self.related(&[id])?;
        let requests = join(records.clone());
        let mut ids = Vec::new();
        for request in &requests {
            if request.parts().any(|record| has_id(record, id)) {
                ids.extend(request.parts().map(id_of));
            }
        }
        ids.extend(
            records
                .iter()
                .filter(|record| has_id(record, id))
                .map(id_of),
        );
        self.engine.delete(Deletion::Ids(&ids))
    }

    /// Deletes the records that have these ids, and no others.
    pub fn delete_records(&self, ids: &[&str]) -> Result<usize, Error> {
        self.with_name(self.engine.delete(Deletion::Ids(ids)))
    }

    /// Runs a deletion, then joins and scrubs. Even with nothing to delete, that finishes what an
    /// earlier deletion may have left undone.
    fn delete(&self, work: impl FnOnce() -> Result<usize, ErrorKind>) -> Result<usize, Error> {
        let count = self.with_name(work())?;
        self.join_new()?;
        self.with_name(self.engine.scrub())?;
        Ok(count)
    }
}

/// Whether a record has this as its own id or as a key.
fn has_id(record: &Record, id: &str) -> bool {
    [Field::Id]
        .iter()
        .chain(JOIN_KEYS)
        .any(|&field| record.text(field) == Some(id))
}

/// Picks the records of the tenant's requests. That includes retries and further calls under a request id that
/// no other tenant uses. A record that names another tenant is never picked.
fn of_tenant(records: Vec<Record>, tenant: &str) -> Vec<Record> {
    let requests = join(records);
    let names_tenant = |request: &Request| texts(request, Field::Tenant).any(|it| it == tenant);
    let mut own_ids = HashSet::new();
    let mut others_ids = HashSet::new();
    for request in &requests {
        if names_tenant(request) {
            own_ids.extend(texts(request, Field::RequestId));
        }
        if texts(request, Field::Tenant).any(|it| it != tenant) {
            others_ids.extend(texts(request, Field::RequestId));
        }
    }
    own_ids.retain(|id| !others_ids.contains(id));

    let mut picked = Vec::new();
    for request in &requests {
        let has_own_id = texts(request, Field::RequestId).any(|id| own_ids.contains(id));
        if !names_tenant(request) && !has_own_id {
            continue;
        }
        for record in request.parts() {
            if record.text(Field::Tenant).is_none_or(|it| it == tenant) {
                picked.push(record.clone());
            }
        }
    }
    picked
}

/// The values that a request's records have in one field.
fn texts(request: &Request, field: Field) -> impl Iterator<Item = &str> {
    request.parts().filter_map(move |record| record.text(field))
}
