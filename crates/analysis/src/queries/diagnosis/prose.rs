//! A diagnosis in sentences: scope, evidence, conclusion and next steps.

use firstink_core::Field;

use super::concentration::Concentration;
use super::excess::Excess;
use super::findings::{Diagnosis, Verdict};
use super::ranked::Ranked;
use super::shapes::Shape;
use super::surfaces::Judged;
use crate::model::cells::Cells;
use crate::model::column::Column;
use crate::model::time::written;
use crate::queries::scope::Scope;
use crate::queries::summary::Summary;
use crate::stats::figures::Figures;

fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.1), share * 100.0)
}

pub fn evidence(
    shapes: &[(Shape, String)],
    excess: Option<&Excess>,
    labels: &[Concentration],
    fast: &[Ranked],
    slow: &[Ranked],
) -> Vec<String> {
    let segment = excess.map(|Excess { segment, slow_ms, usual_ms, share }| match usual_ms {
        Some(usual_ms) => format!(
            "{segment} takes {} in slow requests and {} in the others: {} of the excess.",
            written(*slow_ms),
            written(*usual_ms),
            percent(*share)
        ),
        None => format!(
            "{segment} takes {} in slow requests: {} of their time. There are no healthy ones to compare with.",
            written(*slow_ms),
            percent(*share)
        ),
    });
    let labels = labels.iter().map(|it| {
        format!(
            "With {} {}, {} are slow; elsewhere {}.",
            it.dimension,
            it.value,
            percent(it.slow_within),
            percent(it.slow_elsewhere)
        )
    });
    let signs = [
        (Field::Buffered, "arrived buffered"),
        (Field::Retries, "were retried"),
        (Field::Timeouts, "met a time-out"),
    ];
    let signs = signs.into_iter().filter_map(|(field, what)| {
        let column = Column::Field(field);
        let has =
            |(_, row): &&Ranked| row.str(&column).is_some() || row.number(&column) > Some(0.0);
        let [usually, when_slow] = [fast, slow]
            .map(|ranked| ranked.iter().filter(has).count() as f64 / ranked.len().max(1) as f64);
        (when_slow >= 0.25 && when_slow >= 2.0 * usually)
            .then(|| format!("{} of the slow requests {what}.", percent(when_slow)))
    });
    shapes
        .iter()
        .map(|(_, evidence)| evidence.clone())
        .chain(segment)
        .chain(labels)
        .chain(signs)
        .collect()
}

/// Writes the scope, the conclusion and the next steps. `share` is that of the slow requests.
pub fn finish(diagnosis: &mut Diagnosis, scope: &Scope, judged: &Judged, share: f64) {
    let Figures {
        n,
        errors,
        gave_up,
        missing,
        p50,
        p95,
        p99,
        ..
    } = Summary::of_rows(scope.metric, &judged.rows).figures();
    let is_time = scope.metric.is_time();
    let which = match (judged.surface, judged.among) {
        (None, 1) => String::new(),
        (Some(surface), 1) => format!(", on {surface}"),
        (surface, among) => {
            format!(
                ", on {}, the worst of {among} by their SLOs",
                surface.unwrap_or("the surfaces without an SLO")
            )
        }
    };
    diagnosis.scope = format!(
        "{} at {}{which}: n {n}, errors {errors}, gave up {gave_up}, missing {missing}.",
        scope.metric, scope.point
    );
    if let (Some(p50), Some(p95), Some(p99), true) = (p50, p95, p99, is_time) {
        let [p50, p95, p99, budget] = [p50, p95, p99, diagnosis.budget_ms].map(written);
        diagnosis.scope += &format!(
            " p50 {p50}, p95 {p95}, p99 {p99}. {} are over {budget}.",
            percent(share)
        );
    }
    if let Some(share) = diagnosis.sampled {
        let percent = share * 100.0;
        diagnosis.scope += &format!(" These are of a sample of {percent:.2}% of the requests.");
    }
    let places: Vec<_> = diagnosis
        .concentrated_in
        .iter()
        .map(|it| format!("{} {}", it.dimension, it.value))
        .collect();
    let place = if places.is_empty() {
        "No label stands out.".into()
    } else {
        format!("They gather at {}.", places.join(", then "))
    };
    diagnosis.conclusion = match (diagnosis.verdict, diagnosis.dominant.as_deref()) {
        _ if !is_time => "Only a duration can be diagnosed.".into(),
        (Verdict::TooFew, _) => {
            "There are too few requests, or too few slow ones, to blame anything.".into()
        }
        (Verdict::Healthy, _) => "Healthy: under 1% of the requests are slow.".into(),
        (_, Some("unexplained")) => {
            format!("Slow requests lose their time where nothing measures it. {place}")
        }
        (_, Some(segment)) => format!("Slow requests lose their time in {segment}. {place}"),
        (_, None) => format!("Too many requests are slow. {place}"),
    };
    if (errors + gave_up) * 20 > n + errors + gave_up {
        diagnosis.conclusion +=
            " But over 5% failed or were given up, and those are not judged here.";
    }
    let label = diagnosis.concentrated_in.first().map(|it| match &it.dimension[..] {
        "cache" => "Look for what changes early in the prompt, such as a timestamp or the order of tools.".to_owned(),
        name => format!("Take {name} {} out of service or change it alone, and compare.", it.value),
    });
    let advice = diagnosis
        .dominant
        .as_deref()
        .map(for_segment)
        .into_iter()
        .chain(diagnosis.shapes.iter().filter_map(for_shape));
    diagnosis.next_steps = label.into_iter().chain(advice.map(str::to_owned)).collect();
}

