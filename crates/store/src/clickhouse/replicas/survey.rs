//! Asks all replicas of a shard how they are, and chooses the one to use.

use std::thread::scope;

use super::catch_up::{CatchUp, Outcome, why_unfit};
use super::replica::Replica;
use super::status::TableStatus;
use super::system_tables::has_plain_tables;
use crate::clickhouse::connection::Connection;
use crate::clickhouse::tables::Table;
use crate::error::ErrorKind;

pub struct Survey<'a> {
    connection: &'a Connection,
    replicas: &'a [Replica],
    /// In the order of the address.
    answers: Vec<Answer>,
    /// Why the other replicas have not answered.
    failures: Vec<ErrorKind>,
    /// The tables of all answers.
    pub peers: Vec<TableStatus>,
}

struct Answer {
    /// The replica's place in the shard's list.
    index: usize,
    tables: Vec<TableStatus>,
}

impl Answer {
    fn has_all_tables(&self) -> bool {
        self.tables.len() == Table::ALL.len()
    }
}

impl<'a> Survey<'a> {
    pub fn take(connection: &'a Connection, replicas: &'a [Replica]) -> Self {
        let results: Vec<_> = scope(|scope| {
            let asked = replicas.iter().enumerate();
            let asked = asked.filter(|(_, replica)| !replica.is_backing_off());
            let threads: Vec<_> = asked
                .map(|(index, replica)| {
                    scope.spawn(move || (index, replica.status(connection, &Table::ALL)))
                })
                .collect();
            threads.into_iter().flat_map(|it| it.join()).collect()
        });
        let mut survey = Self {
            connection,
            replicas,
            answers: Vec::new(),
            failures: Vec::new(),
            peers: Vec::new(),
        };
        for (index, result) in results {
            match result {
                Ok(tables) => {
                    survey.peers.extend(tables.iter().cloned());
                    survey.answers.push(Answer { index, tables });
                }
                Err(problem) => {
                    survey.set_fault(index, Some(problem.to_string()));
                    survey.failures.push(problem);
                }
            }
        }
        survey
    }

    /// The index of a replica that has every acknowledged write.
    pub fn choose(&mut self) -> Result<usize, ErrorKind> {
        if !self.answers.iter().any(Answer::has_all_tables) {
            return self.choose_without_replicated_tables();
        }
        self.check_address()?;
        let mut candidates = Vec::new();
        for answer in &self.answers {
            let fault = why_unfit(&answer.tables, &Table::ALL, &self.peers);
            if fault.is_none() {
                candidates.push(answer);
            }
            self.set_fault(answer.index, fault);
        }
        // Otherwise the order stays, so that all processes use one replica and seldom have to wait.
        candidates.sort_by_key(|it| it.tables.iter().any(TableStatus::has_missed_deletions));
        for answer in candidates {
            match self.catch_up(answer.index).wait(&answer.tables)? {
                Outcome::CaughtUp => return Ok(answer.index),
                Outcome::Unfit(fault) => self.set_fault(answer.index, Some(fault)),
            }
        }
        Err(self.none_is_fit())
    }

    /// Gives each replica that lacks tables those of the chosen one.
    pub fn fill_empty_replicas(&self, chosen: usize) {
        let is_model = |answer: &Answer| answer.index == chosen && answer.has_all_tables();
        if !self.answers.iter().any(is_model) {
            return;
        }
        for answer in self.answers.iter().filter(|it| !it.has_all_tables()) {
            let replica = &self.replicas[answer.index];
            if let Err(problem) = replica.copy_tables(self.connection, &self.replicas[chosen]) {
                replica.set_fault(Some(format!(
                    "its tables cannot be created; if it replaces a lost replica, drop that one \
                     from ZooKeeper first: {problem}"
                )));
            }
        }
    }

    /// The shard is a single plain server, or its tables have yet to be created.
    fn choose_without_replicated_tables(&mut self) -> Result<usize, ErrorKind> {
        // A replica that does not answer may be the one that has the store.
        if self.answers.len() < self.replicas.len() {
            return Err(self.failures.pop().unwrap_or_else(|| self.none_is_fit()));
        }
        if let [only] = self.replicas {
            if has_plain_tables(self.connection, &only.server)? {
                only.set_plain();
            }
            return Ok(0);
        }
        for replica in self.replicas {
            if has_plain_tables(self.connection, &replica.server)? {
                return Err(ErrorKind::Shards(format!(
                    "{} has this database without replication; name that server alone, or move \
                     the records to a new database with `firstink export` and `firstink import`",
                    replica.name()
                )));
            }
        }
        Ok(0)
    }

    fn check_address(&self) -> Result<(), ErrorKind> {
        let is_alone = self.replicas.len() == 1;
        if is_alone && self.peers.iter().any(|it| it.active_replicas > 1) {
            return Err(ErrorKind::Shards(format!(
                "{} is one of several replicas; name each of them, as in clickhouse://a|b/DATABASE",
                self.replicas[0].name()
            )));
        }
        for (index, one) in self.peers.iter().enumerate() {
            let others = self.peers[..index].iter();
            for other in others.filter(|other| other.table == one.table) {
                if one.zookeeper_path != other.zookeeper_path
                    || one.replica_name == other.replica_name
                {
                    return Err(ErrorKind::Shards(format!(
                        "{} are not replicas of each other; the servers of a shard need the same \
                         macro {{shard}}, and each its own {{replica}}",
                        self.names().join(" and ")
                    )));
                }
            }
        }
        Ok(())
    }

    fn catch_up(&self, index: usize) -> CatchUp<'_> {
        let others = self.answers.iter().filter(|answer| answer.index != index);
        CatchUp {
            connection: self.connection,
            replica: &self.replicas[index],
            tables: &Table::ALL,
            peers: &self.peers,
            sources: others.map(|answer| &self.replicas[answer.index]).collect(),
        }
    }

    fn set_fault(&self, index: usize, fault: Option<String>) {
        // A shard of one server has no replica to do without.
        if self.replicas.len() > 1 || !self.peers.is_empty() {
            self.replicas[index].set_fault(fault);
        }
    }

    fn none_is_fit(&self) -> ErrorKind {
        let faults = self.replicas.iter().filter_map(|replica| {
            let fault = replica.fault()?;
            Some(format!("{}: {fault}", replica.name()))
        });
        ErrorKind::NoReplica(faults.collect::<Vec<_>>().join("; "))
    }

    fn names(&self) -> Vec<String> {
        self.replicas.iter().map(Replica::name).collect()
    }
}
