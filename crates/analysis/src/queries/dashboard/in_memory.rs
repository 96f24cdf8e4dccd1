//! Records that are in no store: those of dropped files, or of the demo's simulated week.

use firstink_core::{Field, Record};

use super::question::Question;
use super::reply::Reply;
use super::request_detail::RequestDetail;
use super::timings::{Shortlist, Timings, can_be_replayed};
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::join::join;
use crate::model::keys::JOIN_KEYS;
use crate::model::request::{Request, one_request};
use crate::table::memory::Rows;

/// If there are no more answers than this, all are offered for a replay.
const FEW_ANSWERS: usize = 8;

#[derive(Default)]
pub struct InMemory {
    requests: Vec<Request>,
    rows: Rows,
}

impl InMemory {
    pub fn of(records: Vec<Record>) -> Self {
        let requests = join(records);
        Self {
            rows: Rows::of(&requests),
            requests,
        }
    }

    /// Answers as a collector with these records would.
    pub fn answer(&self, route: &str, question: &Question) -> Result<Reply, QueryError> {
        match route {
            "request" => {
                let request = self.find(question.request_id())?;
                Ok(Reply::of(Some(RequestDetail::of(&request))))
            }
            "timings" => Ok(Reply::of(Some(self.timings(question)?))),
            _ => super::answer(route, question, &self.rows),
        }
    }

    pub fn timings(&self, question: &Question) -> Result<Timings, QueryError> {
        let Shortlist { ids, mut timings } = Shortlist::of(question, &self.rows)?;
        for (reason, id) in ids {
            timings.add(&self.find(&id)?, Some(reason));
        }
        let is_replayable = |request: &&Request| request.records().iter().any(can_be_replayed);
        let replayable = self.requests.iter().filter(is_replayable);
        // Records that have nothing but a rhythm give no figures to choose by.
        if timings.answers.is_empty() || replayable.clone().count() <= FEW_ANSWERS {
            for request in replayable.take(FEW_ANSWERS) {
                timings.add(request, None);
            }
        }
        Ok(timings)
    }

    fn find(&self, id: &str) -> Result<Request, QueryError> {
        let has_id = |record: &Record| {
            let mut fields = JOIN_KEYS.iter().chain(&[Field::Id]);
            fields.any(|&field| record.text(field) == Some(id))
        };
        let all = self.requests.iter();
        let candidates = all.filter(|request| request.records().iter().any(has_id));
        one_request(candidates.cloned().collect(), id)
            .map_err(|cause| InvalidQuery(cause.to_string()).into())
    }
}
