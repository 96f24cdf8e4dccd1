//! The results and exports of other tools, which are read with no `--map`. A tool is one file here and
//! one line in [`ALL`].

mod aiperf;
mod guidellm;
mod langfuse;
mod litellm;
mod openrouter;
mod timestamps;
mod vllm;

use firstink_core::{Field, Record, Role};
use serde_json::Value;
pub use vllm::explain_summary;

use super::columns::Meaning;
use super::row::Row;
use super::table::{self, Cell};
use super::{Mapping, has_content};
use crate::sheet::has_same_letters;

/// Langfuse goes first, because it has LiteLLM's signs too.
const ALL: &[Tool] = &[
    langfuse::TOOL,
    litellm::TOOL,
    openrouter::TOOL,
    aiperf::TOOL,
    guidellm::TOOL,
    vllm::TOOL,
];

/// A column with the name of one of these, or of an app's label, is read in any tool's file. The names of
/// other fields, such as `status` and `time`, may mean something else there.
const UNAMBIGUOUS: [Field; 5] = [
    Field::TraceId,
    Field::Model,
    Field::Route,
    Field::Experiment,
    Field::Phase,
];

/// Gives a row for each request of a run.
type SplitRun = fn(Value) -> Result<Vec<Value>, String>;

pub struct Tool {
    /// A file is this tool's if it has one column or key of each group.
    signs: &'static [&'static [&'static str]],
    /// For a tool that writes a whole run as one JSON document.
    pub split_run: Option<SplitRun>,
    /// False for a row that is no model's answer, such as an embedding.
    is_answer: fn(Row) -> bool,
    /// What can be read as it stands. Where two columns have one meaning, the later one counts.
    columns: &'static [(&'static str, Meaning)],
    /// Works out the rest. It leaves alone what `--map` has set.
    derive: fn(Row, &mut Record) -> Result<(), String>,
}

/// The tool that wrote a file, given which columns or keys the file has.
pub fn recognise(has: impl Fn(&str) -> bool) -> Option<&'static Tool> {
    let has_any = |group: &&[&str]| group.iter().any(|sign| has(sign));
    ALL.iter().find(|tool| tool.signs.iter().all(has_any))
}

pub fn is_sign(column: &str) -> bool {
    let mut signs = ALL.iter().flat_map(|tool| tool.signs).copied().flatten();
    signs.any(|sign| has_same_letters(sign, column))
}

impl Tool {
    /// `None` for a row that is no model's answer.
    pub fn read(
        &self,
        row: Row,
        mappings: &[Mapping],
        file: &str,
    ) -> Result<Option<Record>, String> {
        if !(self.is_answer)(row) {
            return Ok(None);
        }
        let columns = self.columns_with(mappings);
        let cells = columns.filter_map(|(column, meaning)| Cell::of(row, column, meaning));
        let mut record = table::record(cells.collect(), row.spelling)?;
        (self.derive)(row, &mut record)?;
        if has_content(&record) || record.get(Field::Time).is_some() {
            table::complete(&mut record, file);
        }
        Ok(Some(record))
    }

    pub fn meaning(&self, column: &str, mappings: &[Mapping]) -> Option<Meaning> {
        let mut columns = self.columns_with(mappings);
        let (_, meaning) = columns.find(|(name, _)| has_same_letters(name, column))?;
        Some(meaning)
    }

    fn columns_with<'a>(
        &self,
        mappings: &'a [Mapping],
    ) -> impl Iterator<Item = (&'a str, Meaning)> {
        let fields = UNAMBIGUOUS
            .into_iter()
            .chain(Field::with_role(Role::AppLabel));
        let labels = fields.map(|field| (field.name(), as_it_is(field)));
        let usual = labels.chain(self.columns.iter().copied());
        let is_free = |&(_, meaning): &(_, Meaning)| !mappings.iter().any(|it| it.takes(meaning));
        let mapped = mappings.iter().map(|it| (it.column.as_str(), it.meaning));
        usual
            .filter(is_free)
            .map(|(name, meaning)| (name as &str, meaning))
            .chain(mapped)
    }
}

const fn as_it_is(field: Field) -> Meaning {
    Meaning::Field(field, 1.0)
}

const fn in_seconds(field: Field) -> Meaning {
    Meaning::Field(field, 1e3)
}

/// Sets a figure unless the record has it. A figure of zero or less means that there was none.
fn fill(record: &mut Record, field: Field, figure: Option<f64>) {
    if record.get(field).is_none() {
        record.measure(field, figure.filter(|&figure| figure > 0.0));
    }
}

/// Exports of two periods may overlap, so the tool's own id of a request becomes the record's.
fn identify(record: &mut Record, tool: &str, id: Option<String>) {
    if let Some(id) = id
        && record.get(Field::Id).is_none()
    {
        record.set_text(Field::Id, &format!("{tool}-{id}"));
    }
}
