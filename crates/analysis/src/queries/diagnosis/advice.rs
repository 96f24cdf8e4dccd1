//! What to look at or try next.

use super::cases::Trouble;
use super::findings::Diagnosis;
use super::problem::Problem;
use super::shapes::Shape;

/// `problems` are those that the diagnosis names, the worst first.
pub fn next_steps(diagnosis: &Diagnosis, problems: &[Problem]) -> Vec<String> {
    let mut steps = Vec::new();
    let mut add = |step: String| {
        if !steps.contains(&step) {
            steps.push(step);
        }
    };
    for problem in problems {
        if let Some(new) = problem.onset.as_ref().and_then(|it| it.new.as_ref()) {
            add(for_label(&new.dimension, &new.value));
        }
        if let Some(label) = problem.labels.first() {
            add(for_label(&label.dimension, &label.value));
        }
        match problem.trouble {
            Trouble::Slow => {
                let of_segment = diagnosis.dominant.as_deref().map(for_segment);
                let of_shapes = diagnosis.shapes.iter().filter_map(for_shape);
                for step in of_segment.into_iter().chain(of_shapes) {
                    add(step.into());
                }
            }
            Trouble::Failed => add("Run firstink report --by status,error_type, and read the server's log for the most common one.".into()),
            Trouble::LeftEarly => add("Run firstink patience to see when people leave, and look at what the page shows until then.".into()),
        }
    }
    steps
}

/// What can be done depends on what the label stands for. A browser or a tenant cannot be taken out of service.
fn for_label(dimension: &str, value: &str) -> String {
    match dimension {
        "node" => format!("Take node {value} out of service, and compare."),
        "release" => format!("Roll release {value} back, or look at what it changed."),
        "variant" | "experiment" => format!("Pause {dimension} {value}, and compare."),
        "model" | "channel" => format!(
            "Send some requests of {dimension} {value} to another {dimension}, and compare."
        ),
        "cache" => {
            "Look for what changes early in the prompt, such as a timestamp or the order of tools."
                .into()
        }
        "input_bucket" => format!(
            "Look at the prompts of {value} tokens: shorten them, or keep their prefix stable."
        ),
        "browser" | "device" | "connection" => {
            format!("Try the page yourself with {dimension} {value}.")
        }
        _ => format!(
            "Find what sets {dimension} {value} apart: run this diagnosis again for it alone."
        ),
    }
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
