//! The request that the address names, over whichever page is open.

use firstink_analysis::dashboard::{Operation, RequestDetail};
use firstink_analysis::{VantagePoint, Waterfall};
use firstink_core::{Field, Record, Role, Value};
use firstink_www::controls::CopyButton;
use firstink_www::http::Failure;
use firstink_www::replay_link::replay_link;
use leptos::html::Dialog;
use leptos::prelude::*;

use crate::address::Address;
use crate::feed::{Feed, Repeat};
use crate::parts::stack::kind;
use crate::parts::table::{Cell, Table};
use crate::parts::{block, hint, label_link, paragraph, reactive, span};
use crate::session::Session;
use crate::time::{local, moment};
use crate::words::{UNKNOWN, counted, duration, point_name, segment_meaning};

/// The app's labels are shown between these two lists.
const FIRST_LABELS: [Field; 2] = [Field::Model, Field::Route];
const LAST_LABELS: [Field; 5] = [
    Field::Browser,
    Field::ErrorType,
    Field::TurnId,
    Field::RequestId,
    Field::TraceId,
];

pub fn request_dialog(session: Session) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let parameters = Memo::new(move |_| {
        let address = session.address.read();
        address.has("request").then(|| address.query(&["request"]))
    });
    let feed = Feed::new(session, "request", Repeat::Never, parameters);
    let detail = feed.figures::<RequestDetail>();
    // The page behind must be free to ask for a token.
    let is_open = Memo::new(move |_| {
        parameters.read().is_some() && feed.status.read().failure != Some(Failure::NeedsToken)
    });
    Effect::new(move || {
        let Some(dialog) = dialog.get() else {
            return;
        };
        if is_open.get() {
            let _ = dialog.show_modal();
        } else {
            dialog.close();
        }
    });
    let close = move |_| {
        if is_open.get() {
            session.address().without(&["request"]).open();
        }
    };
    let content = move || {
        Some(match (feed.problem(), &*detail.read()) {
            (Some(cause), _) => paragraph(
                "problem",
                &format!("This request cannot be shown: {cause}."),
            ),
            (_, Some(detail)) => content(detail, &session.address()).into_any(),
            _ if feed.status.read().is_loading => hint("Loading…"),
            _ => hint("No record is here."),
        })
    };
    view! {
        <dialog class="card waterfall" aria-labelledby="waterfall-title" node_ref=dialog on:close=close>
            <form method="dialog">
                <h2 id="waterfall-title">"One request"</h2>
                {reactive(move || Some(links(detail.read().as_ref()?)))}
                <CopyButton label="Copy link" text=move || location().href().unwrap_or_default() />
                <button class="button" autofocus>"Close"</button>
            </form>
            {reactive(content)}
        </dialog>
    }
    .into_any()
}

/// Links to the replay and the trace. The replay uses the rhythm that was measured nearest to the person.
fn links(detail: &RequestDetail) -> AnyView {
    let replay = detail.waterfall.records.iter().find_map(replay_link);
    let trace = detail.trace_url.clone();
    view! {
        {replay.map(|href| view! { <a class="button primary play" href=href>"Replay in the lab"</a> })}
        {trace.map(|href| view! { <a class="button trace" href=href target="_blank" rel="noreferrer">"Open the trace"</a> })}
    }
    .into_any()
}

fn content(detail: &RequestDetail, address: &Address) -> Vec<AnyView> {
    let waterfall = &detail.waterfall;
    let until = match &waterfall.until[..] {
        "first_paint_ms" => "until the answer was on screen",
        "first_content_ms" => "until the first answer text",
        "total_ms" => "until it ended, with no first token known",
        _ => "until the first token",
    };
    let headline = view! { <p class="headline"><strong>{duration(Some(waterfall.total_ms))}</strong><span>{until}</span></p> };
    let mut content = vec![headline.into_any()];
    if let Some(ms) = detail.start_ms {
        let here = local(ms).map(|time| format!(", which is {time} here"));
        let words = format!("It began {} UTC{}.", moment(ms), here.unwrap_or_default());
        content.push(paragraph("hint when", &words));
    }
    content.push(block("segments-of-wait", vec![segments(waterfall)]));
    content.extend(waterfall.notes.iter().map(|note| paragraph("flag", note)));
    if let Some(retries) = waterfall.records[0].number(Field::Retries)
        && retries > 0.0
    {
        let attempts = counted(retries as usize, "failed attempt");
        content.push(paragraph("flag", &format!("It came after {attempts}.")));
    }
    if !detail.operations.is_empty() {
        content.push(view! { <h3>"Model calls and tools"</h3> }.into_any());
        content.push(block("operations", vec![operations(&detail.operations)]));
    }
    content.push(view! { <h3>"Records"</h3> }.into_any());
    content.push(records(&waterfall.records));
    content.push(block("labels", labels(&waterfall.records, address)));
    content
}

