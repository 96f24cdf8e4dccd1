//! Traffic from a model of the machinery: requests wait for a free slot, prefill follows the prompt's
//! length, the network's tail is Pareto's, the load swells and ebbs, some records are sampled or fail, and people give up.

use serde_json::{Value, json};

use super::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    Queueing,
    SlowNode,
    CacheMisses,
    KvTimeout,
    PeriodicStall,
    BufferingHop,
    SlowRelease,
    HangingNode,
    FailingNode,
    /// A release that is rolled out partway through, and is slow to paint.
    BadRollout,
}

const SLOTS: usize = 16;

pub fn traffic(fault: Fault, seed: u64) -> Vec<Value> {
    let mut dice = Dice(!(seed * 8 + fault as u64));
    let count = dice.between(1000.0, 3000.0) as usize;
    let nodes = dice.between(3.0, 13.0).floor();
    let severity = dice.between(0.0, 1.0);
    let sample_rate = if dice.chance(0.3) { 0.1 } else { 1.0 };
    let load = if fault == Fault::Queueing {
        0.78 + 0.12 * severity
    } else {
        0.25
    };
    let gap_ms = 4300.0 / SLOTS as f64 / load;
    let period_ms = count as f64 * gap_ms / dice.between(10.0, 30.0);
    // Give-ups, failing nodes and rollouts draw from a second generator, so that they do not change
    // the traffic of the other faults.
    let mut fate = Dice(seed + 1000 * fault as u64);
    let rollout_at = count as f64 * fate.between(0.2, 0.9);
    let mut time = 0.0_f64;
    let mut free_at = [0.0_f64; SLOTS];
    let request = |number: usize| {
        time +=
            dice.exponential(gap_ms / (1.0 + 0.2 * (time / (count as f64 * gap_ms) * 9.0).sin()));
        let [node, release, region] =
            [nodes, 8.0, 5.0].map(|count| dice.between(0.0, count) as usize);
        let tenant = dice.exponential(12.0) as u32;
        let is_big = dice.chance(0.5);
        let input = dice.around(1800.0, 0.6).round();
        let is_miss = dice.chance(if fault == Fault::CacheMisses {
            0.1 + 0.3 * severity
        } else {
            0.0
        });
        let cached = if is_miss {
            0.0
        } else {
            (input * dice.between(0.85, 0.98)).round()
        };
        let slowness = if fault == Fault::SlowNode && node == 0 {
            3.5 + 4.0 * severity
        } else {
            1.0
        };
        let prefill = dice.around(
            (if is_big { 130.0 } else { 80.0 } + (input - cached) * 0.45) * slowness,
            0.2,
        );
        let is_lost = fault == Fault::KvTimeout && dice.chance(0.02 + 0.03 * severity);
        let kv = dice.exponential(8.0)
            + if is_lost {
                30_000.0 * (1.0 + dice.exponential(0.9).floor())
            } else {
                0.0
            };
        let slot = (0..SLOTS)
            .min_by(|&a, &b| free_at[a].total_cmp(&free_at[b]))
            .unwrap();
        let stall_ms = if fault == Fault::PeriodicStall {
            2000.0 + period_ms * 0.06 * (0.5 + severity)
        } else {
            0.0
        };
        let start = free_at[slot]
            .max(time)
            .max(time - time % period_ms + stall_ms);
        let decode = dice.around(3500.0, 0.55);
        free_at[slot] = start + prefill + decode;
        let hop = dice.exponential(3.0)
            + if fault == Fault::BufferingHop && region == 0 {
                decode / 3.0
            } else {
                0.0
            };
        let network = 45.0 / dice.between(1e-9, 1.0).powf(1.0 / 2.0);
        let is_new = fault == Fault::BadRollout && number as f64 >= rollout_at && release < 4;
        let jank = if is_new || (fault == Fault::SlowRelease && release == 0) {
            dice.around(600.0 + 600.0 * severity, 0.4)
        } else {
            0.0
        };
        let server = start - time + prefill + kv;
        let first = server + hop + network;
        let id = number.to_string();
        let is_struck = node == 0 && fate.chance(0.4 + 0.6 * severity);
        let mut browser = if dice.chance(0.01) || (fault == Fault::FailingNode && is_struck) {
            json!({"request_id": id, "outcome": "error", "total_ms": 30, "time": 1.7e12 + time, "sample_rate": sample_rate})
        } else {
            json!({"request_id": id, "time": 1.7e12 + time, "sample_rate": sample_rate, "release": if is_new { "new".into() } else { release.to_string() },
                "tenant": tenant.to_string(), "region": (["eu", "us", "br", "in", "jp"][region]), "first_token_ms": first,
                // Most of a release's users have one browser, and most of a node's requests one channel.
                "browser": if (release == 0) == dice.chance(0.85) { "firefox" } else { "chrome" },
                "channel": if (node == 0) == dice.chance(0.85) { "spot" } else { "main" },
                "first_content_ms": first, "first_paint_ms": first + dice.between(4.0, 40.0) + jank})
        };
        let hangs = fault == Fault::HangingNode && is_struck;
        // A few change their minds at once. The others wait for much longer than a time-out takes.
        let patience_ms = if fate.chance(0.03) {
            fate.between(0.0, 600.0)
        } else {
            fate.around(150_000.0, 0.5)
        };
        if browser["first_paint_ms"]
            .as_f64()
            .is_some_and(|ms| hangs || ms > patience_ms)
        {
            give_up(&mut browser, patience_ms);
        }
        let mut records = vec![
            browser,
            json!({"request_id": id, "vantage": "edge", "hop": "front", "first_token_ms": server + hop}),
            json!({"request_id": id, "vantage": "server", "node": node.to_string(), "model": if is_big { "big" } else { "small" },
                "server_first_token_ms": server, "queue_ms": start - time, "prefill_ms": prefill, "kv_ready_ms": kv,
                "input_tokens": input, "cached_tokens": cached}),
        ];
        if hangs {
            hang(&mut records, &id);
        }
        records
    };
    (0..count).flat_map(request).collect()
}

/// Turns a browser's record into that of someone who left before any text.
pub fn give_up(record: &mut Value, after_ms: f64) {
    for mark in ["first_token_ms", "first_content_ms", "first_paint_ms"] {
        record[mark] = Value::Null;
    }
    record["outcome"] = "aborted".into();
    record["total_ms"] = after_ms.into();
}

/// Turns a request's records at the edge and at the server into those of node 0, which never answered.
pub fn hang(records: &mut [Value], id: &str) {
    records[1] = json!({"request_id": id, "vantage": "edge", "hop": "front", "outcome": "aborted"});
    records[2] = json!({"request_id": id, "vantage": "server", "node": "0", "outcome": "aborted"});
}
