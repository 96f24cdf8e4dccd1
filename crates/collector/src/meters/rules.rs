//! Prometheus's rules for the SLOs, for the drift of predictions and for firstink's own health, on the
//! series of `/metrics`.

use firstink_analysis::{
    CLOSE_TO_PREDICTION, MIN_N_FOR_ESTIMATE, MIN_RECORDS_FOR_ALERT, Slo, Slos, rounded,
};
use serde_json::json;

/// Each vantage point is judged by itself, over all collectors.
const SUM: &str = "sum by (surface, vantage, hop)";

/// A source that had this many records in a day is expected to have some in each half hour.
const RECORDS_OF_A_BUSY_DAY: usize = 1_000;

/// A file for Prometheus's `rule_files`. With the `collector`'s URL, the alerts' commands work from any machine.
pub fn prometheus_rules(slos: &Slos, collector: Option<&str>) -> String {
    let collector_flag = collector.map_or(String::new(), |url| format!(" --collector {url}"));
    let mut file =
        "# Written by `firstink rules`. Write it anew when an SLO changes.\ngroups:\n".to_owned();
    for (surface, slo) in slos {
        file += &for_slo(surface, slo, &collector_flag);
    }
    file + &for_drift(&collector_flag) + &for_health()
}

fn for_slo(surface: &str, slo: &Slo, collector_flag: &str) -> String {
    // A JSON string is also a valid string in PromQL and in YAML.
    let selector = format!("{{surface={}}}", json!(surface));
    let increase = |name: &str, window: &str| {
        format!("{SUM} (increase(firstink_slo_{name}_total{selector}[{window}]))")
    };
    let share = |window: &str| {
        format!(
            "{} / {}",
            increase("breaches", window),
            increase("requests", window)
        )
    };
    let mut windows: Vec<_> = slo
        .alerts()
        .flat_map(|alert| [alert.short, alert.long])
        .collect();
    windows.sort_by(|(_, a_ms), (_, b_ms)| a_ms.total_cmp(b_ms));
    windows.dedup();
    let ratio = |window: &str| format!("surface:firstink_slo_breaches:ratio_rate{window}");
    let mut rules = String::new();
    for (window, _) in windows {
        rules += &rule("record", &ratio(window), &share(window));
    }

    let whole_window = format!("{}s", (slo.window_ms / 1000.0).round());
    let budget_left = format!(
        "1 - {} / {}",
        share(&whole_window),
        rounded(1.0 - slo.target)
    );
    rules += &rule(
        "record",
        "surface:firstink_slo_budget_left:ratio",
        &budget_left,
    );

    for alert in slo.alerts() {
        let (long, _) = alert.long;
        let (short, _) = alert.short;
        let is_over = |window: &str| format!("{}{selector} > {}", ratio(window), alert.share);
        let condition = format!(
            "{} and {} and {} >= {MIN_RECORDS_FOR_ALERT}",
            is_over(long),
            is_over(short),
            increase("records", long)
        );
        let labels = format!("severity: {}, window: {long}", alert.severity);
        let summary = format!(
            "{{{{ $labels.surface }}}}: {{{{ $value | humanizePercentage }}}} of the requests in {long} failed or had {} over {}",
            slo.metric, slo.threshold_ms
        );
        let next_step = format!(
            "Run firstink diagnose{collector_flag} --since {long} --where surface={{{{ $labels.surface }}}}"
        );
        rules += &rule("alert", "FirstinkErrorBudgetBurn", &condition);
        rules += &labels_and_annotations(&labels, &summary, &next_step);
    }
    group(&format!("firstink SLO {surface}"), rules)
}

