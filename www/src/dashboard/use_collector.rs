//! The dashboard's questions to the collector, or to the files that were dropped in its place.

use firstink_analysis::overview::Dashboard;
use firstink_analysis::{SloStanding, Waterfall};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use super::address::Address;
use crate::analyst;
use crate::http::{Failure, get};
use crate::timers::{Alarm, now};

/// Kept for the tab only.
const TOKEN_KEY: &str = "firstink.token";

/// The pause between two looks, and how many times as long as a slow look took.
const LOOK_EVERY_MS: f64 = 2_000.0;
const REST_FACTOR: f64 = 10.0;

/// The SLOs' windows are long, and the reading of them can be.
const SLOS_REST_FACTOR: f64 = 50.0;

#[derive(Clone, Copy)]
pub struct Collector {
    pub token: RwSignal<String>,
    /// The latest that came. It stays while the collector does not answer.
    pub dashboard: RwSignal<Option<Dashboard>>,
    pub failure: RwSignal<Option<Failure>>,
    /// `dashboard` is still that of the address before.
    pub is_stale: RwSignal<bool>,
    pub slos: RwSignal<Vec<SloStanding>>,
    /// How many files have been dropped.
    pub files: RwSignal<usize>,
}

pub fn use_collector(address: Memo<Address>) -> Collector {
    let storage = || window().session_storage().ok().flatten();
    let token = RwSignal::new(
        storage()
            .and_then(|storage| storage.get_item(TOKEN_KEY).ok()?)
            .unwrap_or_default(),
    );
    Effect::new(move || drop(storage().map(|storage| storage.set_item(TOKEN_KEY, &token.read()))));
    let collector = Collector {
        token,
        dashboard: RwSignal::new(None),
        failure: RwSignal::new(None),
        is_stale: RwSignal::new(false),
        slos: RwSignal::new(Vec::new()),
        files: RwSignal::new(0),
    };
    follow_slos(collector);
    let question = Memo::new(move |_| {
        (
            address.read().for_collector(),
            token.get(),
            collector.files.get(),
        )
    });
    let (again, alarm) = (Trigger::new(), StoredValue::new_local(Alarm::default()));
    let look_in = move |ms| alarm.write_value().after(ms, move || again.notify());
    Effect::new(move |before: Option<(String, String, usize)>| {
        again.track();
        let asked = question.get();
        let is_new = before.as_ref() != Some(&asked);
        if !is_new && document().hidden() {
            look_in(Some(LOOK_EVERY_MS));
            return asked;
        }
        look_in(None);
        collector.is_stale.set(is_new);
        spawn_local({
            let (asked, start_ms) = (asked.clone(), now());
            async move {
                let reply = collector.ask::<Dashboard>("app/overview", &asked.0).await;
                let may_change = asked.2 == 0 && reply != Err(Failure::NeedsToken);
                if question.try_get_untracked() == Some(asked) {
                    look_in(
                        may_change.then(|| LOOK_EVERY_MS.max((now() - start_ms) * REST_FACTOR)),
                    );
                    collector.take(reply, is_new);
                }
            }
        });
        asked
    });
    collector
}

fn follow_slos(collector: Collector) {
    let (again, alarm) = (Trigger::new(), StoredValue::new_local(Alarm::default()));
    Effect::new(move || {
        again.track();
        collector.token.track();
        if collector.files.get() > 0 {
            return collector.slos.set(Vec::new());
        }
        spawn_local(async move {
            let start_ms = now();
            let reply = if document().hidden() {
                None
            } else {
                Some(collector.ask("v1/slos", "").await)
            };
            if collector.files.try_get_untracked() != Some(0) {
                return;
            }
            if reply != Some(Err(Failure::NeedsToken)) {
                let rest_ms = LOOK_EVERY_MS.max((now() - start_ms) * SLOS_REST_FACTOR);
                alarm
                    .write_value()
                    .after(Some(rest_ms), move || again.notify());
            }
            if let Some(Ok(slos)) = reply
                && collector.slos.with_untracked(|shown| *shown != slos)
            {
                collector.slos.set(slos);
            }
        });
    });
}

impl Collector {
    async fn ask<T: DeserializeOwned>(self, route: &str, parameters: &str) -> Result<T, Failure> {
        let body = match self.files.try_get_untracked() {
            Some(1..) => analyst::get(route, parameters)
                .await
                .map_err(Failure::Other)?,
            _ => {
                get(
                    &format!("{route}?{parameters}"),
                    &self.token.try_get_untracked().unwrap_or_default(),
                )
                .await?
            }
        };
        serde_json::from_str(&body)
            .map_err(|_| Failure::Other("the collector has been updated; reload this page".into()))
    }

    pub async fn waterfall(self, id: &str) -> Result<Waterfall, String> {
        let id: String = form_urlencoded::byte_serialize(id.as_bytes()).collect();
        self.ask("v1/diagnosis", &format!("request={id}"))
            .await
            .map_err(|failure| match failure {
                Failure::NeedsToken => "this needs a read token".into(),
                Failure::Other(cause) => cause,
            })
    }

    fn take(self, reply: Result<Dashboard, Failure>, is_new: bool) {
        self.is_stale.set(false);
        self.failure.set(reply.as_ref().err().cloned());
        // Figures of another query must not stand under these filters.
        if (reply.is_ok() || is_new)
            && self.dashboard.read_untracked().as_ref() != reply.as_ref().ok()
        {
            self.dashboard.set(reply.ok());
        }
    }
}
