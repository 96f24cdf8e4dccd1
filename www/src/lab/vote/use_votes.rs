//! The votes that this browser keeps, and those that have reached the collector.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use firstink_formats::{FileText, Vote};
use firstink_www::read_token;
use js_sys::{Date, Math};
use leptos::ev::storage;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::audience::Audience;
use super::comparison::test_name;
use super::sheet;
use crate::host::Host;
use crate::http::{self, Failure};
use crate::lab::setup::Setup;
use crate::page::{recall, remember, save_file};
use crate::timers::every;
use crate::words::count;

const VOTES_KEY: &str = "firstink.votes";
const VOTER_KEY: &str = "firstink.voter";

const ROUTE: &str = "app/votes";

/// How often the designer's page asks the collector for its votes.
const ASK_EVERY: Duration = Duration::from_secs(3);

/// What has become of the latest vote.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Sending,
    Sent,
    /// There is no collector, or it did not take the vote.
    OnlyHere,
}

#[derive(Clone, Copy)]
pub struct Votes {
    in_browser: RwSignal<Vec<Vote>>,
    at_collector: RwSignal<Vec<Vote>>,
    /// Why the collector's votes are not known.
    pub failure: RwSignal<Option<Failure>>,
    pub delivery: RwSignal<Option<Delivery>>,
    /// Otherwise they are lost with this page.
    pub are_stored: RwSignal<bool>,
    pub has_collector: bool,
    voter: StoredValue<String>,
}

/// How many of some votes were new to this browser.
#[derive(Default)]
struct Added {
    new: usize,
    known: usize,
    /// Known, but with another answer.
    changed: usize,
}

pub fn use_votes(audience: Audience) -> Votes {
    let voter = recall(VOTER_KEY).unwrap_or_else(|| random_name('p'));
    let votes = Votes {
        in_browser: RwSignal::new(stored()),
        at_collector: RwSignal::default(),
        failure: RwSignal::default(),
        delivery: RwSignal::default(),
        are_stored: RwSignal::new(remember(VOTER_KEY, &voter)),
        has_collector: expect_context::<Host>() != Host::Static,
        voter: StoredValue::new(voter),
    };
    let other_tabs = window_event_listener(storage, move |_| votes.read_storage());
    on_cleanup(move || other_tabs.remove());
    let ask = move || {
        let is_refused = *votes.failure.read_untracked() == Some(Failure::NeedsToken);
        let is_wanted = !audience.is_voter.get_untracked() && !document().hidden();
        if votes.has_collector && is_wanted && !is_refused {
            spawn_local(votes.ask_collector());
        }
    };
    ask();
    every(ASK_EVERY, ask);
    votes
}

impl Votes {
    /// Each once.
    pub fn all(self) -> Vec<Vote> {
        let mut all = [self.at_collector.get(), self.in_browser.get()].concat();
        let mut ids = HashSet::new();
        all.retain(|vote| ids.insert(vote.id.clone()));
        all
    }

    pub fn has_own(self) -> bool {
        !self.in_browser.read().is_empty()
    }

    pub fn cast(self, setup: &Setup, shown_first: usize, felt_faster: usize) {
        let vote = Vote {
            id: random_name('v'),
            time: Date::new_0().to_iso_string().into(),
            voter: self.voter.get_value(),
            test: test_name(setup),
            variants: [0, 1].map(|side| setup.panes[side].variant()),
            shown_first,
            felt_faster,
        };
        self.add(vec![vote.clone()]);
        if self.has_collector {
            self.delivery.set(Some(Delivery::Sending));
            spawn_local(self.send(vote));
        } else {
            self.delivery.set(Some(Delivery::OnlyHere));
        }
    }

    /// Counts the next votes of this browser as another person's.
    pub fn change_voter(self) {
        let voter = random_name('p');
        remember(VOTER_KEY, &voter);
        self.voter.set_value(voter);
        self.delivery.set(None);
    }

    pub fn save(self) {
        self.read_storage();
        save_file("firstink-votes.csv", &sheet::write(&self.all()));
    }

    async fn send(self, vote: Vote) {
        let json = serde_json::to_value(vote).unwrap_or_default();
        let reply = http::post_json(ROUTE, &json, None).await;
        // A host that answers every path with a page has not taken it.
        let delivery = match reply {
            Ok(reply) if reply.status() == 204 => Delivery::Sent,
            _ => Delivery::OnlyHere,
        };
        self.delivery.try_set(Some(delivery));
    }

    async fn ask_collector(self) {
        let json = http::get(ROUTE, &read_token::get()).await;
        self.failure.try_set(json.as_ref().err().cloned());
        let Ok(Ok(votes)) = json.map(|json| serde_json::from_str::<Vec<Vote>>(&json)) else {
            return;
        };
        if self
            .at_collector
            .try_with_untracked(|known| *known != votes)
            == Some(true)
        {
            self.at_collector.set(votes);
        }
    }

    /// Another tab may have voted, or cleared the votes.
    fn read_storage(self) {
        if self.are_stored.get_untracked() {
            self.in_browser.set(stored());
        }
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
        let Added {
            new,
            known,
            changed,
        } = self.add(votes);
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
        self.in_browser.set(Vec::new());
        remember(VOTES_KEY, "");
    }

    fn add(self, votes: Vec<Vote>) -> Added {
        self.read_storage();
        let mut all = self.in_browser.get_untracked();
        let mut answers: HashMap<_, _> = all
            .iter()
            .map(|vote| (vote.id.clone(), vote.felt_faster))
            .collect();
        let mut counts = Added::default();
        for vote in votes {
            match answers.get(&vote.id) {
                Some(&answer) if answer == vote.felt_faster => counts.known += 1,
                Some(_) => counts.changed += 1,
                None => {
                    counts.new += 1;
                    answers.insert(vote.id.clone(), vote.felt_faster);
                    all.push(vote);
                }
            }
        }
        self.are_stored
            .set(remember(VOTES_KEY, &sheet::write(&all)));
        self.in_browser.set(all);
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
