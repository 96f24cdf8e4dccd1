//! The limit on an answer's length, which goes by several names.

use serde_json::Value;

use crate::api::Api;

pub const DEFAULT_MAX_TOKENS: u32 = 256;

/// OpenAI's reasoning models refuse this name. Some other servers know no other.
pub const OLD_NAME: &str = "max_tokens";

/// The name that OpenAI's SDK documents for chat completions.
const NEW_NAME: &str = "max_completion_tokens";

/// Which of the two a model's chat completions are sent.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ChatName {
    #[default]
    New,
    Old,
}

/// A limit that the body has already keeps its name.
pub fn set(body: &mut Value, api: Api, chat_name: ChatName, tokens: u32) {
    let name = match api {
        Api::Responses => "max_output_tokens",
        Api::Anthropic => OLD_NAME,
        Api::Chat if body.get(NEW_NAME).is_some() => NEW_NAME,
        Api::Chat if body.get(OLD_NAME).is_some() || chat_name == ChatName::Old => OLD_NAME,
        Api::Chat => NEW_NAME,
    };
    body[name] = tokens.into();
}

/// An answer of more tokens than this shows that the server has passed over the new name in `body`.
/// The margin is for servers that count in their own way.
pub fn sign_of_ignoring(body: &Value) -> Option<u64> {
    let tokens = body[NEW_NAME]
        .as_u64()
        .filter(|_| body.get(OLD_NAME).is_none())?;
    Some(tokens.saturating_add(tokens / 4 + 8))
}