/// A bar in a lane that stands for `lane_ms`. `kind` gives it a segment's colour.
fn bar(kind: String, start_ms: f64, ms: f64, lane_ms: f64) -> Cell {
    let percent = |ms: f64| ms * 100.0 / lane_ms.max(0.1);
    let style = format!(
        "margin-left:{:.2}%;width:{:.2}%",
        percent(start_ms),
        percent(ms)
    );
    Cell::of(
        "wide",
        view! { <div class="stack"><i data-segment=kind style=style></i></div> }.into_any(),
    )
}

fn segments(waterfall: &Waterfall) -> AnyView {
    let mut table = Table::new("Segments of the wait", &["Segment", "When", "Time"]);
    let mut at_ms = 0.0;
    for segment in &waterfall.segments {
        let is_dominant = waterfall.dominant.as_ref() == Some(&segment.name);
        let name = view! { {segment.name.clone()}<small>{segment_meaning(&segment.name)}</small> };
        let cells = vec![
            bar(kind(segment), at_ms, segment.ms, waterfall.total_ms),
            Cell::number(duration(Some(segment.ms))),
        ];
        let class = if is_dominant { "dominant" } else { "" };
        table.add(class, name.into_any(), cells);
        at_ms += segment.ms;
    }
    table.finish()
}

fn operations(all: &[Operation]) -> AnyView {
    let lane_ms = all.iter().map(|it| it.start_ms + it.ms).fold(0.0, f64::max);
    let mut table = Table::new(
        "Model calls and tools",
        &["Name", "In the back end", "Time"],
    );
    for operation in all {
        let (kind, words) = match (operation.is_tool, operation.has_failed) {
            (true, false) => ("tool", "A tool"),
            (true, true) => ("retry", "A tool that failed"),
            (false, false) => ("provider", "A model call"),
            (false, true) => ("retry", "A model call that failed"),
        };
        let name = view! { {operation.name.clone()}<small>{words}</small> };
        let cells = vec![
            bar(kind.into(), operation.start_ms, operation.ms, lane_ms),
            Cell::number(duration(Some(operation.ms))),
        ];
        table.add("", name.into_any(), cells);
    }
    table.finish()
}

fn records(all: &[Record]) -> AnyView {
    let columns = [
        "Seen by",
        "Headers",
        "First token",
        "End",
        "Longest gap",
        "Buffered",
        "Outcome",
    ];
    let mut table = Table::new("Records", &columns);
    for record in all {
        let mut first_token_ms = record.number(Field::FirstTokenMs);
        if first_token_ms.is_none() && record.text(Field::Vantage) == Some("server") {
            first_token_ms = record.number(Field::ServerFirstTokenMs);
        }
        let times = [
            record.number(Field::HeadersMs),
            first_token_ms,
            record.number(Field::TotalMs),
            record.number(Field::GapMaxMs),
        ];
        let mut cells = Vec::from(times.map(|ms| Cell::number(duration(ms))));
        for field in [Field::Buffered, Field::Outcome] {
            cells.push(Cell::number(record.text(field).unwrap_or(UNKNOWN).into()));
        }
        table.add("", span("", &point_name(&VantagePoint::of(record))), cells);
    }
    table.finish()
}

/// A link for each label. Its value comes from the outermost record that has it.
fn labels(records: &[Record], address: &Address) -> Vec<AnyView> {
    let mut links = Vec::new();
    let app_labels = Field::with_role(Role::AppLabel);
    for field in FIRST_LABELS
        .into_iter()
        .chain(app_labels)
        .chain(LAST_LABELS)
    {
        if let Some(value) = records.iter().find_map(|record| record.text(field)) {
            links.push(label_link(address, field.name(), value));
        }
    }
    if let Some(Value::Map(tags)) = records.iter().find_map(|record| record.get(Field::Tags)) {
        links.extend(
            tags.iter()
                .map(|(name, value)| label_link(address, &format!("tags.{name}"), value)),
        );
    }
    links
}
