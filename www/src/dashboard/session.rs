//! What all pages share: the address, the read token, and where the records come from.

use firstink_analysis::dashboard::Reply;
use firstink_www::analyst;
use firstink_www::controls::Binding;
use firstink_www::http::{self, Failure};
use firstink_www::read_token;
use leptos::ev::hashchange;
use leptos::prelude::*;

use crate::address::Address;

thread_local! {
    /// The worker keeps its files while the person is in the lab, so this list outlives the dashboard too.
    static FILES: ArcRwSignal<Vec<OpenFile>> = ArcRwSignal::default();
}

#[derive(Clone, PartialEq)]
pub struct OpenFile {
    pub name: String,
    /// The column map that it was read with.
    pub map: String,
    pub records: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DataSource {
    Collector,
    SimulatedWeek,
    Files,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub address: Memo<Address>,
    pub source: Memo<DataSource>,
    pub token: RwSignal<String>,
    pub files: RwSignal<Vec<OpenFile>>,
    pub is_demo: bool,
}

impl Session {
    pub fn new(is_demo: bool) -> Self {
        let hash = RwSignal::new(location().hash().unwrap_or_default());
        let listener = window_event_listener(hashchange, move |_| {
            hash.set(location().hash().unwrap_or_default())
        });
        on_cleanup(move || listener.remove());
        let address = Memo::new(move |_| Address::parse(&hash.read()));
        let source = Memo::new(move |_| match address.read().get("source") {
            "week" => DataSource::SimulatedWeek,
            "files" => DataSource::Files,
            _ => DataSource::Collector,
        });
        Self {
            address,
            source,
            token: use_token(),
            files: FILES.with(Clone::clone).into(),
            is_demo,
        }
    }

    /// Binds one parameter of the address to a control.
    pub fn parameter(self, name: &'static str) -> Binding<String> {
        let value = Memo::new(move |_| self.address.read().get(name).to_owned());
        Binding::new(value, move |value: String| {
            self.address().with(name, &value).open()
        })
    }

    pub fn address(self) -> Address {
        self.address.get()
    }

    /// Asks whichever source the address names.
    pub async fn ask(self, route: &str, parameters: &str) -> Result<Reply, Failure> {
        let token = self.token.get_untracked();
        let json = match self.source.get_untracked() {
            DataSource::Collector => {
                http::get(&format!("app/{route}?{parameters}"), &token).await?
            }
            DataSource::SimulatedWeek => {
                http::get(&format!("demo/week/{route}?{parameters}"), "").await?
            }
            DataSource::Files if self.files.read_untracked().is_empty() => {
                return Ok(Reply::of(None::<()>));
            }
            DataSource::Files => analyst::get(route, parameters)
                .await
                .map_err(Failure::Other)?,
        };
        serde_json::from_str(&json).map_err(|_| Failure::Other(OUTDATED.into()))
    }
}

pub const OUTDATED: &str = "the collector has been updated; reload this page";

fn use_token() -> RwSignal<String> {
    let token = RwSignal::new(read_token::get());
    Effect::new(move || read_token::set(&token.read()));
    token
}
