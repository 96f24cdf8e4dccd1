//! Seeded traffic with one planted fault, from two generators that share no model. Each seed also draws the traffic's size, pace and noise.

mod common;

use common::dice::Dice;
use common::fleet::{self, Fault};
use common::people::with;
use firstink_analysis::{Diagnosis, Query, Shape, Verdict, diagnose};
use serde_json::{Value, json};

/// The number of runs for each fault. `.ci/full diagnosis` sets a hundred.
fn runs() -> usize {
    std::env::var("DIAGNOSIS_RUNS").map_or(20, |runs| runs.parse().unwrap())
}

fn traffic(fault: Fault, seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed * 8 + fault as u64);
    let count = dice.between(500.0, 1500.0) as usize;
    let gap_ms = dice.between(200.0, 3000.0);
    let noise = dice.between(0.15, 0.4);
    let period_ms = count as f64 * gap_ms / dice.between(8.0, 40.0);
    let delay_ms = dice.between(1000.0, 4000.0);
    let mut time = 1.7e12;
    let mut backlog_ms = 0.0_f64;
    let request = |number: usize| {
        time += dice.exponential(gap_ms);
        let [node, release, tenant] = [5.0, 3.0, 40.0].map(|count| dice.between(0.0, count) as u32);
        let is_miss = dice.chance(0.2);
        // These labels correlate with a cause, but are not causes themselves.
        let [region, browser, route] = [node == 0, release == 0, is_miss].map(|cause| {
            if dice.chance(0.8) {
                cause
            } else {
                dice.chance(0.5)
            }
            .to_string()
        });
        let [mut queue, mut prefill, mut kv, mut hop, network, mut render] =
            [20.0, 220.0, 10.0, 5.0, 40.0, 25.0].map(|ms| dice.around(ms, noise));
        let delay = dice.around(delay_ms, noise);
        backlog_ms = if dice.chance(0.015) {
            2.0 * delay
        } else {
            backlog_ms * 0.85
        };
        let is_new = fault == Fault::BadRollout && number * 10 >= count * (2 + seed as usize % 8);
        match fault {
            Fault::Queueing => queue += backlog_ms,
            Fault::SlowNode if node == 0 => prefill += delay,
            Fault::CacheMisses if is_miss => prefill += delay,
            Fault::KvTimeout if dice.chance(0.04) => {
                kv += 30_000.0 * dice.between(1.0, 3.5).floor()
            }
            Fault::PeriodicStall if time % period_ms < 0.12 * period_ms => queue += delay,
            Fault::BufferingHop => hop += delay,
            Fault::SlowRelease if release == 0 => render += delay,
            Fault::BadRollout if is_new => render += delay,
            _ => {}
        }
        let server = queue + prefill + kv;
        let id = number.to_string();
        let first = server + hop + network;
        let release = if is_new {
            "new".into()
        } else {
            release.to_string()
        };
        let mut records = [
            json!({"request_id": id, "time": time, "release": release, "tenant": tenant.to_string(), "region": region,
                "browser": browser, "route": route, "first_token_ms": first, "first_content_ms": first, "first_paint_ms": first + render}),
            json!({"request_id": id, "vantage": "edge", "hop": "front", "first_token_ms": server + hop}),
            json!({"request_id": id, "vantage": "server", "node": node.to_string(), "server_first_token_ms": server, "queue_ms": queue,
                "prefill_ms": prefill, "kv_ready_ms": kv, "input_tokens": 1000, "cached_tokens": if is_miss { 0 } else { 900 }}),
        ];
        if node == 0 && fault == Fault::HangingNode {
            fleet::give_up(&mut records[0], 4.0 * delay);
            fleet::hang(&mut records, &id);
        } else if node == 0 && fault == Fault::FailingNode {
            records[0]["outcome"] = "error".into();
        }
        records
    };
    (0..count).flat_map(request).collect()
}

