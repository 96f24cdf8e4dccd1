//! Signs that records with one id are of different requests all the same. A trace can hold several
//! calls, of which only some records have arrived, and some servers draw response ids from a few hundred.

use firstink_core::{Field, Outcome, Record};

use crate::model::keys::KeyKind;
use crate::model::point::{depth, first_token_ms};
use crate::model::time::start_ms;

/// How much later than an answer's end its first token may be said to be, by a machine further in.
const SLACK_MS: f64 = 250.0;

/// No request passes more vantage points than this.
const MAX_SETS: usize = 32;

/// Each list holds records that are known to belong together.
pub fn contradict(sets: &[Vec<&Record>], key: KeyKind) -> bool {
    let pair_contradicts = |a: &[&Record], b: &[&Record]| {
        let is_weak =
            key == KeyKind::Response && a.iter().flat_map(|record| key.of(record)).any(is_short);
        let others = if is_weak {
            [KeyKind::Request, KeyKind::Trace]
        } else {
            [KeyKind::Request, KeyKind::Response]
        };
        let cannot_be = |a: &Record, b: &Record| {
            ended_too_early(a, b) || ended_too_early(b, a) || (is_weak && are_far_apart(a, b))
        };
        ((is_weak || key == KeyKind::Trace) && others.into_iter().any(|key| differ(a, b, key)))
            || a.iter().any(|a| b.iter().any(|b| cannot_be(a, b)))
    };
    let mut pairs = sets
        .iter()
        .enumerate()
        .flat_map(|(index, a)| sets[..index].iter().map(move |b| (a, b)));
    key != KeyKind::Request && (sets.len() > MAX_SETS || pairs.any(|(a, b)| pair_contradicts(a, b)))
}

/// Layers may each give a request their own id, so only two that look alike tell two requests apart.
fn differ(a: &[&Record], b: &[&Record], key: KeyKind) -> bool {
    let [a, b] = [a, b].map(|set| {
        set.iter()
            .flat_map(|record| key.of(record))
            .collect::<Vec<_>>()
    });
    let is_telling = |id: &&&str| key != KeyKind::Request || !may_be_from_a_proxy(id);
    let has_lookalike = |a: &&str| b.iter().any(|b| look(a) == look(b));
    !a.iter().any(|id| b.contains(id)) && a.iter().filter(is_telling).any(has_lookalike)
}

/// Our edge and nginx make up 32 hex digits for a request that has no id, and Envoy a UUID. Each
/// proxy does so anew unless the app passes the id on, so two such ids tell nothing.
fn may_be_from_a_proxy(id: &str) -> bool {
    let mut digits = id.bytes().filter(|&byte| byte != b'-');
    digits.clone().count() == 32 && digits.all(|digit| digit.is_ascii_hexdigit())
}

/// A prefix such as `chatcmpl`, or else the length.
fn look(id: &str) -> Result<&str, usize> {
    let prefix = id.split_once(['-', '_']).map(|(prefix, _)| prefix);
    prefix
        .filter(|prefix| prefix.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .ok_or(id.len())
}

fn ended_too_early(outer: &Record, inner: &Record) -> bool {
    let ended_ms = outer
        .number(Field::TotalMs)
        .filter(|_| outer.outcome() == Some(Outcome::Completed));
    depth(outer) < depth(inner)
        && ended_ms
            .zip(first_token_ms(inner))
            .is_some_and(|(ended, first)| first > ended + SLACK_MS)
}

/// Such as Ollama's `chatcmpl-417`.
fn is_short(id: &str) -> bool {
    id.len() - look(id).map_or(0, str::len) < 8
}

/// By both the times that they give and the ones that stand in for a wrong clock.
fn are_far_apart(a: &Record, b: &Record) -> bool {
    let is_far =
        |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| (a - b).abs() > 3_600_000.0);
    is_far(a.number(Field::Time), b.number(Field::Time)) && is_far(start_ms(a), start_ms(b))
}
