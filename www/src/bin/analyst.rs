//! Reads the files that are dropped on the lab or the dashboard, and answers in the collector's place.
//! It is a module of its own, in a worker, so that only those who drop a file load it.

#[path = "../analyst/task.rs"]
mod task;

use std::cell::RefCell;
use std::error::Error;

use firstink_analysis::overview::{Dashboard, overview};
use firstink_analysis::{Query, Request, Rows, Waterfall, distinct, join, one_request};
use firstink_core::Record;
use firstink_formats::{FileText, Mapping, read_file};
use jiff::Timestamp;
use task::Task;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[derive(Default)]
struct Files {
    records: Vec<Record>,
    requests: Vec<Request>,
    rows: Rows,
}

thread_local!(static FILES: RefCell<Files> = RefCell::default());

/// Called by `analyst.js` for each message.
#[wasm_bindgen]
pub fn analyse(task: JsValue) -> Result<String, String> {
    let task = serde_wasm_bindgen::from_value(task).map_err(|error| error.to_string())?;
    let reply = FILES.with_borrow_mut(|files| match task {
        Task::Read { name, map, file } => files.read(&name, &map, &file),
        Task::List { file } => list(&file),
        Task::Get { route, parameters } if route == "app/overview" => files.overview(&parameters),
        Task::Get { parameters, .. } => files.waterfall(&parameters),
    });
    reply.map_err(|error| without_encoding_option(&error.to_string()))
}

/// The page has no `--encoding`.
fn without_encoding_option(cause: &str) -> String {
    let before_option = cause.split(", or name its encoding").next();
    before_option.unwrap_or_default().to_owned()
}

fn main() {
    console_error_panic_hook::set_once();
}

fn list(file: &FileText) -> Result<String, Box<dyn Error>> {
    let entries = read_file(file, "", &[])?;
    Ok(serde_json::to_string(&entries)?)
}

impl Files {
    /// Figures of a part of the rows would mislead, so one bad row stops it, as in the CLI.
    fn read(&mut self, name: &str, map: &str, file: &FileText) -> Result<String, Box<dyn Error>> {
        let mappings = map
            .split(',')
            .filter(|it| !it.trim().is_empty())
            .map(str::parse);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let entries = read_file(file, stem, &mappings.collect::<Result<Vec<Mapping>, _>>()?)
            .map_err(|cause| cause.replace("--map", "the column map"))?;
        let records = entries.into_iter().map(|entry| {
            entry
                .record
                .map_err(|cause| format!("{}: {cause}", entry.place))
        });
        let (records, before) = (records.collect::<Result<Vec<_>, _>>()?, self.records.len());
        if records.is_empty() {
            return Err("it holds no record".into());
        }
        self.records = distinct(self.records.drain(..).chain(records));
        self.requests = join(self.records.clone());
        self.rows = Rows::of(&self.requests);
        Ok(format!("new records: {}", self.records.len() - before))
    }

    fn overview(&self, parameters: &str) -> Result<String, Box<dyn Error>> {
        let now = Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
        let query = Query::parse(form_urlencoded::parse(parameters.as_bytes()), now)?;
        Ok(serde_json::to_string(&Dashboard {
            has_records: true,
            overview: overview(&query, &self.rows)?,
        })?)
    }

    fn waterfall(&self, parameters: &str) -> Result<String, Box<dyn Error>> {
        let (_, id) = form_urlencoded::parse(parameters.as_bytes())
            .next()
            .unwrap_or_default();
        let has_it = |request: &&Request| {
            request
                .parts()
                .any(|it| it.iter().any(|(field, _)| it.text(field) == Some(&id)))
        };
        let request = one_request(self.requests.iter().filter(has_it).cloned().collect(), &id)?;
        Ok(serde_json::to_string(&Waterfall::of(&request))?)
    }
}
