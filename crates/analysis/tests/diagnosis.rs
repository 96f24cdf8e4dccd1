//! Seeded traffic with one planted fault. Each seed also draws the traffic's size, pace and noise.

mod common;

use firstink_analysis::{Diagnosis, Query, Shape, Verdict, diagnose};
use serde_json::{Value, json};

const RUNS: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    Queueing,
    SlowNode,
    CacheMisses,
    KvTimeout,
    PeriodicStall,
    BufferingHop,
    SlowRelease,
}

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)]
            .iter()
            .fold(self.0, |z, (shift, factor): &(u32, u64)| (z ^ (z >> shift)).wrapping_mul(*factor));
        low + (high - low) * (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    fn around(&mut self, median: f64, noise: f64) -> f64 {
        median * (noise * (0..12).map(|_| self.between(-0.5, 0.5)).sum::<f64>()).exp()
    }
}

fn traffic(fault: Fault, seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed * 8 + fault as u64);
    let (count, gap_ms, noise) =
        (dice.between(500.0, 1500.0) as usize, dice.between(200.0, 3000.0), dice.between(0.15, 0.4));
    let (period_ms, delay_ms) = (count as f64 * gap_ms / dice.between(8.0, 40.0), dice.between(1000.0, 4000.0));
    let (mut time, mut backlog_ms) = (1.7e12, 0.0_f64);
    let request = |number: usize| {
        time -= gap_ms * dice.between(1e-9, 1.0).ln();
        let [node, release, tenant] = [5.0, 3.0, 40.0].map(|count| dice.between(0.0, count) as u32);
        let is_miss = dice.chance(0.2);
        // Labels that travel with a cause and are none.
        let [region, browser, route] = [node == 0, release == 0, is_miss]
            .map(|cause| if dice.chance(0.8) { cause } else { dice.chance(0.5) }.to_string());
        let [mut queue, mut prefill, mut kv, mut hop, network, mut render] =
            [20.0, 220.0, 10.0, 5.0, 40.0, 25.0].map(|ms| dice.around(ms, noise));
        let delay = dice.around(delay_ms, noise);
        backlog_ms = if dice.chance(0.015) { 2.0 * delay } else { backlog_ms * 0.85 };
        match fault {
            Fault::Queueing => queue += backlog_ms,
            Fault::SlowNode if node == 0 => prefill += delay,
            Fault::CacheMisses if is_miss => prefill += delay,
            Fault::KvTimeout if dice.chance(0.04) => kv += 30_000.0 * dice.between(1.0, 3.5).floor(),
            Fault::PeriodicStall if time % period_ms < 0.12 * period_ms => queue += delay,
            Fault::BufferingHop => hop += delay,
            Fault::SlowRelease if release == 0 => render += delay,
            _ => {}
        }
        let (server, id) = (queue + prefill + kv, number.to_string());
        let first = server + hop + network;
        [
            json!({"request_id": id, "time": time, "release": release.to_string(), "tenant": tenant.to_string(), "region": region,
                "browser": browser, "route": route, "first_token_ms": first, "first_content_ms": first, "first_paint_ms": first + render}),
            json!({"request_id": id, "vantage": "edge", "hop": "front", "first_token_ms": server + hop}),
            json!({"request_id": id, "vantage": "server", "node": node.to_string(), "server_first_token_ms": server, "queue_ms": queue,
                "prefill_ms": prefill, "kv_ready_ms": kv, "input_tokens": 1000, "cached_tokens": if is_miss { 0 } else { 900 }}),
        ]
    };
    (0..count).flat_map(request).collect()
}

fn is_named(fault: Fault, found: &Diagnosis) -> bool {
    let (segment, label, shape) = match fault {
        Fault::None => return found.verdict == Verdict::Healthy && found.dominant.is_none() && found.shapes.is_empty(),
        Fault::Queueing => ("queue", None, None),
        Fault::SlowNode => ("prefill", Some("node 0"), None),
        Fault::CacheMisses => ("prefill", Some("cache miss"), None),
        Fault::KvTimeout => ("kv_ready", None, Some(Shape::TimeoutMultiples)),
        Fault::PeriodicStall => ("queue", None, Some(Shape::Periodic)),
        Fault::BufferingHop => ("hop:front", None, Some(Shape::Shifted)),
        Fault::SlowRelease => ("render", Some("release 0"), None),
    };
    let labels: Vec<_> = found.concentrated_in.iter().map(|it| format!("{} {}", it.dimension, it.value)).collect();
    let has_false_shape = [Shape::Periodic, Shape::TimeoutMultiples]
        .iter()
        .any(|other| found.shapes.contains(other) && shape != Some(*other));
    found.dominant.as_deref() == Some(segment)
        && labels == label.as_slice()
        && shape.is_none_or(|shape| found.shapes.contains(&shape))
        && !has_false_shape
}

#[test]
fn each_fault_is_named_with_nothing_beside_it_and_healthy_traffic_is_left_alone() {
    use Fault::{BufferingHop, CacheMisses, KvTimeout, PeriodicStall, Queueing, SlowNode, SlowRelease};
    let mut short = Vec::new();
    for fault in [Fault::None, Queueing, SlowNode, CacheMisses, KvTimeout, PeriodicStall, BufferingHop, SlowRelease] {
        let runs = (0..RUNS).map(|seed| diagnose(&Query::default(), &common::requests(traffic(fault, seed))));
        let misses: Vec<_> =
            runs.filter(|found| !is_named(fault, found)).map(|found| (found.scope, found.evidence)).collect();
        println!("{fault:?}: right in {} of {RUNS} runs", RUNS - misses.len() as u64);
        if misses.len() > if fault == Fault::None { 2 } else { 5 } {
            short.push((fault, misses));
        }
    }
    assert!(short.is_empty(), "{short:#?}");
}

#[test]
fn two_crowds_are_told_from_a_tail() {
    let shapes = |value: fn(&mut Dice) -> f64| {
        let mut dice = Dice(1);
        diagnose(&Query::default(), &common::requests((0..2000).map(|_| json!({"wait_ms": value(&mut dice)})))).shapes
    };
    assert_eq!(shapes(|dice| dice.around(400.0, 0.8)), [Shape::LongTail]);
    assert_eq!(shapes(|dice| dice.around(2500.0, 0.3)), [Shape::Shifted]);
    assert!(
        shapes(|dice| if dice.chance(0.3) { dice.around(1800.0, 0.25) } else { dice.around(400.0, 0.25) })
            .contains(&Shape::Multimodal)
    );
}

#[test]
fn scant_data_blames_nothing() {
    let found =
        diagnose(&Query::default(), &common::requests(traffic(Fault::BufferingHop, 0).into_iter().take(19 * 3)));
    assert_eq!((found.verdict, found.dominant, found.slowest.len()), (Verdict::TooFew, None, 19));
}
