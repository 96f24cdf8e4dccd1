//! The stages that a model server goes through before its first token.

use firstink_core::Field;

pub const KV_READY: &str = "kv_ready";
/// The name of the span that decodes all tokens, and not only the first.
pub const DECODE: &str = "decode";

pub struct Stage {
    /// The name of its segment. A span may have this name too.
    pub name: &'static str,
    /// The field in which a record reports its duration.
    pub field: Field,
    /// The other names that servers give its spans.
    aliases: &'static [&'static str],
}

pub const STAGES: &[Stage] = &[
    Stage {
        name: "queue",
        field: Field::QueueMs,
        aliases: &[
            "queue_wait",
            "queued",
            "scheduling",
            "scheduling_wait",
            "prefill_waiting",
        ],
    },
    Stage {
        name: "tokenize",
        field: Field::TokenizeMs,
        aliases: &["tokenise", "tokenization", "preprocess", "preprocessing"],
    },
    Stage {
        name: "prefill",
        field: Field::PrefillMs,
        aliases: &["forward", "prefill_forward", "chunked_prefill"],
    },
    Stage {
        name: KV_READY,
        field: Field::KvReadyMs,
        aliases: &[
            "cache_lookup",
            "metadata_publish",
            "decode_kv_observe",
            "prefill_transfer_kv_cache",
        ],
    },
    Stage {
        name: "first_decode",
        field: Field::FirstDecodeMs,
        aliases: &["first_token_decode", DECODE],
    },
    Stage {
        name: "flush",
        field: Field::FlushMs,
        aliases: &["stream_flush"],
    },
];

/// Whether a span with this name is one of a server's stages.
pub fn is_stage(name: &str) -> bool {
    stage_of_span(name).is_some()
}

/// The name of the stage that a span with this name belongs to.
pub fn stage_of_span(name: &str) -> Option<&'static str> {
    let name = name
        .trim()
        .to_ascii_lowercase()
        .replace(['-', '.', ' '], "_");
    for stage in STAGES {
        if stage.name == name || stage.aliases.contains(&name.as_str()) {
            return Some(stage.name);
        }
    }
    name.starts_with("kv_").then_some(KV_READY)
}
