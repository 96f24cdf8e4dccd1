//! The demo's traffic. Only the model is simulated: each request goes from this page through the edge,
//! and the kit times its text onto the screen.

use std::time::Duration;

use firstink_web::{Kit, Options};
use gloo_timers::future::sleep;
use js_sys::Math;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::AbortController;

use crate::model;
use crate::timers::frame;

pub const REQUESTS: usize = 40;

/// A browser has six connections to a host, and the dashboard and the beacons need theirs.
const LANES: usize = 4;

/// Two designs to compare, each with how long it holds text back.
const VARIANTS: [(&str, u64); 2] = [("direct", 0), ("eased", 300)];

#[derive(Clone, Copy)]
pub struct Traffic {
    /// What each lane shows: the number of its request, and the text so far.
    pub lanes: [RwSignal<(usize, String)>; LANES],
    pub started: RwSignal<usize>,
    pub ended: RwSignal<usize>,
    wanted: RwSignal<usize>,
    kit: StoredValue<Kit, LocalStorage>,
    controller: StoredValue<Option<AbortController>, LocalStorage>,
}

pub fn use_traffic() -> Traffic {
    let kit = Kit::install(
        Options::default()
            .endpoint(".")
            .ignoring(model::SIMULATION)
            .label("surface", "sample"),
    );
    let [started, ended, wanted] = [0; 3].map(RwSignal::new);
    let controller = StoredValue::new_local(AbortController::new().ok());
    on_cleanup(move || {
        controller
            .read_value()
            .iter()
            .for_each(AbortController::abort)
    });
    Traffic {
        lanes: std::array::from_fn(|_| RwSignal::default()),
        started,
        ended,
        wanted,
        kit: StoredValue::new_local(kit),
        controller,
    }
}

impl Traffic {
    pub fn is_running(self) -> bool {
        self.ended.get() < self.wanted.get()
    }

    pub fn send(self) {
        if untrack(|| self.is_running()) {
            return;
        }
        *self.wanted.write() += REQUESTS;
        for lane in 0..LANES {
            spawn_local(async move {
                while self.started.try_get_untracked() < self.wanted.try_get_untracked() {
                    self.ask(lane).await;
                    self.ended.try_update(|ended| *ended += 1);
                }
            });
        }
    }

    async fn ask(self, lane: usize) -> Option<()> {
        let (number, text) = (
            self.started
                .try_update(|started| (*started += 1, *started).1)?,
            self.lanes[lane],
        );
        let (variant, held_ms) = VARIANTS[number % 2];
        text.set((number, String::new()));
        let (signal, url) = (
            self.controller.read_value().as_ref()?.signal(),
            url(number / 2),
        );
        let labels = [
            ("variant", variant),
            ("route", &format!("/{}", model::SIMULATION)),
        ];
        let turn = self
            .kit
            .with_value(|kit| kit.start(&format!("#sample-{number}"), &labels));
        let show = |_: &str, more: &str| {
            let more = more.to_owned();
            set_timeout(
                move || {
                    text.try_update(|(_, text)| text.push_str(&more))
                        .unwrap_or_default()
                },
                Duration::from_millis(held_ms),
            );
        };
        if model::ask_and_see(&url, &[], &signal, |bytes| turn.chunk(bytes), show)
            .await
            .is_ok()
        {
            turn.end();
        }
        sleep(Duration::from_millis(held_ms)).await;
        // On a busy machine, the lane's next request could otherwise clear the text before any frame has shown it.
        frame().await;
        frame().await;
        sleep(Duration::from_millis(120)).await;
        Some(())
    }
}

/// Most prompts are cached, and now and then one has to queue.
/// Both variants get the same mix.
fn url(pair: usize) -> String {
    let between = |low: f64, high: f64| (low + (high - low) * Math::random()) as u32;
    let (input_tokens, is_cached) = (between(4_000.0, 16_000.0), !pair.is_multiple_of(4));
    let cached_tokens = if is_cached { input_tokens * 9 / 10 } else { 0 };
    let queue_ms = if pair % 13 == 5 {
        between(1_000.0, 2_500.0)
    } else {
        between(5.0, 60.0)
    };
    let ttft_ms = queue_ms + between(80.0, 140.0) + (input_tokens - cached_tokens) / 20;
    format!(
        "{}?ttft_ms={ttft_ms}&queue_ms={queue_ms}&input_tokens={input_tokens}&cached_tokens={cached_tokens}&answer_tokens=19&tokens_per_s=60",
        model::SIMULATION
    )
}
