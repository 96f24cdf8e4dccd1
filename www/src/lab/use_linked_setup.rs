//! Keeps the set-up and the address bar in step.
//!
//! Each link that is opened starts a draft, and the tab keeps every draft as it was last edited. An entry of
//! the browser's history names its draft. So Back and a reload bring the latest edits, whatever the address held.

use js_sys::Date;
use leptos::prelude::*;
use serde_json::Value;

use super::setup::{Setup, Source, link};
use super::stream::Replay;
use crate::route::{Page, Route};
use crate::tab;
use crate::timers::{Alarm, now};

/// Browsers limit how often a page may change its address. A single edit changes it at once, since that
/// is work for the browser which should not fall into the next run.
const APART_MS: f64 = 400.0;

const CURRENT_DRAFT: &str = "draft";

const NO_MODEL: &str =
    "This link uses a live model, and there is none here. Its stream is simulated instead.";

/// The set-up, and what is wrong with the link that was opened.
pub fn use_linked_setup(
    route: ReadSignal<Route>,
    has_model: bool,
) -> (RwSignal<Setup>, Memo<Option<String>>) {
    let draft = StoredValue::new(tab::read(CURRENT_DRAFT).unwrap_or_else(new_draft_name));
    let setup = RwSignal::new(read_draft(&draft.read_value()).unwrap_or_default());
    let trouble = RwSignal::new(None);
    let open = move |route: &Route| {
        if route.page == Page::Dashboard {
            return;
        }
        if let Some((name, edited)) = draft_of_entry() {
            draft.set_value(name);
            setup.set(edited);
        } else if !route.query.is_empty() {
            let opening = read(&route.query, setup.get_untracked());
            let (opened, problem) = usable(opening, has_model);
            draft.set_value(new_draft_name());
            trouble.set(problem.map(|problem| (problem, opened.clone())));
            setup.set(opened);
        }
        // A faulty link is read again after a reload, so that its message comes again.
        if !matches!(&*trouble.read_untracked(), Some((_, then)) if *then == *setup.read_untracked())
        {
            replace_entry(&draft.read_value(), None);
        }
    };
    open(&route.read_untracked());
    Effect::watch(move || route.get(), move |route, _, _| open(route), false);
    Effect::new(move || {
        tab::write(&draft.read_value(), &*setup.read());
        tab::write(CURRENT_DRAFT, &*draft.read_value());
    });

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
                // A vote's address must be a voter's link, whatever the set-up.
                let url = if page == Page::Lab && setup == Setup::default() {
                    page.path().into()
                } else {
                    link_to(page, &setup)
                };
                replace_entry(&draft.read_value(), Some(&url));
            },
        );
    });
    (setup, problem)
}

fn new_draft_name() -> String {
    format!("draft {}", Date::now() + now())
}

fn read_draft(name: &str) -> Option<Setup> {
    tab::read(name).filter(|setup: &Setup| setup.check().is_ok())
}

/// The draft that the current entry of the history names.
fn draft_of_entry() -> Option<(String, Setup)> {
    let name = window().history().ok()?.state().ok()?.as_string()?;
    let setup = read_draft(&name)?;
    Some((name, setup))
}

fn replace_entry(draft: &str, url: Option<&str>) {
    let history = window().history();
    let _ = history.and_then(|history| history.replace_state_with_url(&draft.into(), "", url));
}

/// A link to a record changes only the stream of the `current` set-up.
fn read(query: &str, mut current: Setup) -> Result<Setup, String> {
    let Some(json) = query.strip_prefix("record=") else {
        let code = query.strip_prefix("s=").unwrap_or_default();
        return link::decode(code.split('&').next().unwrap_or_default());
    };
    let json = js_sys::decode_uri_component(json).map_or_else(|_| json.into(), String::from);
    let record: Value =
        serde_json::from_str(&json).map_err(|error| format!("its record is not JSON ({error})"))?;
    current.play_back(Replay::try_from(record)?);
    Ok(current)
}

/// What can be played of a link, and what is wrong with it.
fn usable(opening: Result<Setup, String>, has_model: bool) -> (Setup, Option<String>) {
    match opening {
        Ok(mut opened) if opened.source == Source::Live && !has_model => {
            opened.source = Source::Simulated;
            (opened, Some(NO_MODEL.into()))
        }
        Ok(opened) => (opened, None),
        Err(cause) => {
            let problem = format!("This link cannot be opened: {cause}. These are the defaults.");
            (Setup::default(), Some(problem))
        }
    }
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
