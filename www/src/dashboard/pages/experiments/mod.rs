//! Which design keeps people waiting for their answer?

mod arms;
mod verdict;

use firstink_analysis::dashboard::Experiment;
use leptos::prelude::*;

use crate::address::Address;
use crate::charts::brush::Brush;
use crate::charts::patience::patience;
use crate::feed::Feed;
use crate::parts::fields::{menu, text_input, with_none};
use crate::parts::{block, card, hint, label_link, link, paragraph, reactive};
use crate::session::Session;
use crate::time::period;
use crate::words::percent;

const EXAMPLE: &str =
    r#"const design = firstink.variant(["spinner", "skeleton"], { unit: user.id });"#;

pub fn experiments(session: Session, feed: Feed) -> Vec<AnyView> {
    let figures = feed.figures::<Experiment>();
    let brush = Brush::default();
    let variants = Memo::new(move |_| {
        let figures = figures.read();
        let arms = figures.iter().flat_map(|it| &it.arms);
        with_none("The largest", arms.map(|arm| arm.variant.clone()))
    });
    let controls = vec![
        menu("Base", "base", variants, session.parameter("base")),
        text_input(
            "Planned split",
            "shares",
            "even, or a=90,b=10",
            session.parameter("shares"),
        ),
    ];
    let cards = move || {
        let figures = figures.read();
        let found = figures.as_ref()?;
        if found.arms.is_empty() {
            return Some(how_to_start());
        }
        let address = session.address();
        let cards = vec![
            verdict::verdict(found, warnings(found, &address)),
            arms::arms(found, &address),
            patience(&found.arms, brush),
        ];
        Some(cards.into_any())
    };
    vec![block("controls", controls), reactive(cards)]
}

fn how_to_start() -> AnyView {
    let content = vec![
        paragraph(
            "",
            "None of these requests has a variant. Let the kit give each person a design, and show that one:",
        ),
        view! { <pre><code>{EXAMPLE}</code></pre> }.into_any(),
        hint("A strategy that is copied from the lab does this by itself."),
    ];
    card("welcome", "Start an experiment", content)
}

/// Warns of all that may make the verdict wrong.
fn warnings(found: &Experiment, address: &Address) -> Vec<AnyView> {
    let mut all = Vec::new();
    if found.is_uneven {
        let shares = found.arms.iter().map(|arm| {
            format!(
                "{} has {} and should have {}",
                arm.variant,
                percent(Some(arm.share)),
                percent(Some(arm.planned_share))
            )
        });
        let words = format!(
            "The arms are more uneven than chance allows. Of the visits, {}. If you planned that, enter the split above. \
             If not, records are lost or people are sorted by something else, and the verdict cannot be trusted.",
            Vec::from_iter(shares).join("; ")
        );
        all.push(block("warning uneven", vec![paragraph("", &words)]));
    }
    if let Some([since_ms, until_ms]) = found.overlap {
        let words = "The arms did not run side by side for much of this period, so they differ in more than their design.";
        let mut content = vec![paragraph("", words)];
        if since_ms < until_ms {
            let shared = address.between(since_ms, until_ms + 1.0);
            content.push(link(
                "",
                &shared,
                &format!("Look only at {}", period(since_ms, until_ms)),
            ));
        }
        all.push(block("warning apart", content));
    }
    if found.experiments.len() > 1 {
        let mut content = vec![paragraph(
            "",
            "These requests are of several experiments. Choose one:",
        )];
        content.extend(
            found
                .experiments
                .iter()
                .map(|name| label_link(address, "experiment", name)),
        );
        all.push(block("warning", content));
    }
    if found.has_more_arms {
        all.push(hint(
            "There are further, smaller variants, which are left out.",
        ));
    }
    let base = address.get("base");
    if !base.is_empty() && base != found.arms[0].variant {
        all.push(hint(&format!(
            "No request has the variant {base}, so the largest arm is the base."
        )));
    }
    all
}
