//! Deleting and backing up. Both work while a collector runs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use firstink_analysis::{Request, join};
use firstink_core::{Field, Record};
use rusqlite::TransactionBehavior;

use crate::read::{related, select};
use crate::{Error, Problem, Store};

/// Records are deleted this many at a time, with a pause in which others can write.
const AT_ONCE: usize = 1_000;
const PAUSE: Duration = Duration::from_millis(20);

impl Store {
    /// Deletes the records that start before this Unix time, and returns how many there were.
    pub fn delete_before(&self, ms: f64) -> Result<usize, Error> {
        let sql =
            format!("DELETE FROM records WHERE seq IN (SELECT seq FROM records WHERE start_ms < ? LIMIT {AT_ONCE})");
        self.delete_in_steps(|| self.write(|connection| Ok(connection.execute(&sql, [ms])?)))
    }

    /// Deletes a tenant's requests, with the records from other vantage points that lack the label.
    pub fn delete_tenant(&self, tenant: &str) -> Result<usize, Error> {
        let records = self.read(|connection| select(connection, &[Field::Id], "WHERE tenant = ?", [tenant]))?;
        let mut steps = records.chunks(AT_ONCE / 4);
        let mut count = 0;
        self.delete_in_steps(|| {
            let Some(step) = steps.next() else { return Ok(0) };
            let ids = step.iter().filter_map(|record| record.text(Field::Id));
            let theirs = self.read(|connection| {
                ids.map(|id| Ok(of_tenant(related(connection, id)?, tenant))).collect::<Result<Vec<_>, _>>()
            })?;
            count +=
                self.delete_ids(theirs.iter().flatten().chain(step).filter_map(|record| record.text(Field::Id)))?;
            Ok(step.len())
        })?;
        Ok(count)
    }

    /// Deletes every request that has this as a record's id or as a key, with all its records.
    pub fn delete_id(&self, id: &str) -> Result<usize, Error> {
        self.delete_in_steps(|| {
            let records = self.read(|connection| related(connection, id))?;
            let has_it = |record: &&Record| {
                [Field::Id].iter().chain(firstink_analysis::JOIN_KEYS).any(|&field| record.text(field) == Some(id))
            };
            let requests = join(records.clone());
            let parts = requests
                .iter()
                .filter(|request| request.parts().any(|record| has_it(&record)))
                .flat_map(Request::parts);
            self.delete_ids(parts.chain(records.iter().filter(has_it)).filter_map(|record| record.text(Field::Id)))
        })
    }

    /// Writes a copy of the database as it is at one moment. A file with that name is whole.
    pub fn back_up(&self, to: &Path) -> Result<(), Error> {
        let fail = |problem| Error { path: to.into(), problem };
        if to.exists() {
            return Err(fail(Problem::Taken));
        }
        let unfinished = Path::new(".").join(to).with_added_extension(format!("{}.part", std::process::id()));
        let copied = crate::existing(&self.path).and_then(|connection| {
            // Nobody may read the copy who may not read the database.
            File::create(&unfinished)?.set_permissions(fs::metadata(&self.path)?.permissions())?;
            Ok(connection.execute("VACUUM INTO ?", [unfinished.to_string_lossy()])?)
        });
        let finish = |_| Ok(File::open(&unfinished)?.sync_all().and_then(|()| fs::rename(&unfinished, to))?);
        let result = copied.and_then(finish);
        // Nothing is left of it after a success.
        let _ = fs::remove_file(&unfinished);
        result.map_err(fail)
    }

    fn delete_ids<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<usize, Error> {
        self.write(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let delete = |id| transaction.prepare_cached("DELETE FROM records WHERE id = ?")?.execute([id]);
            let count = ids.map(delete).sum::<Result<usize, _>>()?;
            transaction.commit()?;
            Ok(count)
        })
    }

    /// Repeats `step` until it returns 0, and returns the sum.
    fn delete_in_steps(&self, mut step: impl FnMut() -> Result<usize, Error>) -> Result<usize, Error> {
        let mut total = 0;
        while let count @ 1.. = step()? {
            total += count;
            // Until then the records are only set aside.
            self.roll_up()?;
            sleep(PAUSE);
        }
        if total > 0 {
            // The log still holds what was deleted.
            self.write(|connection| Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?))?;
        }
        Ok(total)
    }
}

/// Those of the tenant's requests, and retries and further calls under a request id that is the tenant's alone.
fn of_tenant(records: Vec<Record>, tenant: &str) -> Vec<Record> {
    let requests = join(records);
    let has = |request: &Request, is_theirs: bool| {
        request.parts().filter_map(|it| it.text(Field::Tenant)).any(|it| (it == tenant) == is_theirs)
    };
    let ids = |is_theirs| -> HashSet<_> {
        let parts = requests.iter().filter(|request| has(request, is_theirs)).flat_map(Request::parts);
        parts.filter_map(|record| record.text(Field::RequestId)).collect()
    };
    let own_ids = &ids(true) - &ids(false);
    let has_own_id =
        |request: &Request| request.parts().filter_map(|it| it.text(Field::RequestId)).any(|id| own_ids.contains(id));
    let parts = requests.iter().filter(|request| has(request, true) || has_own_id(request)).flat_map(Request::parts);
    parts.filter(|record| record.text(Field::Tenant).is_none_or(|other| other == tenant)).cloned().collect()
}
