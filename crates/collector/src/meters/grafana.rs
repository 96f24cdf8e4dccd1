//! A dashboard for Grafana, on the series of `/metrics`. It needs none of the recording rules.

use firstink_analysis::{Slo, Slos, rounded};
use serde_json::{Value, json};

/// Grafana's grid has 24 columns.
const PANELS_IN_A_ROW: usize = 3;
const PANEL_WIDTH: usize = 8;
const PANEL_HEIGHT: usize = 8;

struct Panel {
    title: String,
    /// The name of one of Grafana's units.
    unit: &'static str,
    /// Each query with its legend.
    queries: Vec<(String, &'static str)>,
}

fn panel<const N: usize>(
    title: impl Into<String>,
    unit: &'static str,
    queries: [(String, &'static str); N],
) -> Panel {
    Panel {
        title: title.into(),
        unit,
        queries: queries.into(),
    }
}

/// The JSON that Grafana imports.
pub fn grafana_dashboard(slos: &Slos) -> Value {
    let mut sections = Vec::new();
    for (surface, slo) in slos {
        sections.push((format!("SLO: {surface}"), for_slo(surface, slo)));
    }
    sections.push(("Answers".into(), for_answers()));
    sections.push(("The collector".into(), for_collector()));
    sections.push(("Edges".into(), for_edges()));
    let source = json!({"name": "source", "label": "Prometheus", "type": "datasource", "query": "prometheus"});
    json!({
        "uid": "firstink",
        "title": "firstink",
        "tags": ["firstink"],
        "schemaVersion": 39,
        "time": {"from": "now-6h", "to": "now"},
        "refresh": "1m",
        "templating": {"list": [source]},
        "panels": arranged(sections),
    })
}

/// Each section starts with a row that has its title.
fn arranged(sections: Vec<(String, Vec<Panel>)>) -> Vec<Value> {
    let mut all = Vec::new();
    let mut top = 0;
    for (title, panels) in sections {
        let position = json!({"x": 0, "y": top, "w": PANELS_IN_A_ROW * PANEL_WIDTH, "h": 1});
        let id = all.len() + 1;
        all.push(json!({"id": id, "type": "row", "title": title, "collapsed": false, "panels": [], "gridPos": position}));
        top += 1;
        for row in panels.chunks(PANELS_IN_A_ROW) {
            for (column, panel) in row.iter().enumerate() {
                let position = json!({"x": column * PANEL_WIDTH, "y": top, "w": PANEL_WIDTH, "h": PANEL_HEIGHT});
                all.push(panel.json(all.len() + 1, position));
            }
            top += PANEL_HEIGHT;
        }
    }
    all
}

impl Panel {
    fn json(&self, id: usize, position: Value) -> Value {
        let mut targets = Vec::new();
        for (name, (query, legend)) in ('A'..).zip(&self.queries) {
            targets.push(json!({"refId": name, "expr": query, "legendFormat": legend}));
        }
        json!({
            "id": id,
            "type": "timeseries",
            "title": self.title,
            "gridPos": position,
            "datasource": {"type": "prometheus", "uid": "${source}"},
            "targets": targets,
            "fieldConfig": {"defaults": {"unit": self.unit}, "overrides": []},
        })
    }
}

fn rate(series: &str, by: &str) -> String {
    format!("sum by ({by}) (rate(firstink_{series}[$__rate_interval]))")
}

fn percentile(share: f64, histogram: &str, by: &str) -> String {
    let buckets = rate(&format!("{histogram}_bucket"), by);
    format!("histogram_quantile({share}, {buckets})")
}

fn for_slo(surface: &str, slo: &Slo) -> Vec<Panel> {
    const SOURCE: &str = "{{vantage}} {{hop}}";
    // A JSON string is also a valid PromQL string.
    let selector = format!("{{surface={}}}", json!(surface));
    let increase = |name: &str, window: &str| {
        format!("sum by (vantage, hop) (increase(firstink_slo_{name}_total{selector}[{window}]))")
    };
    let share = |window: &str| {
        format!(
            "{} / {}",
            increase("breaches", window),
            increase("requests", window)
        )
    };
    let budget = rounded(1.0 - slo.target);
    let window = format!("{}s", (slo.window_ms / 1000.0).round());
    let left = format!("1 - {} / {budget}", share(&window));
    let burn_rate = |window: &str| format!("{} / {budget}", share(window));
    let breached = format!("Failed, or {} over {}", slo.metric, slo.threshold_ms);
    vec![
        panel(
            breached,
            "percentunit",
            [(share("$__rate_interval"), SOURCE)],
        ),
        panel(
            "Burn rate",
            "none",
            [
                (burn_rate("1h"), "1 h {{vantage}} {{hop}}"),
                (burn_rate("6h"), "6 h {{vantage}} {{hop}}"),
            ],
        ),
        panel("Error budget left", "percentunit", [(left, SOURCE)]),
    ]
}

fn for_answers() -> Vec<Panel> {
    let times = |title: &str, histogram: &str| {
        let query = |share| percentile(share, histogram, "le, vantage, hop");
        let queries = [
            (query(0.5), "p50 {{vantage}} {{hop}}"),
            (query(0.95), "p95 {{vantage}} {{hop}}"),
        ];
        panel(title, "s", queries)
    };
    let unfinished = format!(
        "{} / ignoring (outcome) group_left {}",
        rate(
            "requests_total{outcome!=\"completed\"}",
            "vantage, hop, outcome"
        ),
        rate("requests_total", "vantage, hop")
    );
    let requests = rate("requests_total", "vantage, hop");
    vec![
        times(
            "From the click to the first paint, of answers that came",
            "wait_seconds",
        ),
        times("First token", "first_token_seconds"),
        times("Longest pause", "longest_gap_seconds"),
        panel("Requests", "reqps", [(requests, "{{vantage}} {{hop}}")]),
        panel(
            "Failed or given up",
            "percentunit",
            [(unfinished, "{{outcome}} {{vantage}} {{hop}}")],
        ),
    ]
}

fn for_collector() -> Vec<Panel> {
    let gauge = |query: &str, legend| [(query.to_owned(), legend)];
    let turned_away = [
        (
            rate("records_rejected_total", "reason"),
            "rejected: {{reason}}",
        ),
        (
            rate("records_refused_total", "reason"),
            "refused: {{reason}}",
        ),
    ];
    let query_times = [
        (percentile(0.5, "query_seconds", "le"), "p50"),
        (percentile(0.95, "query_seconds", "le"), "p95"),
    ];
    let stored = rate("records_stored_total", "vantage, hop");
    vec![
        panel("Ready", "bool", gauge("firstink_ready", "{{instance}}")),
        panel("Records stored", "ops", [(stored, "{{vantage}} {{hop}}")]),
        panel("Records turned away", "ops", turned_away),
        panel(
            "Batches",
            "reqps",
            [(rate("batches_total", "result"), "{{result}}")],
        ),
        panel(
            "Backlog",
            "bytes",
            gauge("firstink_backlog_bytes", "{{instance}} {{sender}}"),
        ),
        panel("Query time", "s", query_times),
        panel(
            "The join's lag",
            "s",
            gauge("firstink_join_lag_seconds", "{{instance}}"),
        ),
        panel(
            "Waiting to be joined",
            "short",
            gauge("max(firstink_join_backlog_records)", "records"),
        ),
        panel(
            "Joined, of the last hour",
            "percentunit",
            gauge(
                "max by (vantage, hop) (firstink_joined_ratio)",
                "{{vantage}} {{hop}}",
            ),
        ),
        panel(
            "The store's size",
            "bytes",
            gauge("max(firstink_store_bytes)", "store"),
        ),
        panel(
            "Replicas out of use",
            "short",
            gauge("max(firstink_store_unfit_replicas)", "replicas"),
        ),
    ]
}

fn for_edges() -> Vec<Panel> {
    let by_result = |series| [(rate(series, "result"), "{{result}}")];
    let waiting = [("firstink_edge_records_waiting".into(), "{{instance}}")];
    vec![
        panel(
            "Requests to upstreams",
            "reqps",
            by_result("edge_requests_total"),
        ),
        panel(
            "Records for the collector",
            "ops",
            by_result("edge_records_total"),
        ),
        panel("Records that wait in an edge", "short", waiting),
    ]
}
