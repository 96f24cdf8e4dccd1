//! The results and exports of other tools, which are read with no `--map`. A tool is one file here and
//! one line in [`ALL`].

mod aiperf;
mod guidellm;
mod langfuse;
mod litellm;
mod openrouter;
mod timestamps;
mod tool;
mod vllm;

pub use tool::Tool;
pub use vllm::explain_summary;

use crate::column_name::is_same_name;

/// Langfuse goes first, because its files match LiteLLM's signature too.
const ALL: &[Tool] = &[
    langfuse::TOOL,
    litellm::TOOL,
    openrouter::TOOL,
    aiperf::TOOL,
    guidellm::TOOL,
    vllm::TOOL,
];

/// The tool that wrote a file, given a test for the columns or keys that the file has.
pub fn recognise(has_column: impl Fn(&str) -> bool) -> Option<&'static Tool> {
    ALL.iter().find(|tool| tool.wrote_file(&has_column))
}

/// Whether a column is part of any tool's signature.
pub fn is_signature_column(column: &str) -> bool {
    let groups = ALL.iter().flat_map(|tool| tool.signature);
    groups
        .copied()
        .flatten()
        .any(|name| is_same_name(name, column))
}
