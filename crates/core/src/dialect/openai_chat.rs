//! OpenAI's chat completions, and the many servers that are more or less compatible with them.

use super::definition::Dialect;
use super::event::Event;
use super::output::Output;
use super::usage::usage_paths;
use crate::json::Json;
use crate::record::Field;

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-chat",
    signatures: "choices.0.delta={* \
        choices.0.message={* \
        object=chat.completion.chunk \
        choices=[]&id&model",
    read,
    marks_its_end: true,
};

/// Where servers put the reasoning in a delta.
const REASONING_PATHS: &str = "reasoning_content reasoning reasoning_text thinking thinking_content \
    thought thoughts reasoning.content|reasoning.text thinking.content|thinking.text";

const USAGE: &str = usage_paths! {
    input: "prompt_tokens",
    cached: "prompt_tokens_details.cached_tokens|prompt_cache_hit_tokens|cached_tokens",
    output: "completion_tokens",
    reasoning: "completion_tokens_details.reasoning_tokens|reasoning_tokens",
};

/// The paths within llama.cpp's `timings`. The input has to be worked out from two counts.
const LLAMA_CPP_USAGE: &str = usage_paths! {
    input: "-",
    cached: "cache_n",
    output: "predicted_n",
};

fn read(event: &Event, out: &mut Output) {
    read_chunk(event, out, read_choice);
}

/// Reads what chat and completions share. This runs on every token, so it passes over the members
/// once instead of looking each one up.
pub(super) fn read_chunk(event: &Event, out: &mut Output, read_choice: fn(Json, &mut Output)) {
    if event.name == b"error" {
        out.check_for_error(event);
    }
    for member in event.json.children() {
        match member.key() {
            b"id" => out.set_id(member),
            b"model" => out.set_model(member),
            b"object" if member.raw_string() == b"error" => out.fail(event.json.get("type")),
            b"choices" => {
                for choice in member.children().filter(|choice| choice.is_first_choice()) {
                    let amount_before = out.amount();
                    read_choice(choice, out);
                    read_end_of_choice(choice, amount_before, out);
                }
            }
            b"error" => out.check_for_error(event),
            b"base_resp" => out.check_base_response(member),
            b"usage" => read_usage(member, out),
            b"x_groq" => {
                read_usage(member.get("usage"), out);
                out.failed |= member.get("error").is_filled();
            }
            b"timings" => read_llama_cpp_timings(member, out),
            b"time_info" => read_server_stages(member, out),
            b"metrics" => read_vllm_metrics(member, out),
            _ => {}
        }
    }
}

/// `amount_before` is the amount of output before this choice was read.
fn read_end_of_choice(choice: Json, amount_before: usize, out: &mut Output) {
    let has_output = out.amount() > amount_before;
    for member in choice.children() {
        match member.key() {
            b"error" if member.is_filled() => out.fail(member.at("type|code")),
            b"usage" => read_usage(member, out),
            b"finish_reason" if member.is_filled() => {
                out.finish_with_reason(member);
                if has_output {
                    out.finishing_chunks += 1;
                } else {
                    out.finishing_chunks = 0;
                }
                // Some relays put a finish reason on every chunk. Then only `[DONE]` is the end.
                if out.finishing_chunks >= 2 {
                    out.ended = false;
                }
            }
            _ => {}
        }
    }
}

fn read_choice(choice: Json, out: &mut Output) {
    let mut delta = choice.get("delta");
    // An answer that was not streamed is one `message`. Perplexity sends that beside `delta`.
    if delta.is_null() && !out.has_streamed {
        delta = choice.get("message");
    }
    out.has_streamed |= !delta.is_null();
    read_delta(delta, out);
}

pub(super) fn read_delta(delta: Json, out: &mut Output) {
    // Reasoning goes first, so that the same text between tags in the content is not counted too.
    if delta.children().any(may_be_reasoning) {
        read_reasoning(delta, out);
    }
    for member in delta.children() {
        match member.key() {
            b"content" => out.add_blocks(member),
            b"refusal" => out.add_content(member),
            b"audio" => out.add_content(member.get("transcript")),
            b"tool_calls" | b"function_call" | b"executed_tools" if member.is_filled() => {
                out.add_tool_part()
            }
            _ => {}
        }
    }
}

/// A quick test that saves looking up every path of reasoning on every token. Their keys all start
/// with `rea` or `th`.
fn may_be_reasoning(member: Json) -> bool {
    matches!(member.key(), [b'r', b'e', b'a', ..] | [b't', b'h', ..])
}

/// Some servers send the same text under two names. It counts once.
fn read_reasoning(delta: Json, out: &mut Output) {
    let mut places = REASONING_PATHS
        .split_ascii_whitespace()
        .map(|path| delta.at(path));
    if let Some(text) = places.find(|text| !text.raw_string().is_empty()) {
        out.add_reasoning(text);
        return;
    }
    for detail in delta.at("reasoning_details|thinking_blocks").children() {
        out.summarised |= detail.has("summary");
        out.add_reasoning(detail.at("text|summary|thinking"));
    }
}

fn read_usage(report: Json, out: &mut Output) {
    if report.is_null() {
        return;
    }
    let usage = &mut out.usage;
    usage.read(report, USAGE);
    // xAI leaves reasoning out of the completion. Only its total gives that away.
    if let Some(input) = usage.input
        && let Some(output) = usage.output
        && let Some(reasoning) = usage.reasoning
    {
        usage.output_excludes_reasoning =
            report.get("total_tokens").number() == Some(input + output + reasoning);
    }
    read_server_stages(report, out);
}

/// llama.cpp does not report its queue, so `server_first_token_ms` stays unknown.
fn read_llama_cpp_timings(timings: Json, out: &mut Output) {
    out.set_timing(Field::PrefillMs, timings.get("prompt_ms").number(), 1.0);
    // `usage` comes only on request, but these counts always do. `prompt_n` leaves out the cache.
    let usage = &mut out.usage;
    usage.read(timings, LLAMA_CPP_USAGE);
    if let Some(uncached) = timings.get("prompt_n").number() {
        usage.input = Some(uncached + usage.cached.unwrap_or(0.0));
    }
}

/// Reads the timings of Groq and Cerebras, which are in seconds.
fn read_server_stages(stages: Json, out: &mut Output) {
    let queue = stages.get("queue_time").number();
    let prefill = stages.get("prompt_time").number();
    out.set_timing(Field::QueueMs, queue, 1000.0);
    out.set_timing(Field::PrefillMs, prefill, 1000.0);
    out.set_timing(Field::ServerFirstTokenMs, sum(queue, prefill), 1000.0);
}

/// vLLM's time to first token runs from scheduling, so the queue is added.
pub(super) fn read_vllm_metrics(metrics: Json, out: &mut Output) {
    let queue = metrics.get("queue_time_ms").number();
    let after_queue = metrics.get("time_to_first_token_ms").number();
    out.set_timing(Field::QueueMs, queue, 1.0);
    out.set_timing(Field::ServerFirstTokenMs, sum(queue, after_queue), 1.0);
}

fn sum(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    Some(first? + second?)
}
