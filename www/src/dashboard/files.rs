//! Files that are dropped on the dashboard. A worker, `bin/analyst.rs`, reads them and answers in the collector's place,
//! so that nothing leaves the browser and the page stays responsive.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::task::Task;

#[wasm_bindgen(module = "/js/worker.js")]
extern "C" {
    #[wasm_bindgen(js_name = askWorker)]
    fn ask_worker(task: JsValue, bytes: &[u8]) -> Promise;

    /// Forgets all files.
    #[wasm_bindgen(js_name = endWorker)]
    pub fn forget();
}

/// Adds a file's records, and says how many there were. `map` is as for `--map`.
pub async fn read(name: &str, map: &str, bytes: &[u8]) -> Result<String, String> {
    let task = Task::Read {
        name: name.into(),
        map: map.into(),
    };
    ask(&task, bytes).await
}

/// Gives the JSON that the collector would give for this route.
pub async fn get(route: &str, parameters: &str) -> Result<String, String> {
    let task = Task::Get {
        route: route.into(),
        parameters: parameters.into(),
    };
    ask(&task, &[]).await
}

async fn ask(task: &Task, bytes: &[u8]) -> Result<String, String> {
    let task = serde_wasm_bindgen::to_value(task).map_err(|error| error.to_string())?;
    let text_of = |value: JsValue| value.as_string().unwrap_or_default();
    JsFuture::from(ask_worker(task, bytes))
        .await
        .map(text_of)
        .map_err(text_of)
}
