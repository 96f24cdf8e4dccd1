//! The limit on an answer's length, which goes by several names.

use serde_json::Value;

use crate::api::Api;

pub const DEFAULT_MAX_TOKENS: u32 = 256;

/// OpenAI's reasoning models refuse this name, but some other servers know only this one.
pub const OLD_NAME: &str = "max_tokens";

/// The name that OpenAI's SDK documents for chat completions.
const NEW_NAME: &str = "max_completion_tokens";

/// Which of the two names a model gets in chat completions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ChatLimitName {
    #[default]
    New,
    Old,
}

/// Sets the limit. If the body has a limit already, that limit keeps its name.
pub fn set(body: &mut Value, api: Api, chat_name: ChatLimitName, tokens: u32) {
    let name = match api {
        Api::Responses => "max_output_tokens",
        Api::Anthropic => OLD_NAME,
        Api::Chat if body.get(NEW_NAME).is_some() => NEW_NAME,
        Api::Chat if body.get(OLD_NAME).is_some() || chat_name == ChatLimitName::Old => OLD_NAME,
        Api::Chat => NEW_NAME,
    };
    body[name] = tokens.into();
}

/// An answer of more tokens than this shows that the server has ignored the new name in `body`.
/// The margin is for servers that count tokens in their own way.
pub fn overrun_threshold(body: &Value) -> Option<u64> {
    if body.get(OLD_NAME).is_some() {
        return None;
    }
    let limit = body[NEW_NAME].as_u64()?;
    let margin = limit / 4 + 8;
    Some(limit.saturating_add(margin))
}
