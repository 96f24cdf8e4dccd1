//! One route's figures, kept up to date.

use std::pin::pin;

use firstink_analysis::dashboard::Reply;
use firstink_www::http::Failure;
use firstink_www::timers::now;
use futures_util::future::{Either, abortable, select};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use crate::session::{OUTDATED, Session, Source};

/// The pause between two questions is this many times as long as an answer takes, within these bounds.
const REST_FACTOR: f64 = 10.0;
const MIN_REST_MS: f64 = 2_000.0;
const MAX_REST_MS: f64 = 60_000.0;

/// After this long without an answer, the page no longer claims to be live.
const OVERDUE_MS: u32 = 3_000;

/// The time limit doubles after each time-out, so that a query on a very large store gets through.
const FIRST_TIMEOUT_MS: u32 = 15_000;
const MAX_TIMEOUT_MS: u32 = 120_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Never,
    WhileShown,
}

#[derive(Clone, Default, PartialEq)]
pub struct Status {
    /// The figures are still those of the question before, if there are any.
    pub is_loading: bool,
    pub is_overdue: bool,
    pub failure: Option<Failure>,
    /// When the latest answer came, in Unix ms.
    pub updated_ms: Option<f64>,
    /// As in [`Reply`].
    pub has_records: Option<bool>,
    pub since_ms: Option<f64>,
    pub until_ms: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Feed {
    pub status: RwSignal<Status>,
    json: RwSignal<Option<String>>,
    retry: Trigger,
}

impl Feed {
    /// Nothing is asked while `parameters` gives `None`.
    pub fn new(
        session: Session,
        route: &'static str,
        repeat: Repeat,
        parameters: Memo<Option<String>>,
    ) -> Self {
        let feed = Self {
            status: RwSignal::default(),
            json: RwSignal::default(),
            retry: Trigger::new(),
        };
        Effect::new(move |earlier_reader: Option<(Source, String)>| {
            feed.retry.track();
            session.files.track();
            let reader = (session.source.get(), session.token.get());
            let parameters = parameters.get();
            // The figures of one source must never stand under the name of another, nor on a locked page.
            if parameters.is_none() || earlier_reader.as_ref() != Some(&reader) {
                feed.json.set(None);
                feed.status.set(Status::default());
            }
            if let Some(parameters) = parameters {
                let repeat = if reader.0 == Source::Collector {
                    repeat
                } else {
                    Repeat::Never
                };
                feed.status.write().is_loading = true;
                let (following, handle) =
                    abortable(feed.follow(session, route, parameters, repeat));
                on_cleanup(move || handle.abort());
                spawn_local(async { following.await.unwrap_or_default() });
            }
            reader
        });
        feed
    }

    /// It sends these parameters of the address.
    pub fn of_address(session: Session, route: &'static str, names: Vec<&'static str>) -> Self {
        let parameters = Memo::new(move |_| Some(session.address.read().query(&names)));
        Self::new(session, route, Repeat::WhileShown, parameters)
    }

    /// `None` until they have come, and if no record matches.
    pub fn figures<T: DeserializeOwned + PartialEq + Send + Sync + 'static>(
        self,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| {
            let figures = serde_json::from_str(self.json.read().as_ref()?).ok();
            if figures.is_none() {
                self.status.write().failure = Some(Failure::Other(OUTDATED.into()));
            }
            figures
        })
    }

    pub fn has_figures(self) -> bool {
        self.json.read().is_some()
    }

    /// Why its latest question has no answer, in words that follow a colon.
    pub fn problem(self) -> Option<String> {
        match self.status.read().failure.clone()? {
            Failure::NeedsToken => Some("this needs a read token".into()),
            Failure::Other(cause) => Some(cause),
        }
    }

    pub fn ask_again(self) {
        self.retry.notify();
    }

    async fn follow(self, session: Session, route: &str, parameters: String, repeat: Repeat) {
        let mut timeout_ms = FIRST_TIMEOUT_MS;
        let mut took_before_ms = 0.0;
        loop {
            let start_ms = now();
            let result = self
                .ask_within(timeout_ms, session, route, &parameters)
                .await;
            let result = result.unwrap_or_else(|| {
                let cause = format!(
                    "the collector has not answered within {} s",
                    timeout_ms / 1000
                );
                timeout_ms = (2 * timeout_ms).min(MAX_TIMEOUT_MS);
                Err(Failure::Other(cause))
            });
            let is_locked = matches!(result, Err(Failure::NeedsToken));
            let took_ms = if result.is_ok() {
                now() - start_ms
            } else {
                0.0
            };
            self.take(result);
            if is_locked || repeat == Repeat::Never {
                return;
            }
            // One slow answer may be the end of a hang, so it takes two to slow the page down.
            let rest_ms = REST_FACTOR * took_ms.min(took_before_ms);
            took_before_ms = took_ms;
            TimeoutFuture::new(rest_ms.clamp(MIN_REST_MS, MAX_REST_MS) as u32).await;
            while document().hidden() {
                TimeoutFuture::new(MIN_REST_MS as u32).await;
            }
        }
    }

    /// `None` after a time-out. The worker for files has no time limit.
    async fn ask_within(
        self,
        timeout_ms: u32,
        session: Session,
        route: &str,
        parameters: &str,
    ) -> Option<Result<Reply, Failure>> {
        let deadline = async {
            if session.source.get_untracked() == Source::Files {
                std::future::pending::<()>().await;
            }
            TimeoutFuture::new(OVERDUE_MS).await;
            self.status.write().is_overdue = true;
            TimeoutFuture::new(timeout_ms - OVERDUE_MS).await;
        };
        match select(pin!(session.ask(route, parameters)), pin!(deadline)).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        }
    }

    fn take(self, result: Result<Reply, Failure>) {
        let earlier = self.status.get_untracked();
        let (status, json) = match result {
            Ok(reply) => {
                let status = Status {
                    updated_ms: Some(js_sys::Date::now()),
                    has_records: Some(reply.has_records),
                    since_ms: reply.since_ms,
                    until_ms: reply.until_ms,
                    ..Status::default()
                };
                (status, reply.figures.map(|json| json.get().to_owned()))
            }
            // The figures of another question must not stand under this one's filters.
            Err(failure) if earlier.is_loading || failure == Failure::NeedsToken => {
                let status = Status {
                    failure: Some(failure),
                    ..Status::default()
                };
                (status, None)
            }
            Err(failure) => {
                let status = Status {
                    failure: Some(failure),
                    is_overdue: false,
                    ..earlier
                };
                (status, self.json.get_untracked())
            }
        };
        self.status.set(status);
        if *self.json.read_untracked() != json {
            self.json.set(json);
        }
    }
}
