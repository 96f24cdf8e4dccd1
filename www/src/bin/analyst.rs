//! Reads the files that are dropped on the lab or the dashboard, and answers in the collector's place.
//! It is a module of its own, in a worker, so that only those who drop a file load it.

// This file is included by its path. If it came from the app's library, the worker would also get
// all that Leptos exports.
#[path = "../analyst/task.rs"]
mod task;

use std::cell::RefCell;
use std::error::Error;

use firstink_analysis::dashboard::{InMemory, Question, can_be_replayed};
use firstink_analysis::{Slos, distinct};
use firstink_core::Record;
use firstink_formats::{Cause, FileText, ImportError, Interface, Mapping, read_file};
use jiff::Timestamp;
use task::{Chosen, RecordCount, Task};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[derive(Default)]
struct Files {
    /// Each file's name and records, the latest file first. So of two records with one id, that of
    /// the later file counts.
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
            files.remove(&name);
            files.join();
            Ok(String::new())
        }
        Task::Get { route, parameters } => files.answer(&route, &parameters),
    });
    reply.map_err(|error| error.to_string())
}

fn main() {
    console_error_panic_hook::set_once();
}

/// Chooses answers for the lab to replay.
fn choose(file: &FileText) -> Result<String, Box<dyn Error>> {
    let entries = read_file(file, "", &[]).map_err(file_error_for_lab)?;
    let mut records = Vec::new();
    let mut causes = Vec::new();
    for entry in entries {
        if let Some(cause) = why_not_replayable(&entry.record) {
            causes.push(format!("{}: {cause}", entry.place));
        }
        // A record without a rhythm still counts in the percentiles.
        if let Ok(record) = entry.record {
            records.push(record);
        }
    }
    let chosen = Chosen {
        timings: InMemory::of(distinct(records)).timings(&question_of("")?)?,
        left_out: causes.len(),
        first_cause: causes.into_iter().next(),
    };
    Ok(serde_json::to_string(&chosen)?)
}

/// The lab has no column map, so it gives no advice on a format that it does not know.
fn file_error_for_lab(error: ImportError) -> String {
    match error.cause {
        Cause::UnknownFormat => error.cause.to_string(),
        _ => error.message(Interface::Page),
    }
}

fn why_not_replayable(row: &Result<Record, ImportError>) -> Option<String> {
    const NO_RHYTHM: &str = "the record has no `rhythm`";
    match row {
        Ok(record) if can_be_replayed(record) => None,
        Ok(_) => Some(NO_RHYTHM.into()),
        // The lab has no column map to advise, and a rhythm is all that it needs of a record.
        Err(error) if error.cause == Cause::NoMeasurement => Some(NO_RHYTHM.into()),
        Err(error) => Some(error.message(Interface::Page)),
    }
}

/// Fails at the first bad row, as the CLI does, because figures from only some rows would mislead.
fn read_records(name: &str, map: &str, file: &FileText) -> Result<Vec<Record>, Box<dyn Error>> {
    let mappings: Vec<Mapping> = map
        .split(',')
        .filter(|text| !text.trim().is_empty())
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let entries =
        read_file(file, stem, &mappings).map_err(|error| error.message(Interface::Page))?;
    let mut records = Vec::new();
    for entry in entries {
        match entry.record {
            Ok(record) => records.push(record),
            Err(error) => {
                let message = error.message(Interface::Page);
                return Err(format!("{}: {message}", entry.place).into());
            }
        }
    }
    Ok(distinct(records))
}

fn question_of(parameters: &str) -> Result<Question, Box<dyn Error>> {
    let now = Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
    Ok(Question::parse(parameters, now, &Slos::new())?)
}

impl Files {
    /// Adds a file, in the place of any earlier one with its name.
    fn read(&mut self, name: &str, map: &str, file: &FileText) -> Result<String, Box<dyn Error>> {
        let records = read_records(name, map, file)?;
        if records.is_empty() {
            return Err("it holds no record".into());
        }
        let all = records.len();
        self.remove(name);
        let in_others = self.records().len();
        self.all.insert(0, (name.into(), records));
        let in_all_files = self.join();
        let count = RecordCount {
            all,
            new: in_all_files - in_others,
        };
        Ok(serde_json::to_string(&count)?)
    }

    fn remove(&mut self, name: &str) {
        self.all.retain(|(file_name, _)| file_name != name);
    }

    /// The records of all files, each once.
    fn records(&self) -> Vec<Record> {
        let mut records = Vec::new();
        for (_, of_file) in &self.all {
            records.extend_from_slice(of_file);
        }
        distinct(records)
    }

    /// Joins the records of all files anew, and returns how many there are.
    fn join(&mut self) -> usize {
        let records = self.records();
        let count = records.len();
        self.joined = InMemory::of(records);
        count
    }

    fn answer(&self, route: &str, parameters: &str) -> Result<String, Box<dyn Error>> {
        let question = question_of(parameters)?;
        let reply = self.joined.answer(route, &question)?;
        Ok(serde_json::to_string(&reply)?)
    }
}
