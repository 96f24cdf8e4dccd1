//! How far one replica has got with one table, and what follows from that.
//!
//! ClickHouse notes each write in a log in ZooKeeper. Every replica copies the log into a queue of
//! its own, and then works through the tasks in that queue.

/// A replica whose open tasks span this long is not keeping up, and is no longer waited for.
const MAX_LAG_S: u32 = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum TaskKind {
    /// Fetch a part that has been inserted.
    Fetch,
    DropPartition,
    Mutate,
    /// A merge, or something else that changes no result.
    Other,
    /// The task is in ZooKeeper, and the server has either not loaded it yet or just finished it.
    Unknown,
}

#[derive(Clone)]
pub struct Task {
    /// Its name in the queue.
    pub node: String,
    pub kind: TaskKind,
    /// In Unix seconds.
    pub created_s: u32,
    /// The name of the replica that wrote it. Empty if this replica has found that it lacks a part.
    pub source: String,
    /// Why the last attempt failed, if it did.
    pub error: Option<String>,
    /// True if its source has since acknowledged a write without waiting for every replica.
    pub is_degraded_write: bool,
}

#[derive(Clone, Default)]
pub struct TableStatus {
    pub table: String,
    pub replica_name: String,
    /// Replicas of one table have the same path.
    pub zookeeper_path: String,
    pub active_replicas: u64,
    /// When the replica's session with ZooKeeper began, in Unix seconds. `None` if it has none,
    /// or has yet to find out which parts it lacks.
    pub active_since_s: Option<u32>,
    /// How many entries the log has ever had.
    pub log_length: u64,
    /// How many of them the replica has copied.
    pub log_pointer: u64,
    pub queue: Vec<Task>,
}

impl TableStatus {
    /// Why writes may have been acknowledged without this replica, if they may. `peers` are the
    /// tables of the replicas that answer.
    pub fn why_behind(&self, peers: &[Self]) -> Option<String> {
        let table = &self.table;
        let Some(active_since_s) = self.active_since_s else {
            return Some(format!("its table {table} is not active in ZooKeeper"));
        };
        let writes = self.queue.iter().filter(|task| self.is_missing_write(task));
        let (stranded, fetchable): (Vec<_>, Vec<_>) =
            writes.partition(|task| self.is_stranded(task, peers));
        let may_be_acknowledged = |tasks: &[&Task]| {
            let was_missed =
                |task: &&Task| task.source.is_empty() || task.created_s < active_since_s;
            tasks.iter().any(was_missed) || span_s(tasks) >= MAX_LAG_S
        };
        if may_be_acknowledged(&stranded) || stranded.iter().any(|task| task.is_degraded_write) {
            return Some(format!(
                "it lacks parts of {table} that only a missing replica has; start that replica, \
                 or drop it from ZooKeeper if its disk is lost"
            ));
        }
        may_be_acknowledged(&fetchable).then(|| format!("it is still catching up with {table}"))
    }

    /// The tasks that must be done before this replica has every write that can be acknowledged.
    pub fn awaited_tasks<'a>(&'a self, peers: &'a [Self]) -> impl Iterator<Item = &'a Task> {
        self.queue.iter().filter(|task| {
            task.kind == TaskKind::Unknown
                || (self.is_missing_write(task) && !self.is_stranded(task, peers))
        })
    }

    /// True if a replica went away with parts that no other had fetched. ClickHouse finishes no
    /// mutation until that replica is back or dropped.
    pub fn has_stranded_parts(&self, peers: &[Self]) -> bool {
        let mut writes = self.queue.iter().filter(|task| self.is_missing_write(task));
        writes.any(|task| self.is_stranded(task, peers))
    }

    /// True if the replica still has rows that were deleted while it was away.
    pub fn has_missed_deletions(&self) -> bool {
        let was_missed = |task: &Task| Some(task.created_s) < self.active_since_s;
        let mut mutations = self.queue.iter().filter(|it| it.kind == TaskKind::Mutate);
        mutations.any(was_missed)
    }

    /// A replica also gets a task for each of its own inserts, whose part it has already.
    fn is_missing_write(&self, task: &Task) -> bool {
        match task.kind {
            TaskKind::Fetch => task.source != self.replica_name,
            TaskKind::DropPartition => true,
            TaskKind::Mutate | TaskKind::Other | TaskKind::Unknown => false,
        }
    }

