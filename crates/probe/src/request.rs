//! Turns a planned call into an HTTP request.

use http::{Method, Request};
use serde_json::Value;

use crate::api::{Api, asks_for_json};
use crate::call::{Call, Work};
use crate::context::RunContext;
use crate::patch::Patch;
use crate::token_limit::{self, ChatLimitName, DEFAULT_MAX_TOKENS};

/// A request, and what is expected of its answer.
pub struct Prepared {
    pub request: Request<String>,
    /// The model that the request asks for.
    pub model: Option<String>,
    pub expects_json: bool,
    /// An answer of more tokens than this shows that the server ignores the request's limit.
    pub overrun_threshold: Option<u64>,
}

pub fn prepare(call: &Call, context: &RunContext) -> Prepared {
    let api = match call.work {
        Work::Replay { api, .. } => api,
        Work::ListModels | Work::Ask(_) => call.target.endpoint.api(),
    };
    let Some(mut body) = base_body(call, api) else {
        return Prepared {
            request: http_request(call, context, api, None),
            model: call.target.model.clone(),
            expects_json: false,
            overrun_threshold: None,
        };
    };
    apply_settings(call, context, api, &mut body);

    // If one arm asks for JSON, the prompt of every arm asks for it in words, so all answers are checked.
    let any_arm_asks_for_json =
        call.arm.is_some() && context.patches.all().any(Patch::asks_for_json);
    // The probe renames only a limit that it has set itself, never that of a log.
    let may_rename_limit =
        matches!(call.work, Work::Ask(_)) && limit_name(call, context) == ChatLimitName::New;
    let overrun_threshold = if may_rename_limit {
        token_limit::overrun_threshold(&body)
    } else {
        None
    };
    let model = body["model"].as_str().or(call.target.model.as_deref());
    Prepared {
        request: http_request(call, context, api, Some(&body)),
        model: model.map(str::to_owned),
        expects_json: asks_for_json(&body) || any_arm_asks_for_json,
        overrun_threshold,
    }
}

/// The body before any flag is applied. A request for the list of models has none.
fn base_body(call: &Call, api: Api) -> Option<Value> {
    match &call.work {
        Work::ListModels => None,
        Work::Ask(prompt) => {
            let conversation = prompt.conversation(&call.target.scale.borrow());
            Some(api.body(&conversation))
        }
        Work::Replay { body, salt, .. } => {
            let mut body = Value::clone(body);
            if let Some(salt) = salt {
                api.add_salt(&mut body, salt);
            }
            Some(body)
        }
    }
}

fn apply_settings(call: &Call, context: &RunContext, api: Api, body: &mut Value) {
    if let Some(model) = &call.target.model {
        body["model"] = model.as_str().into();
    }
    if let Some(tokens) = context.max_tokens.or(default_limit(call, api, body)) {
        token_limit::set(body, api, limit_name(call, context), tokens);
    }
    api.enable_streaming(body);
    for patch in patches(call, context) {
        patch.apply_to(body);
    }
}

/// A replay gets a limit only where Anthropic requires one and the log has none, as with plain messages.
fn default_limit(call: &Call, api: Api, body: &Value) -> Option<u32> {
    let is_replay = matches!(call.work, Work::Replay { .. });
    let lacks_required_limit = api == Api::Anthropic && body.get(token_limit::OLD_NAME).is_none();
    if is_replay && !lacks_required_limit {
        return None;
    }
    Some(DEFAULT_MAX_TOKENS)
}

/// An `--extra-body` that has `max_tokens` must replace the probe's limit, not add a second one.
fn limit_name(call: &Call, context: &RunContext) -> ChatLimitName {
    if patches(call, context).any(|patch| patch.changes_member(token_limit::OLD_NAME)) {
        return ChatLimitName::Old;
    }
    call.target.limit_name.get()
}

/// The patch for all requests comes first, so that the arm's patch overrides it.
fn patches<'a>(call: &'a Call, context: &'a RunContext) -> impl Iterator<Item = &'a Patch> {
    std::iter::once(&context.patches.common).chain(call.arm.as_deref())
}

fn http_request(
    call: &Call,
    context: &RunContext,
    api: Api,
    body: Option<&Value>,
) -> Request<String> {
    let endpoint = &call.target.endpoint;
    let (method, route) = match body {
        Some(_) => (Method::POST, api.route()),
        None => (Method::GET, api.models_route()),
    };
    let mut request = Request::new(body.map(Value::to_string).unwrap_or_default());
    *request.method_mut() = method;
    *request.uri_mut() = endpoint.path_and_query(route).parse().unwrap_or_default();
    *request.headers_mut() = endpoint.headers(api);
    for patch in patches(call, context) {
        request.headers_mut().extend(patch.headers.clone());
    }
    request
}
