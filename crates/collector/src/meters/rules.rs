//! Prometheus's rules for the SLOs and for the drift of predictions, on the series of `/metrics`.

use firstink_analysis::{
    Alert, CLOSE_TO_PREDICTION, MIN_N_FOR_ESTIMATE, MIN_RECORDS_FOR_ALERT, Slo, Slos, rounded,
};
use serde_json::json;

/// Each vantage point is judged by itself, over all collectors.
const SUM: &str = "sum by (surface, vantage, hop)";

/// A file for Prometheus's `rule_files`.
pub fn prometheus_rules(slos: &Slos) -> String {
    let groups: String = slos
        .iter()
        .map(|(surface, slo)| for_slo(surface, slo))
        .collect();
    format!(
        "# Written by `firstink rules`. Write it anew when an SLO changes.\ngroups:\n{groups}{}",
        for_drift()
    )
}

fn for_slo(surface: &str, slo: &Slo) -> String {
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
        let step = format!("Run firstink diagnose --since {long} --where surface={{{{ $labels.surface }}}}");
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
fn for_drift() -> String {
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
    let step = "Run firstink estimate --since 1h, and give the router its figures";
    let alert = rule("alert", "FirstinkPredictionDrift", &test) + "        for: 15m\n";
    group(
        "firstink predictions",
        alert + &remarks("severity: ticket", summary, step),
    )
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
