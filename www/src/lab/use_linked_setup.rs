//! Keeps the set-up and the address bar in step.
//!
//! Each link that is opened starts a draft, and the tab keeps every draft as it was last edited. An entry of
//! the browser's history names its draft. So Back and a reload bring the latest edits, whatever the address held.

use js_sys::Date;
use leptos::prelude::*;
use serde_json::Value;

use super::link;
use super::setup::{Replay, Setup, Source};
use super::validation::validate;
use crate::route::{Page, Route};
use crate::tab;
use crate::timers::{Scheduler, now};

/// Browsers limit how often a page may change its address, so changes are kept this far apart. A single
/// edit changes the address at once, so that the browser's work on it does not fall into the next run.
const ADDRESS_INTERVAL_MS: f64 = 400.0;

const CURRENT_DRAFT_KEY: &str = "draft";

const NO_MODEL: &str =
    "This link uses a live model, and there is none here. Its stream is simulated instead.";

/// What was wrong with a link, and the set-up that was opened in its place.
#[derive(Clone)]
struct LinkProblem {
    message: String,
    fallback: Setup,
}

/// Returns the set-up, and what is wrong with the link that was opened.
/// `model` is the name of the real model, if there is one.
pub fn use_linked_setup(
    route: ReadSignal<Route>,
    model: Option<&str>,
) -> (RwSignal<Setup>, Memo<Option<String>>) {
    let has_model = model.is_some();
    let kept_draft: Option<String> = tab::read(CURRENT_DRAFT_KEY);
    if let Some(name) = &kept_draft
        && has_entry_lost_its_draft(&route.read_untracked(), has_model)
    {
        replace_entry(name, None);
    }
    let draft = StoredValue::new(kept_draft.unwrap_or_else(new_draft_name));
    let setup = RwSignal::new(read_draft(&draft.read_value()).unwrap_or_default());
    let link_problem = RwSignal::new(None);
    let open = move |route: &Route| {
        if route.page == Page::Dashboard {
            return;
        }
        if let Some((name, edited)) = draft_of_entry() {
            draft.set_value(name);
            setup.set(edited);
        } else if !route.query.is_empty() {
            let (opened, message) = open_link(&route.query, setup.get_untracked(), has_model);
            draft.set_value(new_draft_name());
            link_problem.set(message.map(|message| LinkProblem {
                message,
                fallback: opened.clone(),
            }));
            setup.set(opened);
        }
        // The entry of a faulty link names no draft. A reload then reads the link again, and shows its message again.
        let is_faulty = match &*link_problem.read_untracked() {
            Some(problem) => problem.fallback == *setup.read_untracked(),
            None => false,
        };
        if !is_faulty {
            replace_entry(&draft.read_value(), None);
        }
    };
    open(&route.read_untracked());
    Effect::watch(move || route.get(), move |route, _, _| open(route), false);
    Effect::new(move || {
        tab::write(&draft.read_value(), &*setup.read());
        tab::write(CURRENT_DRAFT_KEY, &*draft.read_value());
    });

    // The message and the faulty link both stay until something is changed.
    let problem = Memo::new(move |_| {
        let problem = link_problem.get()?;
        let is_unchanged = problem.fallback == *setup.read();
        is_unchanged.then_some(problem.message)
    });
    use_address_updates(route, setup, draft, problem);
    (setup, problem)
}

/// Writes each edit of the set-up to the address bar.
fn use_address_updates(
    route: ReadSignal<Route>,
    setup: RwSignal<Setup>,
    draft: StoredValue<String>,
    problem: Memo<Option<String>>,
) {
    let scheduler = StoredValue::new_local(Scheduler::default());
    let next_allowed_ms = StoredValue::new(0.0);
    let known_hash = StoredValue::new(String::new());
    Effect::new(move || {
        route.track();
        known_hash.set_value(current_hash());
    });
    Effect::new(move || {
        let page = route.read().page;
        let setup = setup.get();
        let shows_setup = matches!(page, Page::Lab | Page::Vote);
        if !shows_setup || problem.read().is_some() {
            scheduler.write_value().cancel_timer();
            return;
        }
        let delay_ms = (next_allowed_ms.get_value() - now()).max(0.0);
        scheduler.write_value().after(delay_ms, move || {
            // A browser announces a new address a little after it has changed. Writing now would
            // replace the link that has just been followed.
            if current_hash() != *known_hash.read_value() {
                return;
            }
            next_allowed_ms.set_value(now() + ADDRESS_INTERVAL_MS);
            replace_entry(&draft.read_value(), Some(&address_of(page, &setup)));
            known_hash.set_value(current_hash());
        });
    });
}

fn current_hash() -> String {
    location().hash().unwrap_or_default()
}

/// The lab with its defaults has a short address. A vote's address must be a voter's link, whatever the set-up.
fn address_of(page: Page, setup: &Setup) -> String {
    if page == Page::Lab && *setup == Setup::default() {
        page.path().into()
    } else {
        link_to(page, setup)
    }
}

fn new_draft_name() -> String {
    format!("draft {}", Date::now() + now())
}

fn read_draft(name: &str) -> Option<Setup> {
    let setup = tab::read(name)?;
    validate(&setup).ok()?;
    Some(setup)
}

fn draft_name_of_entry() -> Option<String> {
    window().history().ok()?.state().ok()?.as_string()
}

/// The draft that the current entry of the history names.
fn draft_of_entry() -> Option<(String, Setup)> {
    let name = draft_name_of_entry()?;
    let setup = read_draft(&name)?;
    Some((name, setup))
}

/// If the address is written while a reload is under way, Chromium loads the older address and forgets
/// the entry's draft. Otherwise only the entry of a faulty link names no draft.
fn has_entry_lost_its_draft(route: &Route, has_model: bool) -> bool {
    if draft_name_of_entry().is_some() {
        return false;
    }
    let (_, message) = open_link(&route.query, Setup::default(), has_model);
    message.is_none()
}

fn replace_entry(draft: &str, url: Option<&str>) {
    if let Ok(history) = window().history() {
        let _ = history.replace_state_with_url(&draft.into(), "", url);
    }
}

/// Returns the set-up to show for a link, and a message if that is not what the link asked for.
fn open_link(query: &str, current: Setup, has_model: bool) -> (Setup, Option<String>) {
    match read_link(query, current) {
        Ok(mut opened) if opened.source == Source::Live && !has_model => {
            opened.source = Source::Simulated;
            (opened, Some(NO_MODEL.into()))
        }
        Ok(opened) => (opened, None),
        Err(cause) => (Setup::default(), Some(cannot_be_opened(&cause))),
    }
}

/// A link to a record changes only the stream of the `current` set-up.
fn read_link(query: &str, mut current: Setup) -> Result<Setup, String> {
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

fn cannot_be_opened(cause: &str) -> String {
    format!("This link cannot be opened: {cause}. These are the defaults.")
}

/// The absolute URL that opens a page with this set-up.
pub fn link_to(page: Page, setup: &Setup) -> String {
    let here = location().href().unwrap_or_default();
    format!(
        "{}{}?s={}",
        here.split('#').next().unwrap_or_default(),
        page.path(),
        link::encode(setup)
    )
}
