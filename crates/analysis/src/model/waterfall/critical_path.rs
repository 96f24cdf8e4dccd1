//! From spans that overlap to the ones that the first token waited for.

use firstink_core::{Field, Span, tenths};

use super::segments::Segments;
use crate::stats::sorting::Sorting;

/// Each stage's segment, its field, and the other names that its spans go by.
pub const STAGES: &[(&str, Field, &[&str])] = &[
    (
        "queue",
        Field::QueueMs,
        &[
            "queue_wait",
            "queued",
            "scheduling",
            "scheduling_wait",
            "prefill_waiting",
        ],
    ),
    (
        "tokenize",
        Field::TokenizeMs,
        &["tokenise", "tokenization", "preprocess", "preprocessing"],
    ),
    (
        "prefill",
        Field::PrefillMs,
        &["forward", "prefill_forward", "chunked_prefill"],
    ),
    (
        KV_READY,
        Field::KvReadyMs,
        &[
            "cache_lookup",
            "metadata_publish",
            "decode_kv_observe",
            "prefill_transfer_kv_cache",
        ],
    ),
    (
        "first_decode",
        Field::FirstDecodeMs,
        &["first_token_decode", DECODE],
    ),
    ("flush", Field::FlushMs, &["stream_flush"]),
];

const KV_READY: &str = "kv_ready";

/// Of all tokens. It is the first one's only as far as the first token's time is known.
const DECODE: &str = "decode";

/// Whether a span with this name is one of a server's stages.
pub fn is_stage(name: &str) -> bool {
    stage(name).is_some()
}

fn stage(name: &str) -> Option<&'static str> {
    let name = name
        .trim()
        .to_ascii_lowercase()
        .replace(['-', '.', ' '], "_");
    let found = STAGES
        .iter()
        .find(|(own, _, others)| *own == name || others.contains(&name.as_str()));
    found
        .map(|(name, ..)| *name)
        .or(name.starts_with("kv_").then_some(KV_READY))
}

/// The time up to `end_ms` that goes to each name. A name whose spans are all hidden gets 0.
pub fn critical_path(spans: &[Span], end_ms: f64, ends_at_first_token: bool) -> Segments {
    let counts = |span: &&Span| {
        span.start_ms < end_ms && (ends_at_first_token || !span.name.eq_ignore_ascii_case(DECODE))
    };
    let mut spans: Vec<_> = spans.iter().filter(counts).collect();
    spans.order_by(|a, b| a.start_ms.total_cmp(&b.start_ms).then(a.name.cmp(&b.name)));
    let slowest = slowest_branches(&spans, end_ms);
    spans.retain(|span| {
        span.branch
            .as_deref()
            .is_none_or(|branch| slowest.contains(&branch))
    });

    // A KV transfer counts only where no other stage runs, and other work only where no stage does.
    let rank = |stage: Option<&str>| stage.map_or(0, |stage| if stage == KV_READY { 1 } else { 2 });
    let name = |span: &Span| {
        stage(&span.name).map_or_else(|| format!("span:{}", span.name), str::to_owned)
    };
    let ranked: Vec<_> = spans
        .iter()
        .map(|span| (rank(stage(&span.name)), name(span), span))
        .collect();
    let mut times: Vec<_> = spans
        .iter()
        .flat_map(|span| [span.start_ms, span.end_ms])
        .map(|ms| ms.clamp(0.0, end_ms))
        .collect();
    times.order_by(f64::total_cmp);
    let mut segments = Segments::default();
    ranked
        .iter()
        .for_each(|(_, name, _)| segments.add(name, 0.0));
    for pair in times.windows(2) {
        let running = ranked
            .iter()
            .filter(|(.., span)| span.start_ms <= pair[0] && pair[1] <= span.end_ms);
        // Of two that run side by side, the one that ends later is waited for.
        if let Some((_, name, _)) =
            running.max_by(|a, b| a.0.cmp(&b.0).then(a.2.end_ms.total_cmp(&b.2.end_ms)))
        {
            segments.add(name, tenths(pair[1]) - tenths(pair[0]));
        }
    }
    segments
}

/// The branch that ends last, then any that began before it and did other work, and so on.
fn slowest_branches<'a>(spans: &[&'a Span], end_ms: f64) -> Vec<&'a str> {
    let of = |branch: &'a str| {
        spans
            .iter()
            .filter(move |span| span.branch.as_deref() == Some(branch))
    };
    let mut names: Vec<_> = spans
        .iter()
        .filter_map(|span| span.branch.as_deref())
        .collect();
    names.order_by(Ord::cmp);
    names.dedup();
    let extent = |name| {
        // Decoding runs on past the first token in every branch, and so tells none from another.
        let has_more = of(name).any(|span| !span.name.eq_ignore_ascii_case(DECODE));
        of(name)
            .filter(|span| !has_more || !span.name.eq_ignore_ascii_case(DECODE))
            .fold((f64::MAX, f64::MIN), |(from, to), span| {
                (from.min(span.start_ms), to.max(span.end_ms.min(end_ms)))
            })
    };
    let mut branches: Vec<_> = names.into_iter().map(|name| (name, extent(name))).collect();
    branches.order_by(|(_, a), (_, b)| b.1.total_cmp(&a.1).then(a.0.total_cmp(&b.0)));
    let (mut kept, mut from_ms) = (Vec::new(), f64::MAX);
    for (name, (start_ms, _)) in branches {
        let does_the_same =
            |other: &&'a str| of(other).any(|theirs| of(name).any(|ours| ours.name == theirs.name));
        if start_ms < from_ms && !kept.iter().any(does_the_same) {
            kept.push(name);
            from_ms = start_ms;
        }
    }
    kept
}
