//! The dashboard's questions to the collector.

use firstink_analysis::Waterfall;
use firstink_analysis::overview::Dashboard;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::address::Address;
use crate::http::{Failure, query};
use crate::timers::{Alarm, now};

/// Kept for the tab only.
const TOKEN_KEY: &str = "firstink.token";

/// The pause between two looks, and how many times as long as a slow look took.
const LOOK_EVERY_MS: f64 = 2_000.0;
const REST_FACTOR: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Collector {
    pub token: RwSignal<String>,
    /// The latest that came. It stays while the collector does not answer.
    pub dashboard: RwSignal<Option<Dashboard>>,
    pub failure: RwSignal<Option<Failure>>,
    /// `dashboard` is still that of the address before.
    pub is_stale: RwSignal<bool>,
}

pub fn use_collector(address: Memo<Address>) -> Collector {
    let storage = || window().session_storage().ok().flatten();
    let token = RwSignal::new(storage().and_then(|storage| storage.get_item(TOKEN_KEY).ok()?).unwrap_or_default());
    Effect::new(move || drop(storage().map(|storage| storage.set_item(TOKEN_KEY, &token.read()))));
    let collector = Collector {
        token,
        dashboard: RwSignal::new(None),
        failure: RwSignal::new(None),
        is_stale: RwSignal::new(false),
    };
    let question = Memo::new(move |_| (format!("app/overview?{}", address.read().for_collector()), token.get()));
    let (again, alarm) = (Trigger::new(), StoredValue::new_local(Alarm::default()));
    let look_in = move |ms| alarm.write_value().after(ms, move || again.notify());
    Effect::new(move |before: Option<(String, String)>| {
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
                let reply = query::<Dashboard>(&asked.0, &asked.1).await;
                if question.try_get_untracked() == Some(asked) {
                    look_in(
                        (reply != Err(Failure::NeedsToken))
                            .then(|| LOOK_EVERY_MS.max((now() - start_ms) * REST_FACTOR)),
                    );
                    collector.take(reply, is_new);
                }
            }
        });
        asked
    });
    collector
}

impl Collector {
    pub async fn waterfall(self, id: &str) -> Result<Waterfall, String> {
        let url =
            format!("v1/diagnosis?request={}", form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>());
        query(&url, &self.token.get_untracked()).await.map_err(|failure| match failure {
            Failure::NeedsToken => "this needs a read token".into(),
            Failure::Other(cause) => cause,
        })
    }

    fn take(self, reply: Result<Dashboard, Failure>, is_new: bool) {
        self.is_stale.set(false);
        self.failure.set(reply.as_ref().err().cloned());
        // Figures of another query must not stand under these filters.
        if (reply.is_ok() || is_new) && self.dashboard.read_untracked().as_ref() != reply.as_ref().ok() {
            self.dashboard.set(reply.ok());
        }
    }
}