    /// True if a part could not be fetched, and the replica that wrote it has since died or restarted.
    /// Whoever inserted it while this replica kept up was told that the insert failed.
    fn is_stranded(&self, task: &Task, peers: &[Self]) -> bool {
        let is_running_source = |peer: &Self| {
            peer.table == self.table
                && peer.replica_name == task.source
                && peer.active_since_s.is_some_and(|it| it <= task.created_s)
        };
        task.kind == TaskKind::Fetch && task.error.is_some() && !peers.iter().any(is_running_source)
    }
}

/// From the oldest task to the newest.
fn span_s(tasks: &[&Task]) -> u32 {
    let times = || tasks.iter().map(|task| task.created_s);
    times().max().unwrap_or(0) - times().min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::{TableStatus, Task, TaskKind};

    fn replica(name: &str, active_since_s: u32, queue: Vec<Task>) -> TableStatus {
        TableStatus {
            table: "records".into(),
            replica_name: name.into(),
            active_since_s: Some(active_since_s),
            queue,
            ..TableStatus::default()
        }
    }

    fn fetch_from_a(created_s: u32) -> Task {
        Task {
            node: created_s.to_string(),
            kind: TaskKind::Fetch,
            created_s,
            source: "a".into(),
            error: None,
            is_degraded_write: false,
        }
    }

    fn failed_fetch_from_a(created_s: u32) -> Task {
        Task {
            error: Some("connection refused".into()),
            ..fetch_from_a(created_s)
        }
    }

    #[test]
    fn a_fresh_insert_is_awaited_as_long_as_its_source_runs() {
        let peers = [replica("a", 100, vec![])];
        let b = replica("b", 100, vec![fetch_from_a(200), failed_fetch_from_a(201)]);
        assert_eq!(b.why_behind(&peers), None);
        assert_eq!(b.awaited_tasks(&peers).count(), 2);
        assert!(!b.has_stranded_parts(&peers));
    }

    #[test]
    fn a_part_that_died_with_its_source_is_not_awaited() {
        let b = replica("b", 100, vec![failed_fetch_from_a(200)]);
        let restarted = [replica("a", 300, vec![])];
        for peers in [&[][..], &restarted] {
            assert_eq!(b.why_behind(peers), None);
            assert_eq!(b.awaited_tasks(peers).count(), 0);
            assert!(b.has_stranded_parts(peers));
        }
    }

    #[test]
    fn a_degraded_write_makes_a_replica_unfit_only_once_its_source_is_gone() {
        let degraded = Task {
            is_degraded_write: true,
            ..failed_fetch_from_a(200)
        };
        let b = replica("b", 100, vec![degraded]);
        assert_eq!(b.why_behind(&[replica("a", 100, vec![])]), None);
        assert!(b.why_behind(&[]).unwrap().contains("missing replica"));
    }

    #[test]
    fn a_replica_is_behind_while_it_lacks_what_it_missed() {
        let peers = [replica("a", 100, vec![])];
        let returned = replica("b", 300, vec![failed_fetch_from_a(200)]);
        assert!(returned.why_behind(&peers).unwrap().contains("catching up"));
        assert!(
            returned
                .why_behind(&[])
                .unwrap()
                .contains("missing replica")
        );
    }

    #[test]
    fn a_replica_is_behind_once_it_lags_by_thirty_seconds() {
        let peers = [replica("a", 100, vec![])];
        let lagging = |lag_s: u32| {
            let queue = vec![failed_fetch_from_a(200), failed_fetch_from_a(200 + lag_s)];
            replica("b", 100, queue)
        };
        assert_eq!(lagging(29).why_behind(&peers), None);
        assert!(lagging(30).why_behind(&peers).is_some());
        assert!(lagging(30).why_behind(&[]).is_some());
    }

    #[test]
    fn merges_and_a_replicas_own_inserts_hold_nothing_up() {
        let merge = Task {
            kind: TaskKind::Other,
            source: "b".into(),
            ..fetch_from_a(1)
        };
        let a = replica("a", 100, vec![merge, fetch_from_a(2)]);
        assert_eq!(a.why_behind(&[]), None);
        assert_eq!(a.awaited_tasks(&[]).count(), 0);
    }
}
