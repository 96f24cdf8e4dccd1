//! Reports and diagnoses, by the way that suits the number of records.

use firstink_analysis::rollup::Coverage;
use firstink_analysis::{Diagnosis, Query, Reporter, Request, Row, Sampled, diagnose, join, report};
use firstink_core::Field;
use rusqlite::{Connection, params_from_iter};

use crate::read::{fields, latest, with_margin, within};
use crate::sweep::Matches;
use crate::{Error, Problem, Store, rollup};

impl Store {
    /// Exact for few records, or if the query says so. Otherwise from rollups if they have its
    /// labels and metrics, or else from a sweep.
    pub fn report(&self, query: &Query) -> Result<Vec<Row>, Error> {
        let fields = fields(|field| query.reads(field));
        self.read(|connection| {
            let is_few = self.has_few(connection, query)?;
            let Some(mut reporter) = Reporter::new(query).filter(|_| !is_few) else {
                return Ok(report(query, &join(latest(connection, query, &fields, usize::MAX)?)));
            };
            if let Some(coverage) = Coverage::of(query).filter(|it| !it.spans.is_empty()) {
                for edge in &coverage.edges {
                    let matches = Matches::find(connection, [Some(edge.start), Some(edge.end)], None)?;
                    let is_within = |request: &&Request| request.start_ms().is_some_and(|ms| edge.contains(&ms));
                    let add = |part: Vec<_>| part.iter().filter(is_within).for_each(|it| reporter.add(it, 1));
                    self.sweep(connection, &matches, 1.0, &fields, add)?;
                }
                rollup::read(self, connection, &coverage, &mut reporter)?;
                return Ok(reporter.finish());
            }
            let matches = matches(connection, query)?;
            if matches.len() <= self.few {
                return Ok(report(query, &self.gather(connection, &matches, 1.0, &fields)?));
            }
            self.sweep(connection, &matches, 1.0, &fields, |part| part.iter().for_each(|it| reporter.add(it, 1)))?;
            Ok(reporter.finish())
        })
    }

    /// Of many records it judges an even sample, and seeks the slowest among all.
    pub fn diagnose(&self, query: &Query) -> Result<Diagnosis, Error> {
        let fields = fields(|field| field != Field::Rhythm);
        self.read(|connection| {
            // A turn must not be torn apart.
            if Reporter::new(query).is_none() || self.has_few(connection, query)? {
                return Ok(diagnose(query, &join(latest(connection, query, &fields, usize::MAX)?)));
            }
            let matches = matches(connection, query)?;
            let share = self.few as f64 / matches.len() as f64;
            let sample = self.gather(connection, &matches, share.min(1.0), &fields)?;
            if share >= 1.0 {
                return Ok(diagnose(query, &sample));
            }
            let mut sampled = Sampled::new(query, &sample, share);
            drop(sample);
            let slow =
                sampled.required().map(|it| Matches::find(connection, with_margin(query), Some(it))).transpose()?;
            let fewest = slow.as_ref().filter(|slow| slow.len() < matches.len()).unwrap_or(&matches);
            self.sweep(connection, fewest, 1.0, &fields, |part| sampled.see(&part))?;
            Ok(sampled.finish())
        })
    }

    fn has_few(&self, connection: &Connection, query: &Query) -> Result<bool, Problem> {
        let (filter, times) = within(with_margin(query));
        let sql = format!("SELECT 1 FROM records INDEXED BY records_by_start {filter} LIMIT 1 OFFSET {}", self.few);
        Ok(!connection.prepare(&sql)?.exists(params_from_iter(times))?)
    }

    fn gather(
        &self,
        connection: &Connection,
        matches: &Matches,
        share: f64,
        fields: &[Field],
    ) -> Result<Vec<Request>, Problem> {
        let mut requests = Vec::new();
        self.sweep(connection, matches, share, fields, |part| requests.extend(part))?;
        Ok(requests)
    }
}

/// A request starts when one of its records does, but the record that has a label may be another.
fn matches(connection: &Connection, query: &Query) -> Result<Matches, Problem> {
    let required = query.required();
    Matches::find(connection, if required.is_some() { with_margin(query) } else { query.period() }, required)
}
