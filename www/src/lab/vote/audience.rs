//! Who has the vote's page open: the designer who set it up, or somebody who was sent its link.

use leptos::prelude::*;

use super::comparison::test_name;
use crate::lab::setup::Setup;
use crate::page::{recall, remember};
use crate::route::{Page, Route};
use crate::tab::kept;

/// The names of the tests that were set up in this browser, with spaces between them.
const OWN_TESTS_KEY: &str = "firstink.tests";

#[derive(Clone, Copy)]
pub struct Audience {
    /// Then the page names no strategy and shows no result.
    pub is_voter: Memo<bool>,
    is_designers_tab: RwSignal<bool>,
}

pub fn use_audience(route: ReadSignal<Route>, setup: RwSignal<Setup>) -> Audience {
    let is_designers_tab = kept("designer", false);
    let is_voter = Memo::new(move |_| {
        let route = route.read();
        let is_link = route.page == Page::Vote && !route.query.is_empty();
        is_link && !is_designers_tab.get() && !own_tests().contains(&test_name(&setup.read()))
    });
    Effect::new(move || {
        if is_voter.get() {
            return;
        }
        is_designers_tab.set(true);
        if route.read().page == Page::Vote {
            let test = test_name(&setup.read());
            let others = own_tests().replace(&format!(" {test}"), "");
            remember(OWN_TESTS_KEY, &format!("{others} {test}"));
        }
    });
    Audience {
        is_voter,
        is_designers_tab,
    }
}

impl Audience {
    /// Somebody who pools other people's votes is no voter.
    pub fn become_designer(self) {
        self.is_designers_tab.set(true);
    }
}

fn own_tests() -> String {
    recall(OWN_TESTS_KEY).unwrap_or_default()
}