/// The segment, the label and the shape that name a fault. Nothing measures a node that never answers.
fn signs(fault: Fault) -> (Option<&'static str>, Option<&'static str>, Option<Shape>) {
    match fault {
        Fault::None => (None, None, None),
        Fault::Queueing => (Some("queue"), None, None),
        Fault::SlowNode => (Some("prefill"), Some("node 0"), None),
        Fault::CacheMisses => (Some("prefill"), Some("cache miss"), None),
        Fault::KvTimeout => (Some("kv_ready"), None, Some(Shape::TimeoutMultiples)),
        Fault::PeriodicStall => (Some("queue"), None, Some(Shape::Periodic)),
        Fault::BufferingHop => (Some("hop:front"), None, Some(Shape::Shifted)),
        Fault::SlowRelease => (Some("render"), Some("release 0"), None),
        Fault::HangingNode => (Some("unexplained"), Some("node 0"), None),
        Fault::FailingNode => (None, Some("node 0"), None),
        Fault::BadRollout => (Some("render"), Some("release new"), None),
    }
}

/// It has the fault's verdict. Only a rollout has something new, and a fault that is always there has no onset.
fn has_verdict_and_onset(fault: Fault, found: &Diagnosis) -> bool {
    let new = found.onset.as_ref().and_then(|onset| onset.new.as_ref());
    match fault {
        Fault::None => !found.verdict.is_bad() && found.onset.is_none(),
        Fault::FailingNode => found.verdict == Verdict::Failing && found.onset.is_none(),
        Fault::BadRollout => {
            found.verdict == Verdict::Slow && new.is_some_and(|it| it.value == "new")
        }
        Fault::Queueing => found.verdict == Verdict::Slow && new.is_none(),
        _ => found.verdict == Verdict::Slow && found.onset.is_none(),
    }
}

fn labels(found: &Diagnosis) -> Vec<String> {
    found
        .concentrated_in
        .iter()
        .map(|it| format!("{} {}", it.dimension, it.value))
        .collect()
}

/// It has the shape, and neither of those that name another cause.
fn has_only(shape: Option<Shape>, found: &Diagnosis) -> bool {
    let is_false = |other: &Shape| found.shapes.contains(other) && shape != Some(*other);
    shape.is_none_or(|shape| found.shapes.contains(&shape))
        && ![Shape::Periodic, Shape::TimeoutMultiples]
            .iter()
            .any(is_false)
}

fn is_named(fault: Fault, found: &Diagnosis) -> bool {
    if fault == Fault::None {
        return found.verdict == Verdict::Healthy
            && found.dominant.is_none()
            && found.shapes.is_empty();
    }
    let (segment, label, shape) = signs(fault);
    found.dominant.as_deref() == segment
        && labels(found) == label.as_slice()
        && has_only(shape, found)
}

#[test]
fn each_fault_is_named_with_nothing_beside_it_and_healthy_traffic_is_left_alone() {
    assert_named(traffic, is_named);
}

/// Here a fault has further true causes: a long prompt suffers more from a slow node.
#[test]
fn so_it_is_in_a_simulated_fleet_with_real_queues_heavy_tails_and_smaller_faults() {
    assert_named(fleet::traffic, |fault, found| {
        let (segment, label, shape) = match fault {
            Fault::None => {
                return found.dominant.is_none()
                    && found.shapes.is_empty()
                    && found.concentrated_in.is_empty();
            }
            Fault::BufferingHop => (Some("hop:front"), Some("region eu"), None),
            _ => signs(fault),
        };
        let labels = labels(found);
        let is_true = |other: &String| {
            Some(&other[..]) == label || other.starts_with("input_bucket") || other == "cache miss"
        };
        found.dominant.as_deref() == segment
            && label.is_none_or(|label| labels.iter().any(|it| it == label))
            && labels.iter().all(is_true)
            && has_only(shape, found)
    });
}

