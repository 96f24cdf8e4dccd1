//! Works out which messages brought which part of a passage.

use super::fragments::{Fragment, TAIL};
use super::letters::Letter;
use super::passage::Passage;
use super::wire::Message;

/// How many letters the page may have between two fragments that were not on the wire, such as the
/// label of a code block.
const MAX_SKIPPED: usize = 32;

/// A fragment of fewer letters could be anywhere, so it counts only where it is expected.
const MIN_LETTERS_TO_SKIP: usize = 4;

/// A message that brought text.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// The message's index in its route's log.
    pub message: usize,
    /// How many of the passage's letters had arrived with this message.
    pub end: usize,
}

pub struct Alignment {
    /// Where in the passage the answer begins.
    pub start: usize,
    /// Where in the passage the answer ends. What follows on the page was not on the wire.
    pub end: usize,
    pub arrivals: Vec<Arrival>,
    /// How many of the letters between `start` and `end` were found.
    found: usize,
}

/// Matches a passage with the messages of one route. Returns `None` unless at least half of it came in
/// them.
pub fn align(passage: &Passage, messages: &[Message]) -> Option<Alignment> {
    let exact = passage.openings.iter().map(|&start| (start, 0));
    // The page may put something before the answer that we cannot tell from it.
    let loose = (*passage.openings.first()?, MAX_SKIPPED);
    for (start, max_skipped) in exact.chain([loose]) {
        if let Some(alignment) = align_from(passage, messages, start, max_skipped)
            && 2 * alignment.found >= alignment.end - alignment.start
        {
            return Some(alignment);
        }
    }
    None
}

fn align_from(
    passage: &Passage,
    messages: &[Message],
    start: usize,
    max_skipped: usize,
) -> Option<Alignment> {
    let letters = passage.letters.get(start..)?;
    let first_shown_at = passage.frames_between(start, start + 1).first()?.at;
    let mut arrivals: Vec<Arrival> = Vec::new();
    let mut found = 0;
    for (index, message) in messages.iter().enumerate() {
        let arrived = arrivals.last().map(|arrival| arrival.end - start);
        let may_open = message.at <= first_shown_at && arrivals.len() <= 1;
        // What was on the page before a message came cannot have come with it.
        let shown = passage.shown_before(message.at).saturating_sub(start);
        let mut step = arrived.and_then(|it| advance(letters, it.max(shown), message, MAX_SKIPPED));
        if step.is_none() && may_open {
            // An earlier message may only have repeated the chat's history, which can begin alike.
            step = advance(letters, 0, message, max_skipped);
            if step.is_some() {
                arrivals.clear();
                found = 0;
            }
        }
        match step {
            Some(step) => {
                found += step.found;
                arrivals.push(Arrival {
                    message: index,
                    end: start + step.end,
                });
            }
            None if arrivals.is_empty() && !may_open => return None,
            None => {}
        }
    }
    Some(Alignment {
        start,
        end: arrivals.last()?.end,
        arrivals,
        found,
    })
}

/// What one message adds to a text: where the text then ends, and how many letters were matched.
struct Step {
    end: usize,
    found: usize,
}

/// How far a message carries the text on from `from`.
fn advance(letters: &[Letter], from: usize, message: &Message, max_skipped: usize) -> Option<Step> {
    let mut step = Step {
        end: from,
        found: 0,
    };
    let mut fragments = message.fragments.as_slice();
    loop {
        let mut nearest: Option<(usize, usize)> = None;
        for (index, fragment) in fragments.iter().enumerate() {
            // A message's own words, such as "append", must not carry it past the text that it holds.
            let skipped = match step.found {
                0 if fragment.length >= MIN_LETTERS_TO_SKIP => max_skipped,
                1.. if fragment.length > TAIL => MAX_SKIPPED,
                _ => 0,
            };
            if let Some(end) = end_of(fragment, letters, step.end, skipped)
                && nearest.is_none_or(|(_, nearest_end)| end < nearest_end)
            {
                nearest = Some((index, end));
            }
        }
        let Some((index, end)) = nearest else {
            return (step.found > 0).then_some(step);
        };
        step.found += fragments[index].length.min(end - step.end);
        step.end = end;
        fragments = &fragments[index + 1..];
    }
}

/// The first place after `from` at which a fragment could end.
fn end_of(fragment: &Fragment, letters: &[Letter], from: usize, skipped: usize) -> Option<usize> {
    let last = letters.len().min(from + fragment.length + skipped);
    (from + 1..=last).find(|&end| fragment.matches_end_of(&letters[..end]))
}
