//! How a stream says that it is over, or that it has failed.

use super::event::Event;
use super::output::Output;
use crate::json::Json;
use crate::record::Field;

/// Finish reasons that servers send while there is none yet.
const NO_REASON_YET: &str = "null none 0 finish_reason_unspecified";

/// Finish reasons of an answer that ended as the server meant it to: by itself, at its limit, with a
/// tool call, or at a content filter. The numbers are Gemini's integer enums. Any other is a failure.
const NORMAL_REASONS: &str = "stop stop_sequence stop_criteria_met stopped eos eos_token end end_turn \
    endoftext complete completed done finish finished normal success \
    length model_length max_length max_tokens max_output max_output_tokens context_length \
    model_context_window_exceeded pause_turn compaction continuation \
    tool_call tool_calls tool-calls tool_use function_call \
    content_filter content-filter content_filtered refusal sensitive safety recitation language \
    blocklist blacklist prohibited_content spii image_safety image_prohibited_content image_recitation \
    model_armor guardrail_intervened 1 2 3 4 6 7 8";

/// The shapes that an error has in any dialect.
const ERRORS: &str = "error type=error $event=error";

/// Further shapes of an error that comes in place of an answer, with HTTP 200.
const ERROR_REPLIES: &str = "object|status|event=error error_code&error_msg errors.0.message \
    success=false&code&msg|message code&message&request_id";

const ERROR_CODE: &str = "error.type|error.status|error.code|error_type|code";

/// The longest error code that is kept.
const MAX_CODE_BYTES: usize = 64;

impl Output {
    /// Ends the answer if `reason` is a finish reason. One that is not a normal reason is a failure.
    pub fn finish_with_reason(&mut self, reason: Json) {
        let reason = reason.literal();
        if reason.is_empty() || is_listed(reason, NO_REASON_YET) {
            return;
        }
        self.ended = true;
        if reason.eq_ignore_ascii_case(b"error") {
            self.failed = true;
        } else if !is_listed(reason, NORMAL_REASONS) {
            self.fail_with(reason);
        }
    }

    /// Marks the answer as failed if the event has one of the shapes that errors have everywhere.
    pub fn check_for_error(&mut self, event: &Event) {
        if event.meets_any(ERRORS) {
            self.fail(event.json.at(ERROR_CODE));
            // The event may be the error object itself.
            if !event.meets("type=error") {
                self.fail(event.json.get("type"));
            }
        }
    }

    /// Marks the answer as failed if an event of no dialect is an error reply. Such a reply may be
    /// all that the server sends.
    pub fn check_for_error_reply(&mut self, event: &Event) {
        // FastAPI reports an error as an object whose only key is `detail`.
        let mut keys = event.json.children().map(Json::key);
        let is_fastapi_error = keys.next() == Some(b"detail") && keys.next().is_none();
        let is_error = is_fastapi_error || event.data.starts_with(b"[ERROR]");
        if is_error || event.meets_any(ERROR_REPLIES) {
            self.fail(event.json.at(ERROR_CODE));
        }
        self.check_base_response(event.json.get("base_resp"));
    }

    /// MiniMax has a status in every reply, which is 0 if all is well.
    pub fn check_base_response(&mut self, base_response: Json) {
        let status = base_response.get("status_code");
        if !matches!(status.literal(), b"" | b"0") {
            self.fail(status);
        }
    }

    /// Marks the answer as failed, with a JSON string as the error's code.
    pub fn fail(&mut self, code: Json) {
        self.fail_with(code.raw_string());
    }

    /// Marks the answer as failed. `code` is kept only if it looks like `rate_limit_error`, because
    /// a message could quote the prompt.
    pub fn fail_with(&mut self, code: &[u8]) {
        self.failed = true;
        let is_code_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let is_code = code.len() <= MAX_CODE_BYTES && code.iter().all(is_code_byte);
        if is_code && self.stated_fields.get(Field::ErrorType).is_none() {
            let code = str::from_utf8(code).unwrap_or_default();
            self.stated_fields.set_text(Field::ErrorType, code);
        }
    }

    /// The server has given up an answer for which its client still waits. That is a failure, unless
    /// the reason says that a person asked for it.
    pub fn abort_with_reason(&mut self, reason: Json) {
        let reason = reason.raw_string();
        let mentions = |word: &[u8]| {
            let mut parts = reason.windows(word.len());
            parts.any(|part| part.eq_ignore_ascii_case(word))
        };
        if mentions(b"timeout") || mentions(b"timed out") {
            self.fail_with(b"timeout");
        } else if mentions(b"user") || mentions(b"cancel") {
            self.cancelled = true;
        } else {
            self.fail_with(b"abort");
        }
    }
}

fn is_listed(word: &[u8], list: &str) -> bool {
    let mut words = list.split_ascii_whitespace();
    words.any(|listed| listed.as_bytes().eq_ignore_ascii_case(word))
}