/// The median of observed over predicted times is outside the close range when over half of the ratios lie
/// beyond one of its ends.
fn for_drift(collector_flag: &str) -> String {
    let increase = |series: &str| {
        format!("sum by (model, vantage, hop) (increase(firstink_prediction_ratio_{series}[1h]))")
    };
    let [low, high] = CLOSE_TO_PREDICTION.map(|end| {
        format!(
            "{} / {}",
            increase(&format!("bucket{{le=\"{end}\"}}")),
            increase("count")
        )
    });
    let enough = "sum by (model, vantage, hop) (increase(firstink_prediction_records_total[1h]))";
    let condition = format!("({low} > 0.5 or {high} < 0.5) and {enough} >= {MIN_N_FOR_ESTIMATE}");
    let summary = "{{ $labels.model }}: most first tokens in 1h are over 20% from predicted_ms, on the same side";
    let next_step = format!(
        "Run firstink estimate{collector_flag} --since 1h, and give the router its figures"
    );
    let alert = rule("alert", "FirstinkPredictionDrift", &condition) + "        for: 15m\n";
    group(
        "firstink predictions",
        alert + &labels_and_annotations("severity: ticket", summary, &next_step),
    )
}

fn for_health() -> String {
    let rate = |series: &str| format!("sum(rate(firstink_{series}[5m]))");
    let refused = |results: &str| {
        let some =
            format!("sum by (result) (rate(firstink_batches_total{{result=~\"{results}\"}}[5m]))");
        format!("{some} / scalar({})", rate("batches_total"))
    };
    let rejected = rate("records_rejected_total");
    let stored = |window: &str| {
        format!("sum by (vantage, hop) (increase(firstink_records_stored_total[{window}]))")
    };
    let alerts = [
        HealthAlert {
            name: "FirstinkRecordsLost",
            condition: format!(
                "max(firstink_ready) == 0 or {} > 0.05 or {} > 0",
                refused("store|overloaded"),
                rate("edge_records_total{result=\"dropped\"}")
            ),
            duration: "1m",
            severity: "page",
            summary: "firstink cannot store records, so its figures and its other alerts are blind",
            next_step: "Read the collector's log. Senders try again, but a page that is closed meanwhile loses its records",
        },
        HealthAlert {
            name: "FirstinkRecordsRejected",
            condition: format!(
                "{} > 0.05 or {rejected} / ({rejected} + ({} or vector(0))) > 0.01",
                refused("rate|too_large|too_slow|token|forbidden|unreadable"),
                rate("records_stored_total")
            ),
            duration: "15m",
            severity: "ticket",
            summary: "firstink turns away {{ $value | humanizePercentage }} of what is sent to it",
            next_step: "Open the dashboard's page Sources, which names the sender and the cause",
        },
        HealthAlert {
            name: "FirstinkSourceSilent",
            condition: format!(
                "{} >= {RECORDS_OF_A_BUSY_DAY} unless {} > 0",
                stored("1d"),
                stored("30m")
            ),
            duration: "5m",
            severity: "ticket",
            summary: "No record has come from {{ $labels.vantage }} {{ $labels.hop }} for 30 minutes",
            next_step: "Check that its tag, edge or exporter is still in place and can reach the collector",
        },
        HealthAlert {
            name: "FirstinkReplicaUnfit",
            condition: "max(firstink_store_unfit_replicas) > 0".into(),
            duration: "15m",
            severity: "ticket",
            summary: "firstink goes on without a ClickHouse replica, so new records have fewer copies",
            next_step: "Read the collector's log, which names the replica and the cause",
        },
    ];
    group("firstink health", alerts.map(HealthAlert::yaml).concat())
}

struct HealthAlert {
    name: &'static str,
    condition: String,
    duration: &'static str,
    severity: &'static str,
    summary: &'static str,
    next_step: &'static str,
}

impl HealthAlert {
    fn yaml(self) -> String {
        let labels = format!("severity: {}", self.severity);
        let head = rule("alert", self.name, &self.condition);
        let tail = labels_and_annotations(&labels, self.summary, self.next_step);
        format!("{head}        for: {}\n{tail}", self.duration)
    }
}

fn group(name: &str, rules: String) -> String {
    format!("  - name: {}\n    rules:\n{rules}", json!(name))
}

fn rule(kind: &str, name: &str, expression: &str) -> String {
    format!("      - {kind}: {name}\n        expr: >-\n          {expression}\n")
}

fn labels_and_annotations(labels: &str, summary: &str, next_step: &str) -> String {
    let summary = json!(summary);
    let next_step = json!(next_step);
    format!(
        "        labels: {{ {labels} }}\n        annotations:\n          summary: {summary}\n          description: {next_step}\n"
    )
}
