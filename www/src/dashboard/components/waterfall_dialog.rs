use firstink_analysis::{Point, Segment, Waterfall};
use firstink_core::{Field, Record};
use leptos::html::Dialog;
use leptos::prelude::*;

use super::stack::kind;
use super::{cells, names, replay_button, table};
use crate::controls::CopyButton;
use crate::dashboard::address::Address;
use crate::dashboard::use_collector::Collector;
use crate::dashboard::words::{meaning, point_name};
use crate::words::{UNKNOWN, duration};

const LABELS: [Field; 11] = {
    use Field::{
        Browser, Model, Node, Region, Release, RequestId, Route, Surface, Tenant, TraceId, Variant,
    };
    [
        Model, Route, Surface, Tenant, Variant, Release, Region, Node, Browser, RequestId, TraceId,
    ]
};

/// The request that the address names.
#[component]
pub fn WaterfallDialog(address: Memo<Address>, collector: Collector) -> impl IntoView {
    let (dialog, id) = (
        NodeRef::<Dialog>::new(),
        Memo::new(move |_| address.read().get("request")),
    );
    let found = LocalResource::new(move || {
        let id = id.get();
        async move {
            if id.is_empty() {
                None
            } else {
                Some(collector.waterfall(&id).await)
            }
        }
    });
    Effect::new(move || match dialog.get() {
        Some(dialog) if id.read().is_empty() => dialog.close(),
        dialog => drop(dialog.map(|dialog| dialog.show_modal())),
    });
    let close = move |_| {
        if !id.read().is_empty() {
            address.get().with("request", "").open();
        }
    };
    let content = move || match found.get().flatten()? {
        Ok(waterfall) => Some(content(&waterfall)),
        Err(cause) => Some(
            view! { <p class="problem">{format!("This request cannot be shown: {cause}.")}</p> }
                .into_any(),
        ),
    };
    let replay = move || replay_button::link(&found.get().flatten()?.ok()?);
    view! {
        <dialog class="card waterfall" aria-labelledby="waterfall-title" node_ref=dialog on:close=close>
            <form method="dialog">
                <h2 id="waterfall-title">"One request"</h2>
                {move || replay().map(|href| view! { <a class="button primary play" href=href>"Replay in the lab"</a> })}
                <CopyButton label="Copy link" text=move || location().href().unwrap_or_default() />
                <button class="button">"Close"</button>
            </form>
            {content}
        </dialog>
    }
}

fn content(waterfall: &Waterfall) -> AnyView {
    let (total_ms, mut at_ms) = (waterfall.total_ms.max(0.1), 0.0);
    let step = |segment: &Segment| {
        let style = format!(
            "margin-left:{:.2}%;width:{:.2}%",
            at_ms * 100.0 / total_ms,
            segment.ms * 100.0 / total_ms
        );
        at_ms += segment.ms;
        view! {
            <tr class:dominant=waterfall.dominant.as_ref() == Some(&segment.name)>
                <th scope="row">{segment.name.clone()}<small>{meaning(&segment.name)}</small></th>
                <td class="wide"><div class="stack"><i data-segment=kind(segment) style=style></i></div></td>
                {cells([duration(Some(segment.ms))])}
            </tr>
        }
        .into_any()
    };
    let seen = |record: &Record| {
        let first_token = record.number(Field::FirstTokenMs).or(record
            .number(Field::ServerFirstTokenMs)
            .filter(|_| record.text(Field::Vantage) == Some("server")));
        let times = [
            record.number(Field::HeadersMs),
            first_token,
            record.number(Field::TotalMs),
            record.number(Field::GapMaxMs),
        ];
        let texts = [Field::Buffered, Field::Outcome]
            .map(|field| record.text(field).unwrap_or(UNKNOWN).to_owned());
        view! { <tr><th scope="row">{point_name(&Point::of(record))}</th>{cells(times.map(duration))}{cells(texts)}</tr> }.into_any()
    };
    let label = |field: Field| {
        let value = waterfall
            .records
            .iter()
            .find_map(|record| record.text(field))?
            .to_owned();
        Some(view! { <div><dt>{field.name()}</dt><dd>{value}</dd></div> })
    };
    let until = match &waterfall.until[..] {
        "first_paint_ms" => "until the answer was on screen",
        "first_content_ms" => "until the first answer text",
        "total_ms" => "until it ended, with no first token known",
        _ => "until the first token",
    };
    view! {
        <p class="headline"><strong>{duration(Some(waterfall.total_ms))}</strong><span>{until}</span></p>
        {table("Segments of the wait", names(&["Segment", "When", "Time"]), waterfall.segments.iter().map(step))}
        {waterfall.notes.iter().map(|note| view! { <p class="flag">{note.clone()}</p> }).collect_view()}
        {table("Records", names(&["Seen by", "Headers", "First token", "End", "Longest gap", "Buffered", "Outcome"]), waterfall.records.iter().map(seen))}
        <dl class="labels">{LABELS.map(label)}</dl>
    }
    .into_any()
}
