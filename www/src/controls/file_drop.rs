use std::pin::Pin;

use firstink_formats::FileText;
use gloo_file::futures::{read_as_bytes, read_as_text};
use leptos::ev::{self, DragEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{File, FileList, HtmlInputElement};

const MAX_MEGABYTES: f64 = 64.0;

/// What was done with a file, or why nothing could be.
pub type Taking = Pin<Box<dyn Future<Output = Result<String, String>>>>;

/// A file's name and its text.
pub type Dropped = (String, FileText<'static>);

/// For work that needs only a file's text, and no waiting.
pub fn at_once(
    take: impl Fn(&FileText) -> Result<String, String> + Send + Sync + 'static,
) -> Callback<Dropped, Taking> {
    Callback::new(move |(_, file): Dropped| -> Taking { Box::pin(std::future::ready(take(&file))) })
}

/// Takes files that are chosen, or dropped anywhere on the page, and says what came of each.
#[component]
pub fn FileDrop(label: &'static str, take: Callback<Dropped, Taking>) -> impl IntoView {
    let results = RwSignal::new(Vec::new());
    let open = move |list: Option<FileList>| {
        let files: Vec<_> = (0..).map_while(|index| list.as_ref()?.get(index)).collect();
        results.set(Vec::new());
        spawn_local(async move {
            for file in files {
                let taking = async {
                    take.try_run((file.name(), read(&file).await?))
                        .ok_or("the page was left")?
                        .await
                };
                let result = match taking.await {
                    Ok(report) => ("hint", format!("{}: {report}", file.name())),
                    Err(cause) => (
                        "problem",
                        format!("{} cannot be used: {cause}.", file.name()),
                    ),
                };
                results.try_update(|results| results.push(result));
            }
        });
    };
    let has_files = |event: &DragEvent| {
        event
            .data_transfer()
            .is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let over = window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
        }
    });
    let dropped = window_event_listener(ev::drop, move |event| {
        if has_files(&event) {
            event.prevent_default();
            open(event.data_transfer().and_then(|data| data.files()));
        }
    });
    on_cleanup(move || {
        [over, dropped]
            .into_iter()
            .for_each(WindowListenerHandle::remove)
    });
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open(input.files());
        // So that the same file can be chosen again.
        input.set_value("");
    };
    view! {
        <label class="drop">{label}<input class="for-readers" type="file" multiple on:change=chosen /></label>
        <div class="dropped" role="status">
            {move || results.get().into_iter().map(|(class, words)| view! { <p class=class>{words}</p> }).collect_view()}
        </div>
    }
}

/// The browser decodes as `encoding_rs` does in the CLI, and its tables need no download.
async fn read(file: &File) -> Result<FileText<'static>, String> {
    if file.size() > MAX_MEGABYTES * 1e6 {
        return Err(format!("it is larger than {MAX_MEGABYTES} MB"));
    }
    let file = gloo_file::File::from(file.clone());
    let unreadable = |_| "the browser could not read it";
    let text = read_as_text(&file).await.map_err(unreadable)?;
    let bytes = read_as_bytes(&file).await.map_err(unreadable)?;
    Ok(FileText {
        text: text.into(),
        has_bad_bytes: str::from_utf8(&bytes).is_err(),
    })
}
