//! What each tool's file declares, and how a row is read with that.

use firstink_core::{Field, Record, Role};
use serde_json::Value;

use crate::column_name::is_same_name;
use crate::import::columns::{Meaning, unscaled};
use crate::import::finish::has_measurement;
use crate::import::mapping::Mapping;
use crate::import::row::Row;
use crate::import::table::{self, Cell};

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
    pub(super) signature: &'static [&'static [&'static str]],
    /// The function that splits a run, if the tool writes a whole run as one JSON document.
    pub split_run: Option<SplitRun>,
    /// Returns false for a row that is not a model's answer, such as an embedding.
    pub(super) is_answer: fn(Row) -> bool,
    /// The columns that can be read as they stand. Where two have one meaning, the later one counts.
    pub(super) columns: &'static [(&'static str, Meaning)],
    /// Works out the fields that no single column holds. It leaves alone what `--map` has set.
    pub(super) derive: fn(Row, &mut Record) -> Result<(), String>,
}

impl Tool {
    /// Whether this tool wrote a file, given a test for the columns or keys that the file has.
    pub(super) fn wrote_file(&self, has_column: impl Fn(&str) -> bool) -> bool {
        self.signature
            .iter()
            .all(|group| group.iter().any(|column| has_column(column)))
    }

    /// Returns `None` for a row that is not a model's answer.
    pub fn read(
        &self,
        row: Row,
        mappings: &[Mapping],
        file_name: &str,
    ) -> Result<Option<Record>, String> {
        if !(self.is_answer)(row) {
            return Ok(None);
        }
        let columns = self.columns_with(mappings);
        let cells = columns.filter_map(|(column, meaning)| Cell::of(row, column, meaning));
        let mut record = table::record(cells.collect(), row.locale)?;
        (self.derive)(row, &mut record)?;
        if has_measurement(&record) || record.get(Field::Time).is_some() {
            table::complete(&mut record, file_name);
        }
        Ok(Some(record))
    }

    pub fn meaning(&self, column: &str, mappings: &[Mapping]) -> Option<Meaning> {
        let mut columns = self.columns_with(mappings);
        let (_, meaning) = columns.find(|(name, _)| is_same_name(name, column))?;
        Some(meaning)
    }

    /// The columns that are read: the labels, then the tool's own, and then those of the mappings.
    /// A column whose field a mapping sets is left out.
    fn columns_with<'a>(
        &self,
        mappings: &'a [Mapping],
    ) -> impl Iterator<Item = (&'a str, Meaning)> {
        let fields = UNAMBIGUOUS
            .into_iter()
            .chain(Field::with_role(Role::AppLabel));
        let labels = fields.map(|field| (field.name(), unscaled(field)));
        let usual = labels.chain(self.columns.iter().copied());
        let is_overridden = |meaning| mappings.iter().any(|mapping| mapping.overrides(meaning));
        let mapped = mappings
            .iter()
            .map(|mapping| (mapping.column.as_str(), mapping.meaning));
        usual
            .filter(move |&(_, meaning)| !is_overridden(meaning))
            // This shortens the lifetime of the names to that of the mappings.
            .map(|(name, meaning)| (name as &str, meaning))
            .chain(mapped)
    }
}

/// Sets a figure unless the record has it. A figure of zero or less means that there was none.
pub(super) fn set_if_absent(record: &mut Record, field: Field, figure: Option<f64>) {
    if record.get(field).is_none() {
        record.measure(field, figure.filter(|&figure| figure > 0.0));
    }
}

/// Exports of two periods may overlap, so the tool's own id of a request becomes the record's.
pub(super) fn set_id_from_tool(record: &mut Record, tool: &str, id: Option<String>) {
    if let Some(id) = id
        && record.get(Field::Id).is_none()
    {
        record.set_text(Field::Id, &format!("{tool}-{id}"));
    }
}
