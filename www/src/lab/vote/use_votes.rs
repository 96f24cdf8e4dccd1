//! The votes that this browser keeps.

use std::collections::HashMap;

use firstink_formats::FileText;
use js_sys::{Date, Math};
use leptos::prelude::*;

use super::tally::test_name;
use super::{Vote, sheet};
use crate::lab::setup::Setup;
use crate::page::{recall, remember};
use crate::words::count;

const VOTES_KEY: &str = "firstink.votes";
const VOTER_KEY: &str = "firstink.voter";

#[derive(Clone, Copy)]
pub struct Votes {
    pub all: RwSignal<Vec<Vote>>,
    /// Otherwise they are lost with this page.
    pub are_stored: RwSignal<bool>,
    voter: StoredValue<String>,
}

pub fn use_votes() -> Votes {
    let voter = recall(VOTER_KEY).unwrap_or_else(|| random_name('p'));
    Votes {
        all: RwSignal::new(stored()),
        are_stored: RwSignal::new(remember(VOTER_KEY, &voter)),
        voter: StoredValue::new(voter),
    }
}

impl Votes {
    /// `setup` has the two panes that were compared.
    pub fn cast(self, setup: &Setup, shown_first: usize, felt_faster: usize) {
        self.add(vec![Vote {
            id: random_name('v'),
            time: Date::new_0().to_iso_string().into(),
            voter: self.voter.get_value(),
            test: test_name(setup),
            variants: [0, 1].map(|side| setup.panes[side].variant()),
            shown_first,
            felt_faster,
        }]);
    }

    /// Adds the votes of a file, and says what came of them.
    pub fn merge(self, file: &FileText) -> Result<String, String> {
        let (votes, faults) = sheet::read(file)?;
        if votes.is_empty() {
            return Err(faults
                .into_iter()
                .next()
                .unwrap_or_else(|| "it holds no vote".into()));
        }
        let [new, known, changed] = self.add(votes);
        let parts = [
            Some(format!("{} added.", count(new, "vote", "votes"))),
            (known > 0).then(|| format!("{known} here already.")),
            (changed > 0)
                .then(|| format!("{changed} here already with another answer, which is kept.")),
            faults
                .first()
                .map(|first| format!("{} left out ({first}).", faults.len())),
        ];
        Ok(parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    pub fn clear(self) {
        self.all.set(Vec::new());
        remember(VOTES_KEY, "");
    }

    /// Returns how many were new, known, and known with another answer.
    fn add(self, votes: Vec<Vote>) -> [usize; 3] {
        // Another tab may have voted, or cleared the votes.
        let mut all = if self.are_stored.get_untracked() {
            stored()
        } else {
            self.all.get_untracked()
        };
        let mut answers: HashMap<_, _> = all
            .iter()
            .map(|vote| (vote.id.clone(), vote.felt_faster))
            .collect();
        let mut counts = [0; 3];
        for vote in votes {
            match answers.get(&vote.id) {
                Some(&answer) => counts[1 + usize::from(answer != vote.felt_faster)] += 1,
                None => {
                    counts[0] += 1;
                    answers.insert(vote.id.clone(), vote.felt_faster);
                    all.push(vote);
                }
            }
        }
        self.are_stored
            .set(remember(VOTES_KEY, &sheet::write(&all)));
        self.all.set(all);
        counts
    }
}

fn stored() -> Vec<Vote> {
    recall(VOTES_KEY)
        .and_then(|text| sheet::read(&text.as_str().into()).ok())
        .map(|(votes, _)| votes)
        .unwrap_or_default()
}

/// It starts with a letter, so that no spreadsheet takes it for a number.
fn random_name(letter: char) -> String {
    format!("{letter}{:013x}", (Math::random() * 2f64.powi(52)) as u64)
}
