use std::cmp::Reverse;

use firstink_analysis::{BudgetResult, Missing, Standing};

use super::LOWER_BOUND;
use super::format::{bounded, measure, percent};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

const HEADER: [&str; 9] = [
    "",
    "budget",
    "value",
    "n",
    "n needed",
    "failed",
    "missing",
    "seen",
    "measured at",
];

pub fn standing_name(standing: Standing) -> String {
    match standing {
        Standing::Holds => "holds",
        Standing::TooFew => "too few",
        Standing::Broken => "BROKEN",
    }
    .into()
}

/// Says why some requests of a budget or a surface could not be judged. Returns `None` if all could.
pub fn missing_reasons(name: &str, missing: &Missing) -> Option<String> {
    let mut reasons: Vec<_> = missing.missing_reasons.iter().collect();
    if reasons.is_empty() {
        return None;
    }
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    let texts: Vec<_> = reasons
        .iter()
        .map(|(reason, count)| format!("{count} {reason}"))
        .collect();
    Some(format!("{name}: {}", texts.join(", ")))
}

impl Render for Vec<BudgetResult> {
    fn document(&self) -> Document {
        let has_bound = self.iter().any(|it| it.at_least);
        Document::default()
            .table(HEADER, self.iter().map(row))
            .section(
                "Missing",
                self.iter()
                    .filter_map(|it| missing_reasons(&it.budget, &it.missing)),
            )
            .paragraph_if(has_bound, LOWER_BOUND)
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn row(checked: &BudgetResult) -> Vec<String> {
    let about = if checked.approximate { "about " } else { "" };
    let value = match checked.value {
        None if checked.n == checked.failures => "no request has this metric".into(),
        None => "among the failures".into(),
        value => about.to_owned() + &bounded(measure(checked.metric(), value), checked.at_least),
    };
    vec![
        standing_name(checked.standing),
        checked.budget.clone(),
        value,
        checked.n.to_string(),
        checked.needs.to_string(),
        checked.failures.to_string(),
        checked.missing.missing.to_string(),
        percent(checked.missing.seen),
        checked
            .point
            .as_ref()
            .map_or("-".into(), ToString::to_string),
    ]
}
