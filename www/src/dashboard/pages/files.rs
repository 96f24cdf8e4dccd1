//! Files that are analysed in the page, in the place of the collector's records.

use firstink_formats::FileText;
use firstink_www::analyst;
use firstink_www::controls::{DroppedFile, FileDrop, FileTask};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::{Address, Page};
use crate::parts::table::{Cell, Table};
use crate::parts::{block, card, hint, link, reactive, span};
use crate::session::{DataSource, OpenFile, Session};
use crate::words::{counted, thousands};

/// The page Files. It is also there, hidden, while another page is open, so that a file can be dropped on any.
pub fn files(session: Session) -> AnyView {
    let map = RwSignal::new(String::new());
    let take = Callback::new(move |(name, file): DroppedFile| -> FileTask {
        session.address.get_untracked().on(Page::Files).open();
        Box::pin(open(session, name, map.get_untracked(), file))
    });
    let content = view! {
        <FileDrop label="Drop CSV or JSON files here, or choose them. They stay in this browser." take />
        <label class="menu">
            <span>"Column map"</span>
            <input name="map" placeholder="first_token_ms=Latency:s,model=Engine" spellcheck="false" bind:value=map />
        </label>
    };
    let remark = hint(
        "The map is for columns that firstink does not know by their names. To correct it, change it and drop the file again.",
    );
    view! {
        <div class="page cards files" hidden=move || session.address.read().page != Page::Files>
            {card("", "Analyse your own results", vec![content.into_any(), remark])}
            {reactive(move || list(session))}
        </div>
    }
    .into_any()
}

/// Has the worker read a file, and returns a report of what came of it.
async fn open(
    session: Session,
    name: String,
    map: String,
    file: FileText<'static>,
) -> Result<String, String> {
    let files = ArcRwSignal::from(session.files);
    let count = analyst::read(&name, &map, file).await?;
    let mut report = counted(count.all, "record");
    if count.new < count.all {
        report += &format!(
            ", of which {} are in another file too and count once",
            thousands(count.all - count.new)
        );
    }
    if files.read_untracked().iter().any(|it| it.name == name) {
        report += ", in the place of the earlier file with this name";
    }
    files.update(|files| {
        files.retain(|it| it.name != name);
        files.push(OpenFile {
            name,
            map,
            records: count.all,
        });
    });
    // The collector's filters would mean nothing here.
    if let Some(source) = session.source.try_get_untracked()
        && source != DataSource::Files
    {
        files_address().on(Page::Files).open();
    }
    Ok(report + ".")
}

fn files_address() -> Address {
    Address::default().with("source", "files")
}

fn list(session: Session) -> Option<AnyView> {
    let files = session.files.get();
    if files.is_empty() {
        return None;
    }
    let mut table = Table::new("Open files", &["File", "Records", "Column map", "Remove"]);
    for OpenFile { name, map, records } in files {
        let label = format!("Remove {name}");
        let heading = span("", &name);
        let click = move |_| spawn_local(remove(session, name.clone()));
        let button =
            view! { <button class="plain" aria-label=label on:click=click>"Remove"</button> };
        let cells = vec![
            Cell::number(thousands(records)),
            Cell::of("wide", map.into_any()),
            Cell::of("text", button.into_any()),
        ];
        table.add("", heading, cells);
    }
    let links = vec![
        link(
            "button primary analyse",
            &files_address().on(Page::Explore),
            "Explore these records",
        ),
        link("button back", &Address::default(), "Back to the collector"),
    ];
    let content = vec![
        table.finish(),
        hint("The records of all these files are analysed together."),
        block("actions", links),
    ];
    Some(card("open-files", "Open files", content))
}

async fn remove(session: Session, name: String) {
    let files = ArcRwSignal::from(session.files);
    if analyst::remove(&name).await.is_ok() {
        files.update(|files| files.retain(|it| it.name != name));
    }
}
