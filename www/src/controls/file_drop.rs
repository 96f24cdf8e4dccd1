use std::pin::Pin;

use firstink_formats::FileText;
use gloo_file::futures::{read_as_bytes, read_as_text};
use leptos::ev::{self, DragEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{File, FileList, HtmlInputElement};

const MAX_MEGABYTES: f64 = 64.0;

/// The work on one file. It resolves to a report of what was done, or to why the file cannot be used.
pub type FileTask = Pin<Box<dyn Future<Output = Result<String, String>>>>;

/// A file's name and its text.
pub type DroppedFile = (String, FileText<'static>);

/// Makes a [`FileDrop`]'s callback from a function that needs only a file's text and does not wait.
pub fn at_once(
    take: impl Fn(&FileText) -> Result<String, String> + Send + Sync + 'static,
) -> Callback<DroppedFile, FileTask> {
    Callback::new(move |(_, file): DroppedFile| -> FileTask {
        Box::pin(std::future::ready(take(&file)))
    })
}

/// Takes files that are chosen, or dropped anywhere on the page, and says what came of each.
#[component]
pub fn FileDrop(label: &'static str, take: Callback<DroppedFile, FileTask>) -> impl IntoView {
    let results = RwSignal::new(Vec::new());
    let open = move |list: Option<FileList>| {
        let files = files_in(list);
        results.set(Vec::new());
        spawn_local(async move {
            for file in files {
                let result = match process(&file, take).await {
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
        over.remove();
        dropped.remove();
    });
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open(input.files());
        // The input is cleared so that the same file can be chosen again.
        input.set_value("");
    };
    view! {
        <label class="drop">{label}<input class="for-readers" type="file" multiple on:change=chosen /></label>
        <div class="dropped" role="status">
            {move || results.get().into_iter().map(|(class, words)| view! { <p class=class>{words}</p> }).collect_view()}
        </div>
    }
}

fn has_files(event: &DragEvent) -> bool {
    event
        .data_transfer()
        .is_some_and(|data| data.types().includes(&"Files".into(), 0))
}

fn files_in(list: Option<FileList>) -> Vec<File> {
    let Some(list) = list else {
        return Vec::new();
    };
    (0..list.length())
        .filter_map(|index| list.get(index))
        .collect()
}

async fn process(file: &File, take: Callback<DroppedFile, FileTask>) -> Result<String, String> {
    let text = read(file).await?;
    let task = take
        .try_run((file.name(), text))
        .ok_or("the page was left")?;
    task.await
}

/// The browser decodes the text. It does so as `encoding_rs` does in the CLI, and needs no tables downloaded.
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