fn assert_named(traffic: fn(Fault, u64) -> Vec<Value>, is_named: fn(Fault, &Diagnosis) -> bool) {
    use Fault::{
        BufferingHop, CacheMisses, KvTimeout, PeriodicStall, Queueing, SlowNode, SlowRelease,
    };
    let runs = runs();
    let mut too_often_missed = Vec::new();
    for fault in [
        Fault::None,
        Queueing,
        SlowNode,
        CacheMisses,
        KvTimeout,
        PeriodicStall,
        BufferingHop,
        SlowRelease,
        Fault::HangingNode,
        Fault::FailingNode,
        Fault::BadRollout,
    ] {
        let found = (0..runs as u64)
            .map(|seed| diagnose(&Query::default(), &common::table(traffic(fault, seed))).unwrap());
        let misses: Vec<_> = found
            .filter(|found| !is_named(fault, found) || !has_verdict_and_onset(fault, found))
            .map(|found| (found.scope, found.evidence))
            .collect();
        println!("{fault:?}: right in {} of {runs} runs", runs - misses.len());
        let allowed_percent = if fault == Fault::None { 2 } else { 5 };
        if misses.len() * 100 > runs * allowed_percent {
            too_often_missed.push((fault, misses));
        }
    }
    assert!(too_often_missed.is_empty(), "{too_often_missed:#?}");
}

#[test]
fn two_crowds_are_told_from_a_tail() {
    let shapes = |value: fn(&mut Dice) -> f64| {
        let mut dice = Dice(1);
        diagnose(
            &Query::default(),
            &common::table((0..2000).map(|_| json!({"wait_ms": value(&mut dice)}))),
        )
        .unwrap()
        .shapes
    };
    assert_eq!(shapes(|dice| dice.around(400.0, 0.8)), [Shape::LongTail]);
    assert_eq!(shapes(|dice| dice.around(2500.0, 0.3)), [Shape::Shifted]);
    assert!(
        shapes(|dice| if dice.chance(0.3) {
            dice.around(1800.0, 0.25)
        } else {
            dice.around(400.0, 0.25)
        })
        .contains(&Shape::Multimodal)
    );
}

#[test]
fn a_monitor_that_asks_a_slow_model_in_its_turn_makes_no_period() {
    let mut dice = Dice(1);
    let records = (0..600).map(|n| {
        let extra_ms = if n % 2 == 1 && dice.chance(0.2) { 1500.0 } else { 0.0 };
        json!({"time": n * 60_000, "model": (["fast", "deep"][n % 2]), "wait_ms": dice.around(200.0, 0.2) + extra_ms})
    });
    let found = diagnose(&Query::default(), &common::table(records)).unwrap();
    assert!(
        labels(&found) == ["model deep"] && !found.shapes.contains(&Shape::Periodic),
        "{:?}",
        found.evidence
    );
}

#[test]
fn scant_data_blames_nothing() {
    let found = diagnose(
        &Query::default(),
        &common::table(traffic(Fault::BufferingHop, 0).into_iter().take(19 * 3)),
    )
    .unwrap();
    assert_eq!(
        (found.verdict, found.dominant, found.slowest.len()),
        (Verdict::TooFew, None, 19)
    );
}

