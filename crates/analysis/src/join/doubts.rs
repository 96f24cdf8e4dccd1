//! Signs that records with one id are of different requests all the same. A trace can hold several
//! calls, of which only some records have arrived, and some servers draw response ids from a few hundred.

use firstink_core::{Field, Outcome, Record};

use super::Key;
use crate::point::{depth, first_token_ms};

/// How much later than an answer's end its first token may be said to be, by a machine further in.
const SLACK_MS: f64 = 250.0;

/// No request passes more vantage points than this.
const MAX_SETS: usize = 32;

/// Each list holds records that are known to belong together.
pub fn contradict(sets: &[Vec<&Record>], key: Key) -> bool {
    let pair_contradicts = |a: &[&Record], b: &[&Record]| {
        let are_other_calls =
            key == Key::Trace && [Key::Request, Key::Response].into_iter().any(|key| differ(a, b, key));
        are_other_calls || a.iter().any(|a| b.iter().any(|b| ended_too_early(a, b) || ended_too_early(b, a)))
    };
    let mut pairs = sets.iter().enumerate().flat_map(|(index, a)| sets[..index].iter().map(move |b| (a, b)));
    key != Key::Request && (sets.len() > MAX_SETS || pairs.any(|(a, b)| pair_contradicts(a, b)))
}

/// Layers may each give a request their own id, so only two that look alike tell two requests apart.
fn differ(a: &[&Record], b: &[&Record], key: Key) -> bool {
    let [a, b] = [a, b].map(|set| set.iter().flat_map(|record| key.of(record)).collect::<Vec<_>>());
    !a.iter().any(|id| b.contains(id)) && a.iter().any(|a| b.iter().any(|b| look(a) == look(b)))
}

/// A prefix such as `chatcmpl`, or else the length.
fn look(id: &str) -> Result<&str, usize> {
    let prefix = id.split_once(['-', '_']).map(|(prefix, _)| prefix);
    prefix.filter(|prefix| prefix.bytes().all(|byte| byte.is_ascii_alphabetic())).ok_or(id.len())
}

fn ended_too_early(outer: &Record, inner: &Record) -> bool {
    let ended_ms = outer.number(Field::TotalMs).filter(|_| outer.outcome() == Some(Outcome::Completed));
    depth(outer) < depth(inner)
        && ended_ms.zip(first_token_ms(inner)).is_some_and(|(ended, first)| first > ended + SLACK_MS)
}
