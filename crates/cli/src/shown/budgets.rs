use firstink_analysis::{Checked, Standing};

use crate::document::{Document, figure};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

pub fn word(standing: Standing) -> String {
    match standing {
        Standing::Holds => "holds",
        Standing::TooFew => "too few",
        Standing::Broken => "BROKEN",
    }
    .into()
}

impl Shown for Vec<Checked> {
    fn document(&self) -> Document {
        let row = |Checked {
                       budget,
                       standing,
                       point,
                       value,
                       approximate,
                       n,
                       failures,
                       needs,
                       ..
                   }: &Checked| {
            let value = match value {
                None if n == failures => "no request has this metric".into(),
                None => "among the failures".into(),
                _ => format!(
                    "{}{}",
                    if *approximate { "about " } else { "" },
                    figure(*value)
                ),
            };
            let place = point.as_ref().map_or("-".into(), ToString::to_string);
            vec![
                word(*standing),
                budget.clone(),
                value,
                n.to_string(),
                needs.to_string(),
                failures.to_string(),
                place,
            ]
        };
        Document::default().table(
            [
                "",
                "budget",
                "value",
                "n",
                "n needed",
                "failed",
                "measured at",
            ],
            self.iter().map(row),
        )
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(cells).collect()
    }
}
