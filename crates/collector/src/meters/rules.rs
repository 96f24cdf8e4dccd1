//! Prometheus's rules for the SLOs, for the drift of predictions and for firstink's own health, on the series of `/metrics`.

use firstink_analysis::{
    Alert, CLOSE_TO_PREDICTION, MIN_N_FOR_ESTIMATE, MIN_RECORDS_FOR_ALERT, Slo, Slos, rounded,
};
use serde_json::json;

/// Each vantage point is judged by itself, over all collectors.
const SUM: &str = "sum by (surface, vantage, hop)";

/// A source that had this many records in a day is expected to have some in each half hour.
const RECORDS_OF_A_BUSY_DAY: usize = 1_000;

/// A file for Prometheus's `rule_files`. With the `collector`'s URL, the alerts' commands work from any machine.
pub fn prometheus_rules(slos: &Slos, collector: Option<&str>) -> String {
    let source = collector.map_or(String::new(), |url| format!(" --collector {url}"));
    let mut file =
        "# Written by `firstink rules`. Write it anew when an SLO changes.\ngroups:\n".to_owned();
    for (surface, slo) in slos {
        file += &for_slo(surface, slo, &source);
    }
    file + &for_drift(&source) + &for_health()
}

fn for_slo(surface: &str, slo: &Slo, source: &str) -> String {
    // A string of JSON is one of PromQL and one of YAML too.
    let only = format!("{{surface={}}}", json!(surface));
    let increase = |name: &str, window: &str| {
        format!("{SUM} (increase(firstink_slo_{name}_total{only}[{window}]))")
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
    windows.sort_by(|a, b| a.1.total_cmp(&b.1));
    windows.dedup();
    let ratio = |window: &str| format!("surface:firstink_slo_breaches:ratio_rate{window}");
    let ratios = windows
        .iter()
        .map(|(window, _)| rule("record", &ratio(window), &share(window)));
    let whole = share(&format!("{}s", (slo.window_ms / 1000.0).round()));
    let left = format!("1 - {whole} / {}", rounded(1.0 - slo.target));
    let alerts = slo.alerts().map(|Alert { severity, long: (long, _), short: (short, _), share, .. }| {
        let [over_long, over_short] = [long, short].map(|window| format!("{}{only} > {share}", ratio(window)));
        let test = format!("{over_long} and {over_short} and {} >= {MIN_RECORDS_FOR_ALERT}", increase("records", long));
        let summary = format!(
            "{{{{ $labels.surface }}}}: {{{{ $value | humanizePercentage }}}} of the requests in {long} failed or had {} over {}",
            slo.metric, slo.threshold_ms
        );
        let step = format!("Run firstink diagnose{source} --since {long} --where surface={{{{ $labels.surface }}}}");
        rule("alert", "FirstinkErrorBudgetBurn", &test)
            + &remarks(&format!("severity: {severity}, window: {long}"), &summary, &step)
    });
    let left = rule("record", "surface:firstink_slo_budget_left:ratio", &left);
    group(
        &format!("firstink SLO {surface}"),
        ratios.chain([left]).chain(alerts).collect(),
    )
}

/// The median of observed over predicted has left the close range when half lie beyond one of its ends.
fn for_drift(source: &str) -> String {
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
    let test = format!("({low} > 0.5 or {high} < 0.5) and {enough} >= {MIN_N_FOR_ESTIMATE}");
    let summary = "{{ $labels.model }}: most first tokens in 1h are over 20% from predicted_ms, on the same side";
    let step = format!("Run firstink estimate{source} --since 1h, and give the router its figures");
    let alert = rule("alert", "FirstinkPredictionDrift", &test) + "        for: 15m\n";
    group(
        "firstink predictions",
        alert + &remarks("severity: ticket", summary, &step),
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
            test: format!(
                "max(firstink_ready) == 0 or {} > 0.05 or {} > 0",
                refused("store|overloaded"),
                rate("edge_records_total{result=\"dropped\"}")
            ),
            lasting: "1m",
            severity: "page",
            summary: "firstink cannot store records, so its figures and its other alerts are blind",
            step: "Read the collector's log. Senders try again, but a page that is closed meanwhile loses its records",
        },
        HealthAlert {
            name: "FirstinkRecordsRejected",
            test: format!(
                "{} > 0.05 or {rejected} / ({rejected} + ({} or vector(0))) > 0.01",
                refused("rate|too_large|too_slow|token|forbidden|unreadable"),
                rate("records_stored_total")
            ),
            lasting: "15m",
            severity: "ticket",
            summary: "firstink turns away {{ $value | humanizePercentage }} of what is sent to it",
            step: "Open the dashboard's page Sources, which names the sender and the cause",
        },
        HealthAlert {
            name: "FirstinkSourceSilent",
            test: format!(
                "{} >= {RECORDS_OF_A_BUSY_DAY} unless {} > 0",
                stored("1d"),
                stored("30m")
            ),
            lasting: "5m",
            severity: "ticket",
            summary: "No record has come from {{ $labels.vantage }} {{ $labels.hop }} for 30 minutes",
            step: "Check that its tag, edge or exporter is still in place and can reach the collector",
        },
        HealthAlert {
            name: "FirstinkReplicaUnfit",
            test: "max(firstink_store_unfit_replicas) > 0".into(),
            lasting: "15m",
            severity: "ticket",
            summary: "firstink goes on without a ClickHouse replica, so new records have fewer copies",
            step: "Read the collector's log, which names the replica and the cause",
        },
    ];
    group("firstink health", alerts.map(HealthAlert::yaml).concat())
}

struct HealthAlert {
    name: &'static str,
    test: String,
    lasting: &'static str,
    severity: &'static str,
    summary: &'static str,
    step: &'static str,
}

impl HealthAlert {
    fn yaml(self) -> String {
        let labels = format!("severity: {}", self.severity);
        let head = rule("alert", self.name, &self.test);
        let remarks = remarks(&labels, self.summary, self.step);
        format!("{head}        for: {}\n{remarks}", self.lasting)
    }
}

fn group(name: &str, rules: String) -> String {
    format!("  - name: {}\n    rules:\n{rules}", json!(name))
}

fn rule(kind: &str, name: &str, expression: &str) -> String {
    format!("      - {kind}: {name}\n        expr: >-\n          {expression}\n")
}

fn remarks(labels: &str, summary: &str, step: &str) -> String {
    let (summary, step) = (json!(summary), json!(step));
    format!(
        "        labels: {{ {labels} }}\n        annotations:\n          summary: {summary}\n          description: {step}\n"
    )
}