#[test]
fn each_surface_is_held_to_its_own_slo_and_the_worst_is_diagnosed() {
    let slos = json!({"chat": {"threshold_ms": 500}, "research": {"threshold_ms": 30_000}});
    let records = (0..50).flat_map(|_| [("chat", 700), ("research", 9000)]);
    let requests =
        common::table(records.map(|(surface, ms)| json!({"surface": surface, "wait_ms": ms})));
    let judged = |pairs: &[(&str, &str)]| {
        let found = diagnose(
            &common::query(pairs).with_slos(&serde_json::from_value(slos.clone()).unwrap()),
            &requests,
        )
        .unwrap();
        (
            found.surface.unwrap_or_default(),
            found.budget_ms.unwrap(),
            found.n,
            found.slow,
        )
    };
    let slowest = diagnose(
        &common::query(&[]).with_slos(&serde_json::from_value(slos.clone()).unwrap()),
        &requests,
    )
    .unwrap()
    .slowest;
    let of_chat = slowest
        .iter()
        .filter(|slow| slow.surface.as_deref() == Some("chat"));
    assert_eq!((of_chat.count(), slowest.len()), (10, 20));
    assert_eq!(judged(&[]), ("chat".into(), 500.0, 50, 50));
    assert_eq!(
        judged(&[("where", "surface=research")]),
        ("research".into(), 30_000.0, 50, 0)
    );
    assert_eq!(
        judged(&[("budget-ms", "1000")]),
        (String::new(), 1000.0, 100, 50)
    );
}

/// 2,000 requests, one a second. `trouble` may replace the record of each.
fn with_trouble(trouble: impl Fn(usize) -> Option<Value>) -> Diagnosis {
    let mut dice = Dice(5);
    let records = (0..2000).map(|second| {
        let usual = json!({"wait_ms": dice.around(400.0, 0.2)});
        let labels = json!({"time": 1.7e12 + second as f64 * 1000.0, "node": (second % 4).to_string(), "device": (["phone", "desktop", "tablet"][second % 3])});
        with(labels, trouble(second).unwrap_or(usual))
    });
    diagnose(&Query::default(), &common::table(records)).unwrap()
}

#[test]
fn a_short_outage_is_named_with_its_start_its_end_and_its_error() {
    let is_out = |second| (600..700).contains(&second) && second % 4 == 0;
    let found =
        with_trouble(|second| is_out(second).then(|| json!({"outcome": "error", "status": 503})));
    let onset = found.onset.as_ref().unwrap();
    assert_eq!(
        (found.verdict, labels(&found)),
        (Verdict::Failing, vec!["node 0".into()])
    );
    assert_eq!(
        (onset.time, onset.ended),
        (1.7e12 + 600_000.0, Some(1.7e12 + 696_000.0))
    );
    assert!(found.evidence[0].contains("status 503"));
    assert!(found.next_steps[0].contains("node 0 out of service"));
}

#[test]
fn slowness_that_has_just_begun_is_not_lost_in_a_healthy_period() {
    let found =
        with_trouble(|second| (second >= 1988).then(|| json!({"wait_ms": 2000, "release": "2"})));
    assert_eq!(found.verdict, Verdict::Slow);
    assert!(
        found
            .conclusion
            .ends_with("It began at 2023-11-14T22:46:28Z. New since then is release 2.")
    );
}

#[test]
fn people_who_leave_within_the_budget_are_diagnosed_and_no_device_is_taken_out_of_service() {
    let found = with_trouble(|second| {
        (second % 15 == 0 || second % 45 == 3)
            .then(|| json!({"outcome": "aborted", "total_ms": 300}))
    });
    assert_eq!(found.verdict, Verdict::GivingUp);
    assert_eq!(labels(&found), ["device phone"]);
    assert!(!found.next_steps.concat().contains("out of service"));
}

#[test]
fn one_outlier_does_not_choose_the_segment() {
    for slow_count in [3, 100] {
        let request = |queue_ms: u32, render_ms: u32| {
            json!({"first_token_ms": queue_ms + 200, "first_content_ms": queue_ms + 200, "first_paint_ms": queue_ms + 200 + render_ms,
                "server_first_token_ms": queue_ms + 190, "queue_ms": queue_ms, "prefill_ms": 190})
        };
        let records = [
            vec![request(10, 20); 100],
            vec![request(2000, 20); slow_count],
            vec![request(10, 300_000)],
        ];
        let found = diagnose(&Query::default(), &common::table(records.concat())).unwrap();
        assert_eq!(found.dominant.as_deref(), Some("queue"));
    }
}
