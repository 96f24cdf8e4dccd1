use firstink_analysis::SloStanding;

use super::budgets::{reasons, word};
use crate::document::{Document, figure, percent};
use crate::spreadsheet::{Cells, cells};
use crate::terminal::Shown;

impl Shown for Vec<SloStanding> {
    fn document(&self) -> Document {
        let row = |slo: &SloStanding| {
            let target = (slo.target * 1e6).round() / 1e4;
            let promise = format!(
                "{} <= {} for {target}% in {}",
                slo.metric, slo.threshold_ms, slo.window
            );
            let head = [
                word(slo.standing),
                slo.surface.clone(),
                promise,
                slo.n.to_string(),
                slo.breaches.to_string(),
                slo.missing.missing.to_string(),
            ];
            let burn_rates =
                [0, 1, 2].map(|index| figure(slo.burn_rates.get(index).and_then(|it| it.rate)));
            let rest = [
                slo.alert.clone(),
                slo.point.as_ref().map(ToString::to_string),
            ]
            .map(|it| it.unwrap_or("-".into()));
            head.into_iter()
                .chain([slo.missing.seen, slo.met, slo.budget_left].map(percent))
                .chain(burn_rates)
                .chain(rest)
                .collect()
        };
        let header = [
            "",
            "surface",
            "SLO",
            "n",
            "breaches",
            "missing",
            "seen",
            "met",
            "budget left",
            "burn 1h",
            "6h",
            "3d",
            "alert",
            "measured at",
        ];
        Document::default()
            .table(header, self.iter().map(row))
            .section(
                "Missing",
                self.iter()
                    .filter_map(|it| reasons(&it.surface, &it.missing)),
            )
    }

    fn rows(&self) -> Vec<Cells> {
        let row = |slo: &SloStanding| {
            let mut row = cells(slo);
            row.shift_remove("burn_rates");
            let rate = |rate: Option<f64>| rate.map(|rate| rate.to_string()).unwrap_or_default();
            row.extend(
                slo.burn_rates
                    .iter()
                    .map(|it| (format!("burn_rate_{}", it.window), rate(it.rate))),
            );
            row
        };
        self.iter().map(row).collect()
    }
}
