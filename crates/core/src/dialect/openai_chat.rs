//! OpenAI's chat completions, and the many servers that are more or less compatible with them.

use super::{Dialect, Event, Output};
use crate::Field;
use crate::json::Json;

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-chat",
    signs: &[
        "choices.0.delta={*",
        "choices.0.message",
        "object=chat.completion.chunk",
        "choices=[]&id&model",
    ],
    read,
    marks_its_end: true,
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
            b"choices" => {
                for choice in member.children().filter(|choice| choice.is_first_choice()) {
                    read_choice(choice, out);
                    let reason = choice.get("finish_reason");
                    out.ended |= reason.is_filled();
                    if reason.word() == b"error" {
                        out.fail(choice.at("error.type|error.code"));
                    }
                }
            }
            b"error" => out.check_for_error(event),
            b"usage" => read_usage(member, out),
            b"x_groq" => {
                read_usage(member.get("usage"), out);
                out.failed |= member.get("error").is_filled();
            }
            b"timings" => read_llama_cpp_timings(member, out),
            b"time_info" => read_stages(member, out),
            b"metrics" => read_vllm_metrics(member, out),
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
    let mut has_reasoning = false;
    for member in delta.children() {
        match member.key() {
            b"content" => out.add_blocks(member),
            b"refusal" => out.add_content(member),
            b"reasoning_content" | b"reasoning" | b"reasoning_details" => has_reasoning = true,
            b"tool_calls" | b"function_call" | b"executed_tools" => {
                out.add_tool_if(member.is_filled())
            }
            _ => {}
        }
    }
    if has_reasoning {
        read_reasoning(delta, out);
    }
}

/// Some servers send the same text under two names. It counts once.
fn read_reasoning(delta: Json, out: &mut Output) {
    for name in ["reasoning_content", "reasoning"] {
        if !delta.get(name).word().is_empty() {
            return out.add_reasoning(delta.get(name));
        }
    }
    for detail in delta.get("reasoning_details").children() {
        out.summarised |= detail.has("summary");
        out.add_reasoning(detail.at("text|summary"));
    }
}

fn read_usage(report: Json, out: &mut Output) {
    if report.is_null() {
        return;
    }
    let usage = &mut out.usage;
    usage.read(
        report,
        "prompt_tokens prompt_tokens_details.cached_tokens|prompt_cache_hit_tokens|cached_tokens \
         completion_tokens completion_tokens_details.reasoning_tokens|reasoning_tokens",
    );
    // xAI leaves reasoning out of the completion. Only its total gives that away.
    if let (Some(input), Some(output), Some(reasoning)) =
        (usage.input, usage.output, usage.reasoning)
    {
        usage.reasoning_is_beside =
            report.get("total_tokens").number() == Some(input + output + reasoning);
    }
    read_stages(report, out);
}

/// llama.cpp does not report its queue, so `server_first_token_ms` stays unknown.
fn read_llama_cpp_timings(timings: Json, out: &mut Output) {
    out.set_timing(Field::PrefillMs, timings.get("prompt_ms").number(), 1.0);
    // `usage` comes only on request, but these counts always do. `prompt_n` leaves out the cache.
    let usage = &mut out.usage;
    usage.read(timings, "- cache_n predicted_n");
    if let Some(uncached) = timings.get("prompt_n").number() {
        usage.input = Some(uncached + usage.cached.unwrap_or(0.0));
    }
}

/// Groq and Cerebras, in seconds.
fn read_stages(stages: Json, out: &mut Output) {
    let (queue, prefill) = (
        stages.get("queue_time").number(),
        stages.get("prompt_time").number(),
    );
    out.set_timing(Field::QueueMs, queue, 1000.0);
    out.set_timing(Field::PrefillMs, prefill, 1000.0);
    out.set_timing(
        Field::ServerFirstTokenMs,
        queue.zip(prefill).map(|(queue, prefill)| queue + prefill),
        1000.0,
    );
}

/// vLLM's time to first token runs from scheduling, so the queue is added.
pub(super) fn read_vllm_metrics(metrics: Json, out: &mut Output) {
    let (queue, rest) = (
        metrics.get("queue_time_ms").number(),
        metrics.get("time_to_first_token_ms").number(),
    );
    out.set_timing(Field::QueueMs, queue, 1.0);
    out.set_timing(
        Field::ServerFirstTokenMs,
        queue.zip(rest).map(|(queue, rest)| queue + rest),
        1.0,
    );
}
