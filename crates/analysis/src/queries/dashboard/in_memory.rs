//! Records that are in no store: those of dropped files, or of the demo's simulated week.

use firstink_core::{Field, Record};

use super::question::Question;
use super::reply::Reply;
use super::request_detail::RequestDetail;
use crate::model::error::{InvalidQuery, QueryError};
use crate::model::join::join;
use crate::model::keys::JOIN_KEYS;
use crate::model::request::{Request, one_request};
use crate::table::memory::Rows;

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
            "request" => self.request(question.request_id()),
            _ => super::answer(route, question, &self.rows),
        }
    }

    fn request(&self, id: &str) -> Result<Reply, QueryError> {
        let has_id = |record: &Record| {
            let mut fields = JOIN_KEYS.iter().chain(&[Field::Id]);
            fields.any(|&field| record.text(field) == Some(id))
        };
        let all = self.requests.iter();
        let candidates = all.filter(|request| request.records().iter().any(has_id));
        let request = one_request(candidates.cloned().collect(), id)
            .map_err(|cause| InvalidQuery(cause.to_string()))?;
        Ok(Reply::of(Some(RequestDetail::of(&request))))
    }
}
