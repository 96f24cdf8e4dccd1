//! The values of one label, each held against a base or against the one before.

use serde::{Deserialize, Serialize};

use crate::model::group_key::KeyValue;
use crate::queries::contrast::Contrast;
use crate::queries::group::Group;
use crate::queries::report::plain_row;
use crate::queries::report::row::arrange;
use crate::queries::scope::Scope;
use crate::queries::summary::{Subgroup, Summary};
use crate::queries::visits::Visits;
use crate::stats::change::Change;
use crate::stats::figures::Figures;

const MAX_ROWS: usize = 31;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub label: String,
    /// The value that the others are held against. Its row is the first, if any request has it.
    pub base: Option<String>,
    /// After the base come the last values, in their natural order.
    pub rows: Vec<Compared>,
    /// How many earlier values are left out.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub value: Option<String>,
    pub figures: Figures,
    pub change: Option<Change>,
}

impl Comparison {
    /// `subgroups` answer a question whose first key is the contrast's label.
    pub(super) fn of(
        scope: &Scope,
        contrast: &Contrast,
        subgroups: &[Subgroup],
        visits: &Visits,
    ) -> Self {
        let visits = visits.by(&[contrast.label.key()]);
        let row = |(key, summary): (&[KeyValue], Summary)| {
            let figures = summary.figures_with(visits.of(key));
            let labels = Group::of(&[&contrast.label], key);
            (plain_row(scope, labels, figures), visits.of(key))
        };
        let rows = Summary::by_first_key(subgroups).map(row).collect();
        let mut rows = arrange(rows, Some(contrast));
        let unlisted = rows.len().saturating_sub(MAX_ROWS);
        let after_base = usize::from(contrast.base.is_some()).min(rows.len());
        rows.drain(after_base..after_base + unlisted);
        let rows = rows.into_iter().map(|mut row| Compared {
            value: row.group.0.remove(0).1,
            figures: row.figures,
            change: row.change,
        });
        Self {
            label: contrast.label.to_string(),
            base: contrast.base.clone(),
            rows: rows.collect(),
            unlisted,
        }
    }
}
