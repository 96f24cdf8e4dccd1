//! A span's name as it is stored. A name may go on with a query, a URL or a prompt, and that is cut off.

use firstink_analysis::is_stage;
use firstink_core::route_label;

use super::role::Role;
use super::span::{Span, is_code};

const MAX_WORDS: usize = 4;
const MAX_BYTES: usize = 64;

const TOOL_NAMES: &[&str] = &[
    "gen_ai.tool.name",
    "ai.toolCall.name",
    "tool.name",
    "traceloop.entity.name",
];

const SQL_VERBS: &[&str] = &[
    "select", "insert", "update", "delete", "with", "match", "merge",
];

pub fn name_of(span: &Span, role: Role) -> String {
    let name = match role {
        Role::Tool => span
            .text(TOOL_NAMES)
            .filter(|name| is_code(name))
            .map(str::to_owned),
        Role::HttpClient => http_name(span),
        _ if is_stage(&span.name) && span.name.split(' ').all(is_code) => Some(span.name.clone()),
        _ => span
            .operation()
            .filter(|name| is_code(name))
            .map(str::to_owned),
    };
    let name = name.unwrap_or_else(|| plain_start(span));
    name[..name.floor_char_boundary(MAX_BYTES)].to_owned()
}

/// Such as `POST api.example.com`.
fn http_name(span: &Span) -> Option<String> {
    let method = span
        .text(&["http.request.method", "http.method"])
        .filter(|it| is_code(it))?;
    let url = span
        .text(&["url.full", "http.url"])
        .and_then(|url| url.parse::<axum::http::Uri>().ok());
    let host = span
        .text(&["server.address", "net.peer.name"])
        .or(url.as_ref().and_then(|url| url.host()));
    Some(match host.filter(|host| is_code(host)) {
        Some(host) => format!("{method} {host}"),
        None => method.into(),
    })
}

/// A few plain words are a name, such as `load user profile`. Of anything else only the first word is.
fn plain_start(span: &Span) -> String {
    let name = span.name.trim();
    let is_of_a_word = |character: char| is_code(character.encode_utf8(&mut [0; 4]));
    let (first, rest) = name.split_at(name.find(|it| !is_of_a_word(it)).unwrap_or(name.len()));
    if rest.trim_start().starts_with('/') {
        let path = rest.split_whitespace().next().unwrap_or_default();
        let space = if rest.starts_with(' ') { " " } else { "" };
        return format!("{first}{space}{}", route_label(path));
    }
    let is_query =
        span.has_prefix("db.") || SQL_VERBS.contains(&first.to_ascii_lowercase().as_str());
    let is_plain_word = |word: &str| {
        word.chars()
            .all(|it| it.is_alphabetic() || "_-.".contains(it))
    };
    let is_plain =
        rest.split(' ').all(is_plain_word) && rest.split_whitespace().count() < MAX_WORDS;
    // What an attribute has too is the span's input, such as a search term.
    let mut texts = span.attributes.values().filter_map(|value| value.as_str());
    let quotes_input = texts.any(|text| text != name && text.contains(rest.trim()));
    match first {
        "" => "unnamed".into(),
        _ if is_plain && !is_query && !quotes_input => name.into(),
        _ => first.into(),
    }
}
