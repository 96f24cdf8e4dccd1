//! A strategy as one HTML file, which plays the pane's own stream.

use html_escape::encode_text;
use serde_json::{Value, json};

use super::template::{css_of, fill, player_with};
use crate::lab::setup::{Pane, Setup};
use crate::lab::strategies::markup;
use crate::lab::stream::{Finish, Script, Streams};

const MODULES: [&str; 2] = [
    include_str!("../../../js/handover/turn.js"),
    include_str!("../../../js/handover/example.js"),
];

pub fn html_page(setup: &Setup, streams: &Streams, pane_index: usize) -> String {
    let pane = &setup.panes[pane_index];
    let mut template = markup(pane, &setup.texts);
    let mut example = json!({"first": stream_of(streams.first_of(pane_index))});
    if let Some(deeper) = pane.deeper() {
        let settings = settings_of(&deeper);
        let inner = markup(&deeper, &setup.texts);
        template += &format!("\n<template {settings}>\n{inner}\n</template>");
        example["deeper"] = stream_of(streams.shared());
    }
    fill(
        include_str!("page.html"),
        &[
            ("title", pane.strategy().title),
            ("variant", &pane.variant()),
            ("look", &setup.look.declarations().join("\n  ")),
            ("css", &css_of(pane)),
            ("settings", &settings_of(pane)),
            ("markup", &template),
            ("prompt", &encode_text(&setup.texts.prompt)),
            ("player", &player_with(&MODULES)),
            // No text may end the script element.
            ("example", &example.to_string().replace('<', "\\u003c")),
        ],
    )
}

fn settings_of(pane: &Pane) -> String {
    let mut settings = format!(
        r#"data-reveal="{}" data-smooth-ms="{}" data-delay-ms="{}""#,
        pane.effective_reveal().name(),
        pane.smooth_ms,
        pane.delay_ms
    );
    if pane.holds_answer() {
        settings += r#" data-hold="true""#;
    }
    settings
}

/// Writes a script as the type `Stream` of `example.js`.
fn stream_of(script: &Script) -> Value {
    let mut chunks = Vec::new();
    for (index, chunk) in script.chunks.iter().enumerate() {
        let (reasoning, content) = script.texts(index);
        chunks.push(json!([chunk.at_ms.round() as u64, reasoning, content]));
    }
    let mut stream = json!({"chunks": chunks});
    if let Some(end) = script.end
        && end.finish != Finish::GaveUp
    {
        stream["end"] = json!({
            "ms": end.at_ms.round() as u64,
            "failed": end.finish == Finish::Failed,
            "isCut": end.finish == Finish::Cut,
        });
    }
    stream
}
