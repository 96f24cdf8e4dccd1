//! The analyses, each by the way that suits its query and the number of records.

use firstink_analysis::{
    Budget, Checked, Diagnosis, Estimates, InvalidQuery, Judge, Query, Request, Row, Sampled,
    SloStanding, diagnose, estimate, join, report, slo_judges, slo_verdicts,
};
use firstink_core::Field;

use crate::engine::{fields, fields_for, with_margin};
use crate::{Error, Store};

impl Store {
    /// Exact for few records, or if the query says so.
    pub fn report(&self, query: &Query) -> Result<Vec<Row>, Error> {
        if query.goes_in_parts() {
            return self.named(self.engine.report(query, &self.bulk));
        }
        Ok(report(
            query,
            &self.all(query, &fields(|field| query.reads(field)))?,
        ))
    }

    /// Of many records it judges an even sample, and seeks the slowest among all.
    pub fn diagnose(&self, query: &Query) -> Result<Diagnosis, Error> {
        let fields = fields(|field| field != Field::Rhythm);
        let (sample, share) = self.sample(query, &fields)?;
        if share >= 1.0 {
            return Ok(diagnose(query, &sample));
        }
        let mut sampled = Sampled::new(query, &sample, share);
        drop(sample);
        self.named(
            self.engine
                .seek_slowest(query, &mut sampled, &fields, &self.bulk),
        )?;
        Ok(sampled.finish())
    }

    /// Of many records it takes an even sample.
    pub fn estimate(&self, query: &Query) -> Result<Result<Estimates, InvalidQuery>, Error> {
        let (sample, share) = self.sample(query, &fields(|field| query.reads(field)))?;
        Ok(estimate(query, &sample).map(|estimates| estimates.of_share(share)))
    }

    /// One result for each budget. See [`Budget::check`].
    pub fn check(
        &self,
        query: &Query,
        budgets: &[Budget],
        min_n: Option<usize>,
    ) -> Result<Vec<Checked>, Error> {
        let judges = self.judged(
            query,
            budgets.iter().map(|budget| budget.judge(query)).collect(),
        )?;
        Ok(budgets
            .iter()
            .zip(judges)
            .map(|(budget, judge)| budget.verdict(judge, min_n))
            .collect())
    }

    /// How each SLO of the query stands. The counts are exact, however many records there are.
    pub fn slos(&self, query: &Query) -> Result<Vec<SloStanding>, Error> {
        let query = query.clone().over_slo_windows();
        Ok(slo_verdicts(
            &query,
            self.judged(&query, slo_judges(&query))?,
        ))
    }

    /// The requests around a query's period, without their rhythms, from the latest `most` records.
    /// Also says whether those were all.
    pub fn requests(&self, query: &Query, most: usize) -> Result<(Vec<Request>, bool), Error> {
        let fields = fields(|field| field != Field::Rhythm);
        let (records, is_whole) =
            self.named(self.engine.latest(with_margin(query), &fields, most))?;
        Ok((join(records), is_whole))
    }

    /// The requests of the records that have this id or key, and of those that share a key with them.
    pub fn requests_around(&self, id: &str) -> Result<Vec<Request>, Error> {
        Ok(join(self.named(self.engine.related(&[id]))?))
    }

    fn all(&self, query: &Query, fields: &[Field]) -> Result<Vec<Request>, Error> {
        Ok(join(
            self.named(self.engine.latest(with_margin(query), fields, usize::MAX))?
                .0,
        ))
    }

    fn sample(&self, query: &Query, fields: &[Field]) -> Result<(Vec<Request>, f64), Error> {
        if query.goes_in_parts()
            && self.named(self.engine.has_more(self.bulk.few, with_margin(query)))?
        {
            return self.named(self.engine.sample(query, fields, &self.bulk));
        }
        Ok((self.all(query, fields)?, 1.0))
    }

    fn judged(&self, query: &Query, mut judges: Vec<Judge>) -> Result<Vec<Judge>, Error> {
        if judges.iter().any(|judge| !judge.query().goes_in_parts()) {
            let requests = self.all(query, &fields_for(&judges))?;
            judges
                .iter_mut()
                .for_each(|judge| judge.take_all(&requests));
        } else if !judges.is_empty() {
            self.named(self.engine.judge(query, &mut judges, &self.bulk))?;
        }
        Ok(judges)
    }
}
