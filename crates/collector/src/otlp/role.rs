//! Tells what a span stands for, by the GenAI conventions and by those of the senders that have their own.

use super::span::Span;

/// The operation of a model call contains one of these. LiteLLM's are such as `acompletion`.
const CALL_OPERATIONS: &[&str] = &[
    "chat",
    "completion",
    "generate_content",
    "responses",
    "messages",
];

/// An operation that contains one of these is no model call, even if its span names a model.
const OTHER_OPERATIONS: &[&str] = &[
    "agent",
    "workflow",
    "step",
    "tool",
    "retriev",
    "embed",
    "rerank",
    "moderation",
    "guardrail",
    "image",
    "speech",
    "transcri",
    "memory",
];

const MODEL_ATTRIBUTES: &[&str] = &[
    "gen_ai.request.model",
    "gen_ai.response.model",
    "gen_ai.response.id",
    "gen_ai.system",
    "llm.model_name",
];

/// The attributes in which OpenInference, Langfuse and OpenLLMetry give a span's type.
const OPENINFERENCE: &str = "openinference.span.kind";
const LANGFUSE: &str = "langfuse.observation.type";
const OPENLLMETRY: &str = "traceloop.span.kind";

/// The name of the instrumentation in the spans that a collector forwards.
pub const OWN_SCOPE: &str = "firstink";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A model server's own span of a call.
    ModelServer,
    /// A model call as an app or a gateway saw it.
    Call,
    /// A span that names a model, with an operation that we do not know.
    UnknownCall,
    Tool,
    Server,
    HttpClient,
    Work,
    /// A span that says nothing about the back end's time.
    Noise,
}

impl Role {
    pub fn of(span: &Span) -> Self {
        // ASGI's instrumentation has a span for each chunk of a response.
        if &*span.scope == OWN_SCOPE || span.has_any(&["asgi.event.type"]) {
            Self::Noise
        } else if is_tool(span) {
            Self::Tool
        } else if is_call(span) {
            if is_model_server(span) {
                Self::ModelServer
            } else {
                Self::Call
            }
        } else if is_unknown_call(span) {
            Self::UnknownCall
        } else if span.is_server {
            Self::Server
        } else if span.has_any(&["http.request.method", "http.method"]) {
            Self::HttpClient
        } else {
            Self::Work
        }
    }
}

fn contains_any(text: &str, words: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    words.iter().any(|word| text.contains(word))
}

fn is_tool(span: &Span) -> bool {
    span.operation() == Some("execute_tool")
        || span.has_any(&["ai.toolCall.name"])
        || [OPENINFERENCE, LANGFUSE, OPENLLMETRY]
            .iter()
            .any(|name| span.attribute_is(name, "tool"))
}

fn is_call(span: &Span) -> bool {
    if span.attribute_is(OPENINFERENCE, "llm") || span.attribute_is(LANGFUSE, "generation") {
        return true;
    }
    match span.operation().or(span.text(&["llm.request.type"])) {
        Some(operation) => contains_any(operation, CALL_OPERATIONS),
        None if span.has_any(&[OPENINFERENCE]) => false,
        None => {
            let is_other_work = contains_any(
                &span.name,
                &["embed", "rerank", "retriev", "moderation", "guardrail"],
            );
            span.has_prefix("gen_ai.latency.") || (span.has_any(MODEL_ATTRIBUTES) && !is_other_work)
        }
    }
}

fn is_unknown_call(span: &Span) -> bool {
    let is_unknown = |operation| !contains_any(operation, OTHER_OPERATIONS);
    span.operation().is_some_and(is_unknown) && span.has_any(MODEL_ATTRIBUTES)
}

/// LiteLLM's proxy may put a call's attributes on its server span, but the model lies further in.
fn is_model_server(span: &Span) -> bool {
    let timings = [
        "gen_ai.latency.time_to_first_token",
        "gen_ai.server.time_to_first_token",
        "gen_ai.latency.time_in_queue",
        "gen_ai.latency.time_in_model_prefill",
    ];
    let is_gateway = span.scope.contains("litellm") || span.has_prefix("litellm.");
    span.has_any(&timings) || (span.is_server && !is_gateway)
}
