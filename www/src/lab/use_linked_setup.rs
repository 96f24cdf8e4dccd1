//! Keeps the set-up and the address bar in step.

use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::setup::{Setup, Source, link};
use super::stream::Replay;
use crate::route::{Page, Route};
use crate::timers::{Alarm, now};

/// Browsers limit how often a page may change its address. A single edit changes it at once, since that
/// is work for the browser which should not fall into the next run.
const APART_MS: f64 = 400.0;

/// The set-up, and what is wrong with the link that was opened.
pub fn use_linked_setup(
    route: ReadSignal<Route>,
    has_model: bool,
) -> (RwSignal<Setup>, Memo<Option<String>>) {
    let (setup, trouble) = (RwSignal::new(Setup::default()), RwSignal::new(None));
    let open = move |route: &Route| {
        let Some(result) = Some(route)
            .filter(|route| route.page != Page::Dashboard)
            .and_then(|route| read(&route.query))
        else {
            return;
        };
        let (opened, problem) = match result {
            Ok(opened) if opened.source == Source::Live && !has_model => (
                Setup { source: Source::Simulated, ..opened },
                Some("This link uses a live model, and there is none here. Its stream is simulated instead.".into()),
            ),
            Ok(opened) => (opened, None),
            Err(cause) => {
                (Setup::default(), Some(format!("This link cannot be opened: {cause}. These are the defaults.")))
            }
        };
        trouble.set(problem.map(|problem: String| (problem, opened.clone())));
        setup.set(opened);
    };
    open(&route.read_untracked());
    Effect::watch(move || route.get(), move |route, _, _| open(route), false);

    // The message and the faulty link both stay until something is changed.
    let problem = Memo::new(move |_| {
        trouble
            .get()
            .filter(|(_, then)| *then == *setup.read())
            .map(|(problem, _)| problem)
    });
    let (alarm, free_at_ms) = (
        StoredValue::new_local(Alarm::default()),
        StoredValue::new(0.0),
    );
    Effect::new(move || {
        let (page, setup) = (route.read().page, setup.get());
        let is_due = matches!(page, Page::Lab | Page::Vote) && problem.read().is_none();
        alarm.write_value().after(
            is_due.then(|| (free_at_ms.get_value() - now()).max(0.0)),
            move || {
                free_at_ms.set_value(now() + APART_MS);
                let url = if setup == Setup::default() {
                    page.path().into()
                } else {
                    link_to(page, &setup)
                };
                let _ = window().history().and_then(|history| {
                    history.replace_state_with_url(&JsValue::NULL, "", Some(&url))
                });
            },
        );
    });
    (setup, problem)
}

/// `None` if the query asks for no set-up.
fn read(query: &str) -> Option<Result<Setup, String>> {
    if query.is_empty() {
        return None;
    }
    let Some(json) = query.strip_prefix("record=") else {
        return Some(link::decode(
            query
                .strip_prefix("s=")
                .unwrap_or_default()
                .split('&')
                .next()?,
        ));
    };
    let json = js_sys::decode_uri_component(json).map_or_else(|_| json.into(), String::from);
    Some(replay_of(&json))
}

/// The set-up that plays one record, which is given as JSON.
fn replay_of(json: &str) -> Result<Setup, String> {
    let record: Value =
        serde_json::from_str(json).map_err(|error| format!("its record is not JSON ({error})"))?;
    Replay::try_from(record).map(with_replay)
}

fn with_replay(replay: Replay) -> Setup {
    let mut setup = Setup::default();
    setup.play_back(replay);
    setup
}

/// A whole URL.
pub fn link_to(page: Page, setup: &Setup) -> String {
    let here = location().href().unwrap_or_default();
    format!(
        "{}{}?s={}",
        here.split('#').next().unwrap_or_default(),
        page.path(),
        link::encode(setup)
    )
}
