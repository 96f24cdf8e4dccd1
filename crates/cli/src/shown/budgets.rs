use firstink_analysis::{Checked, Missing, Standing};

use super::LOWER_BOUND;
use crate::document::{Document, bounded, measure, percent};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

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

pub fn word(standing: Standing) -> String {
    match standing {
        Standing::Holds => "holds",
        Standing::TooFew => "too few",
        Standing::Broken => "BROKEN",
    }
    .into()
}

/// Why the requests of a budget or a surface could not be judged. `None` if all could.
pub fn reasons(name: &str, missing: &Missing) -> Option<String> {
    let mut reasons: Vec<_> = missing.missing_reasons.iter().collect();
    reasons.sort_by(|a, b| b.1.cmp(a.1));
    let texts: Vec<_> = reasons
        .iter()
        .map(|(reason, count)| format!("{count} {reason}"))
        .collect();
    (!texts.is_empty()).then(|| format!("{name}: {}", texts.join(", ")))
}

impl Shown for Vec<Checked> {
    fn document(&self) -> Document {
        let has_bound = self.iter().any(|it| it.at_least);
        Document::default()
            .table(HEADER, self.iter().map(row))
            .section(
                "Missing",
                self.iter()
                    .filter_map(|it| reasons(&it.budget, &it.missing)),
            )
            .paragraph(if has_bound { LOWER_BOUND } else { "" })
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}

fn row(checked: &Checked) -> Vec<String> {
    let about = if checked.approximate { "about " } else { "" };
    let value = match checked.value {
        None if checked.n == checked.failures => "no request has this metric".into(),
        None => "among the failures".into(),
        value => about.to_owned() + &bounded(measure(checked.metric(), value), checked.at_least),
    };
    vec![
        word(checked.standing),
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
