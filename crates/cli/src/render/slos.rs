use firstink_analysis::SloStanding;

use super::budgets::{missing_reasons, standing_name};
use super::format::{figure, percent};
use crate::document::Document;
use crate::output::Render;
use crate::spreadsheet::{Cells, cells};

const BURN_RATE_COLUMNS: usize = 3;

impl Render for Vec<SloStanding> {
    fn document(&self) -> Document {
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
            .table(header, self.iter().map(table_row))
            .section(
                "Missing",
                self.iter()
                    .filter_map(|it| missing_reasons(&it.surface, &it.missing)),
            )
    }

    fn rows(&self) -> Vec<Cells> {
        self.iter().map(csv_row).collect()
    }
}

fn table_row(slo: &SloStanding) -> Vec<String> {
    let target_percent = (slo.target * 1e6).round() / 1e4;
    let promise = format!(
        "{} <= {} for {target_percent}% in {}",
        slo.metric, slo.threshold_ms, slo.window
    );
    let mut burn_rates = slo.burn_rates.iter().map(|it| it.rate);
    let mut row = vec![
        standing_name(slo.standing),
        slo.surface.clone(),
        promise,
        slo.n.to_string(),
        slo.breaches.to_string(),
        slo.missing.missing.to_string(),
        percent(slo.missing.seen),
        percent(slo.met),
        percent(slo.budget_left),
    ];
    for _ in 0..BURN_RATE_COLUMNS {
        row.push(figure(burn_rates.next().flatten()));
    }
    row.push(slo.alert.clone().unwrap_or("-".into()));
    row.push(slo.point.as_ref().map_or("-".into(), ToString::to_string));
    row
}

fn csv_row(slo: &SloStanding) -> Cells {
    let mut row = cells(slo);
    row.shift_remove("burn_rates");
    for burn in &slo.burn_rates {
        let rate = burn.rate.map(|rate| rate.to_string()).unwrap_or_default();
        row.insert(format!("burn_rate_{}", burn.window), rate);
    }
    row
}
