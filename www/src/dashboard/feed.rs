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

use crate::session::{DataSource, OUTDATED, Session};

/// The pause between two queries is this many times as long as an answer takes, within these bounds.
const PAUSE_FACTOR: f64 = 10.0;
const MIN_PAUSE_MS: f64 = 2_000.0;
const MAX_PAUSE_MS: f64 = 60_000.0;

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
    /// A new query has no answer yet. Any figures are still those of the query before.
    pub is_loading: bool,
    pub is_overdue: bool,
    pub failure: Option<Failure>,
    /// When the latest answer came, in Unix ms.
    pub updated_ms: Option<f64>,
    /// This field and the next two come from the latest [`Reply`].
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
        Effect::new(move |earlier_reader: Option<(DataSource, String)>| {
            feed.retry.track();
            session.files.track();
            let source = session.source.get();
            let reader = (source, session.token.get());
            let parameters = parameters.get();
            // The figures of one source must never stand under the name of another, nor on a locked page.
            if parameters.is_none() || earlier_reader.as_ref() != Some(&reader) {
                feed.json.set(None);
                feed.status.set(Status::default());
            }
            if let Some(parameters) = parameters {
                let repeat = if source == DataSource::Collector {
                    repeat
                } else {
                    Repeat::Never
                };
                feed.status.write().is_loading = true;
                let (polling, handle) = abortable(feed.poll(session, route, parameters, repeat));
                on_cleanup(move || handle.abort());
                spawn_local(async { polling.await.unwrap_or_default() });
            }
            reader
        });
        feed
    }

    /// A feed that repeats its query, with the named parameters of the address.
    pub fn of_address(session: Session, route: &'static str, names: Vec<&'static str>) -> Self {
        let parameters = Memo::new(move |_| Some(session.address.read().query(&names)));
        Self::new(session, route, Repeat::WhileShown, parameters)
    }

    /// The memo holds `None` until the figures have come, and if no record matches.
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

    /// Why the latest query has no answer, in words that follow a colon.
    pub fn problem(self) -> Option<String> {
        match self.status.read().failure.clone()? {
            Failure::NeedsToken => Some("this needs a read token".into()),
            Failure::Other(cause) => Some(cause),
        }
    }

    pub fn retry(self) {
        self.retry.notify();
    }

    async fn poll(self, session: Session, route: &str, parameters: String, repeat: Repeat) {
        let mut timeout_ms = FIRST_TIMEOUT_MS;
        let mut took_before_ms = 0.0;
        loop {
            let start_ms = now();
            let result = self
                .ask_within(timeout_ms, session, route, &parameters)
                .await;
            let result = match result {
                Some(result) => result,
                None => {
                    let seconds = timeout_ms / 1000;
                    timeout_ms = (2 * timeout_ms).min(MAX_TIMEOUT_MS);
                    let cause = format!("the collector has not answered within {seconds} s");
                    Err(Failure::Other(cause))
                }
            };
            let is_locked = matches!(result, Err(Failure::NeedsToken));
            let took_ms = if result.is_ok() {
                now() - start_ms
            } else {
                0.0
            };
            self.apply(result);
            if is_locked || repeat == Repeat::Never {
                return;
            }
            // One slow answer may be the end of a hang, so it takes two to slow the page down.
            let pause_ms = PAUSE_FACTOR * took_ms.min(took_before_ms);
            took_before_ms = took_ms;
            TimeoutFuture::new(pause_ms.clamp(MIN_PAUSE_MS, MAX_PAUSE_MS) as u32).await;
            while document().hidden() {
                TimeoutFuture::new(MIN_PAUSE_MS as u32).await;
            }
        }
    }

    /// Returns `None` after a time-out. The worker for files has no time limit.
    async fn ask_within(
        self,
        timeout_ms: u32,
        session: Session,
        route: &str,
        parameters: &str,
    ) -> Option<Result<Reply, Failure>> {
        let deadline = async {
            if session.source.get_untracked() == DataSource::Files {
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

    fn apply(self, result: Result<Reply, Failure>) {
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
            // The figures of another query must not stand under this one's filters.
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
