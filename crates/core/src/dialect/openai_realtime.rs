//! OpenAI's Realtime API. Its events are nearly those of the Responses API.

use super::{Dialect, openai_responses};

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-realtime",
    signs: "response.object=realtime.response type=response.*&response_id&event_id",
    read: openai_responses::read,
    marks_its_end: true,
};
