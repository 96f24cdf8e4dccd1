//! Reads the files that are dropped on the lab or the dashboard, and answers in the collector's place.
//! It is a module of its own, in a worker, so that only those who drop a file load it.

// Through the library, the worker would also get what Leptos exports.
#[path = "../analyst/task.rs"]
mod task;

use std::cell::RefCell;
use std::error::Error;

use firstink_analysis::dashboard::{InMemory, Question, can_be_replayed};
use firstink_analysis::{Slos, distinct};
use firstink_core::Record;
use firstink_formats::{FileText, Mapping, read_file};
use jiff::Timestamp;
use task::{Chosen, RecordCount, Task};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[derive(Default)]
struct Files {
    /// Each with its name, from the latest on. So of two records with one id, that of the later file counts.
    all: Vec<(String, Vec<Record>)>,
    joined: InMemory,
}

thread_local!(static FILES: RefCell<Files> = RefCell::default());

/// Called by `analyst.js` for each message.
#[wasm_bindgen]
pub fn analyse(task: JsValue) -> Result<String, String> {
    let task = serde_wasm_bindgen::from_value(task).map_err(|error| error.to_string())?;
    let reply = FILES.with_borrow_mut(|files| match task {
        Task::Read { name, map, file } => files.read(&name, &map, &file),
        Task::Choose { file } => choose(&file),
        Task::Remove { name } => {
            files.all.retain(|(own, _)| *own != name);
            files.join();
            Ok(String::new())
        }
        Task::Get { route, parameters } => files.answer(&route, &parameters),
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

fn choose(file: &FileText) -> Result<String, Box<dyn Error>> {
    const NO_RHYTHM: &str = "the record has no `rhythm`";
    let mut records = Vec::new();
    let mut causes = Vec::new();
    for entry in read_file(file, "", &[])? {
        let cause = match &entry.record {
            Ok(record) if can_be_replayed(record) => None,
            Ok(_) => Some(NO_RHYTHM),
            // The lab has no column map to advise, and needs just one thing of a record.
            Err(cause) if cause.contains("--map") => Some(NO_RHYTHM),
            Err(cause) => Some(cause.as_str()),
        };
        causes.extend(cause.map(|cause| format!("{}: {cause}", entry.place)));
        // A record without a rhythm still counts in the percentiles.
        records.extend(entry.record.ok());
    }
    let chosen = Chosen {
        timings: InMemory::of(distinct(records)).timings(&question_of("")?)?,
        left_out: causes.len(),
        first_cause: causes.into_iter().next(),
    };
    Ok(serde_json::to_string(&chosen)?)
}

fn question_of(parameters: &str) -> Result<Question, Box<dyn Error>> {
    let now = Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
    Ok(Question::parse(parameters, now, &Slos::new())?)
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
        let records = distinct(records.collect::<Result<Vec<_>, _>>()?);
        if records.is_empty() {
            return Err("it holds no record".into());
        }
        let all = records.len();
        self.all.retain(|(own, _)| own != name);
        let in_others = self.records().len();
        self.all.insert(0, (name.into(), records));
        let count = RecordCount {
            all,
            new: self.join() - in_others,
        };
        Ok(serde_json::to_string(&count)?)
    }

    fn records(&self) -> Vec<Record> {
        let mut records = Vec::new();
        for (_, of_file) in &self.all {
            records.extend_from_slice(of_file);
        }
        distinct(records)
    }

    /// Returns how many records there are.
    fn join(&mut self) -> usize {
        let records = self.records();
        let count = records.len();
        self.joined = InMemory::of(records);
        count
    }

    fn answer(&self, route: &str, parameters: &str) -> Result<String, Box<dyn Error>> {
        let question = question_of(parameters)?;
        Ok(serde_json::to_string(
            &self.joined.answer(route, &question)?,
        )?)
    }
}
