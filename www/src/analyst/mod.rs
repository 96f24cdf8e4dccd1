//! The page's side of the worker `bin/analyst.rs`, which reads dropped files. Nothing leaves the browser,
//! the page stays responsive, and only those who drop a file load the readers of all its formats.

mod task;

use firstink_formats::FileText;
use js_sys::Promise;
use task::Task;
pub use task::{Chosen, RecordCount};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(module = "/js/worker.js")]
extern "C" {
    #[wasm_bindgen(js_name = askWorker)]
    fn ask_worker(task: JsValue) -> Promise;
}

/// Adds a file, in the place of any earlier one with its name. `map` is as for `--map`.
pub async fn read(name: &str, map: &str, file: FileText<'static>) -> Result<RecordCount, String> {
    let task = Task::Read {
        name: name.into(),
        map: map.into(),
        file,
    };
    let json = ask(&task).await?;
    serde_json::from_str(&json).map_err(|error| error.to_string())
}

pub async fn remove(name: &str) -> Result<(), String> {
    ask(&Task::Remove { name: name.into() }).await?;
    Ok(())
}

/// Chooses answers to replay from a file. The worker keeps nothing of that file.
pub async fn choose(file: FileText<'static>) -> Result<Chosen, String> {
    let json = ask(&Task::Choose { file }).await?;
    serde_json::from_str(&json).map_err(|error| error.to_string())
}

/// Gives the JSON that the collector would give for this route.
pub async fn get(route: &str, parameters: &str) -> Result<String, String> {
    let task = Task::Get {
        route: route.into(),
        parameters: parameters.into(),
    };
    ask(&task).await
}

async fn ask(task: &Task) -> Result<String, String> {
    let task = serde_wasm_bindgen::to_value(task).map_err(|error| error.to_string())?;
    let text_of = |value: JsValue| value.as_string().unwrap_or_default();
    JsFuture::from(ask_worker(task))
        .await
        .map(text_of)
        .map_err(text_of)
}
