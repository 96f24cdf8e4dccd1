//! Signs that records belong to different requests although they share an id. A trace can hold
//! several calls, of which only some records have arrived, and some servers draw their response ids
//! from a few hundred values.

use firstink_core::{Field, Outcome, Record};

use crate::model::keys::KeyKind;
use crate::model::point::{Depth, first_token_ms};
use crate::model::time::start_ms;

/// A machine further in may report its first token this long after the answer has ended further out.
const SLACK_MS: f64 = 250.0;
/// No request passes more vantage points than this.
const MAX_SETS: usize = 32;
/// An id with fewer characters after its prefix may repeat, as Ollama's `chatcmpl-417` does.
const MIN_UNIQUE_ID_LENGTH: usize = 8;
/// Records that share only such a short id must start within this time of each other.
const MAX_START_GAP_MS: f64 = 3_600_000.0;

/// Whether any two of these sets, which share an id of this kind, cannot be of one request. Each set
/// holds records that are known to belong together.
pub fn any_conflict(sets: &[Vec<&Record>], key: KeyKind) -> bool {
    if key == KeyKind::Request {
        return false;
    }
    if sets.len() > MAX_SETS {
        return true;
    }
    for (index, set) in sets.iter().enumerate() {
        let earlier_sets = &sets[..index];
        if earlier_sets
            .iter()
            .any(|other| sets_conflict(set, other, key))
        {
            return true;
        }
    }
    false
}

fn sets_conflict(a: &[&Record], b: &[&Record], key: KeyKind) -> bool {
    let is_short_id = key == KeyKind::Response && ids_of(a, key).into_iter().any(is_short);
    let other_keys: &[KeyKind] = match key {
        KeyKind::Response if is_short_id => &[KeyKind::Request, KeyKind::Trace],
        KeyKind::Trace => &[KeyKind::Request, KeyKind::Response],
        _ => &[],
    };
    if other_keys.iter().any(|&other| ids_differ(a, b, other)) {
        return true;
    }
    let times_conflict = |a: &Record, b: &Record| {
        ended_too_early(a, b) || ended_too_early(b, a) || (is_short_id && are_far_apart(a, b))
    };
    a.iter().any(|a| b.iter().any(|b| times_conflict(a, b)))
}

fn ids_of<'a>(records: &[&'a Record], key: KeyKind) -> Vec<&'a str> {
    records.iter().flat_map(|record| key.of(record)).collect()
}

/// Whether the ids of this kind show two different requests. Each layer may give a request an id of
/// its own, so only two different ids of the same format show that.
fn ids_differ(a: &[&Record], b: &[&Record], key: KeyKind) -> bool {
    let mut a_ids = ids_of(a, key);
    let b_ids = ids_of(b, key);
    if a_ids.iter().any(|id| b_ids.contains(id)) {
        return false;
    }
    if key == KeyKind::Request {
        a_ids.retain(|id| !may_be_from_a_proxy(id));
    }
    let b_formats: Vec<_> = b_ids.into_iter().map(IdFormat::of).collect();
    a_ids
        .into_iter()
        .any(|id| b_formats.contains(&IdFormat::of(id)))
}

/// Our edge and nginx make up 32 hex digits for a request that has no id, and Envoy a UUID. Each
/// proxy does so anew unless the app passes the id on, so two such ids tell nothing.
fn may_be_from_a_proxy(id: &str) -> bool {
    let mut digits = id.bytes().filter(|&byte| byte != b'-');
    digits.clone().count() == 32 && digits.all(|digit| digit.is_ascii_hexdigit())
}

/// What the ids of one issuer have in common.
#[derive(PartialEq)]
enum IdFormat<'a> {
    /// They start with a word, such as `chatcmpl`.
    Prefix(&'a str),
    /// They have no such word, and are this long.
    Length(usize),
}

impl<'a> IdFormat<'a> {
    fn of(id: &'a str) -> Self {
        if let Some((prefix, _)) = id.split_once(['-', '_'])
            && prefix.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            Self::Prefix(prefix)
        } else {
            Self::Length(id.len())
        }
    }
}

fn is_short(id: &str) -> bool {
    let length = match IdFormat::of(id) {
        IdFormat::Prefix(prefix) => id.len() - prefix.len(),
        IdFormat::Length(length) => length,
    };
    length < MIN_UNIQUE_ID_LENGTH
}

/// Whether the outer record's answer was complete before the inner record had its first token.
fn ended_too_early(outer: &Record, inner: &Record) -> bool {
    if Depth::of(outer) >= Depth::of(inner) || outer.outcome() != Some(Outcome::Completed) {
        return false;
    }
    match (outer.number(Field::TotalMs), first_token_ms(inner)) {
        (Some(ended_ms), Some(token_ms)) => token_ms > ended_ms + SLACK_MS,
        _ => false,
    }
}

/// Whether two records started far apart, both by their own times and after a wrong clock is corrected.
fn are_far_apart(a: &Record, b: &Record) -> bool {
    let is_far = |a: Option<f64>, b: Option<f64>| match (a, b) {
        (Some(a), Some(b)) => (a - b).abs() > MAX_START_GAP_MS,
        _ => false,
    };
    is_far(a.number(Field::Time), b.number(Field::Time)) && is_far(start_ms(a), start_ms(b))
}
