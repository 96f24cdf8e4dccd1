use html_escape::encode_text;

use super::common::{ANSWER, Strategy};
use crate::lab::stream::ends_word;

pub const STRATEGY: Strategy = Strategy {
    name: "placeholder",
    title: "Placeholder streaming",
    summary: "A stock sentence is typed out, and the answer takes its place.",
    css: include_str!("placeholder.css"),
    markup: |_, texts| {
        let word = |(n, word)| format!(r#"<span style="--n: {n}">{}</span>"#, encode_text(word));
        let words: String = texts
            .placeholder
            .split_inclusive(ends_word)
            .enumerate()
            .map(word)
            .collect();
        format!(
            r#"<p class="ink-stock" dir="auto" data-show="waiting" data-firstink-skeleton aria-busy="true" hidden>{words}</p>
{ANSWER}"#
        )
    },
};