fn for_segment(segment: &str) -> &'static str {
    match segment.split(':').next().unwrap_or_default() {
        "lead" => "Profile what the page does between the click and the request.",
        "network" => {
            "Compare by connection and region, and look at any proxy before the outermost edge."
        }
        "transit" => {
            "Turn off gzip and proxy buffering on the event stream. An edge on each side of a proxy shows what it costs."
        }
        "hop" => {
            "Look at what lies just behind that edge, first for gzip or proxy buffering on the event stream."
        }
        "span" => "Shorten that work, or run it beside the model call.",
        "backend" => {
            "No span covers that time in your back end. Add spans around what it does before the model call."
        }
        "tool" => {
            "Make that tool faster or give it a time limit, and show the person that it is running."
        }
        "retry" => {
            "Report the model calls by error_type. For a rate limit, raise the quota or spread the load; else shorten the pause or fall back to another model."
        }
        "provider" => {
            "Compare by model, input_bucket and cache. Shorten the prompt or keep its prefix stable, and hold another model or region against it with firstink probe."
        }
        "queue" => {
            "Look at vllm:num_requests_waiting or llamacpp:requests_deferred. Add capacity, limit admission, or keep long prompts apart."
        }
        "tokenize" => {
            "Look at the server's CPU (node_cpu_seconds_total) and at the size of the prompt's template."
        }
        "prefill" => {
            "Compare by input_bucket and cache, and look at DCGM_FI_DEV_GPU_UTIL and DCGM_FI_DEV_SM_CLOCK."
        }
        "kv_ready" => {
            "Look at the KV transfer and its metadata service, and at node_netstat_Tcp_RetransSegs."
        }
        "first_decode" => "Look at the decode batch: vllm:num_requests_running.",
        "flush" => "Have the server flush as soon as it has the first token.",
        "server" => "Have the server report its queue and prefill, in a span or in Server-Timing.",
        "reasoning" => {
            "Lower the reasoning budget, or show the reasoning. The lab compares ways to do that."
        }
        "render" => "Compare by release and browser, and look at freeze_max_ms and blocked_ms.",
        _ => {
            "Send the back end's traces to the collector and give the script tag data-traceparent, or add an edge before the model server, so that this time can be split."
        }
    }
}

fn for_shape(shape: &Shape) -> Option<&'static str> {
    match shape {
        Shape::Periodic => Some(
            "Look for a job with that period: garbage collection, cache eviction, a snapshot, an autoscaler.",
        ),
        Shape::TimeoutMultiples => Some(
            "Find the time-out of that length. Shorten it in a test: if the slow requests follow, it is the cause.",
        ),
        _ => None,
    }
}
