//! OpenAI's Realtime API. Its events are nearly those of the Responses API.

use super::definition::Dialect;
use super::openai_responses;

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-realtime",
    signatures: "response.object=realtime.response \
        type=response.*&response_id&event_id",
    read: openai_responses::read,
    marks_its_end: true,
};
