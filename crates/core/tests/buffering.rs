//! `buffered` is set where something held the stream back, and only there.

mod common;

use common::*;
use firstink_core::{Ending, Field, Millis, Options, Timeline};

/// `count` events of `bytes` each, written `every_ms` apart from 200 ms on.
fn written(count: u32, bytes: usize, every_ms: f64) -> Vec<(f64, String)> {
    let event = content(&"x".repeat(bytes - content("").len()));
    (0..count)
        .map(|n| (200.0 + f64::from(n) * every_ms, event.clone()))
        .collect()
}

/// As a proxy would pass them on that holds this many bytes.
fn held(writes: &[(f64, String)], buffer_bytes: usize) -> Vec<(f64, Vec<u8>)> {
    let mut buffer = Vec::new();
    let mut reads = Vec::new();
    for (at_ms, event) in writes {
        buffer.extend(event.bytes());
        if buffer.len() >= buffer_bytes {
            reads.push((*at_ms, buffer.drain(..buffer_bytes).collect()));
        }
    }
    reads.push((writes[writes.len() - 1].0, buffer));
    reads
}

fn verdict(reads: &[(f64, impl AsRef<[u8]>)]) -> Option<String> {
    play(reads).text(Field::Buffered).map(Into::into)
}

#[test]
fn a_proxy_that_holds_the_answer_or_lumps_of_it_is_noticed() {
    let writes = written(100, 200, 30.0);
    for (buffer_bytes, expected) in [
        (4096, "lumps"),
        (8192, "lumps"),
        (16_384, "lumps"),
        (1 << 20, "whole"),
    ] {
        assert_eq!(
            verdict(&held(&writes, buffer_bytes)).as_deref(),
            Some(expected),
            "{buffer_bytes}"
        );
    }
}

#[test]
fn a_steady_a_short_a_fast_a_bursty_and_a_coarse_stream_are_not() {
    assert_eq!(verdict(&written(100, 200, 30.0)), None);
    assert_eq!(verdict(&held(&written(8, 200, 30.0), 1 << 20)), None);
    assert_eq!(verdict(&held(&written(300, 200, 0.4), 2000)), None);
    assert_eq!(verdict(&held(&written(100, 100, 16.0), 2000)), None);
    assert_eq!(verdict(&written(20, 5000, 400.0)), None);
}

#[test]
fn a_blocked_reader_is_not() {
    for buffer_bytes in [4096, 1 << 20] {
        let mut timeline = Timeline::new(Options::default());
        for (at_ms, bytes) in held(&written(100, 200, 30.0), buffer_bytes) {
            timeline.was_blocked_until(Millis(at_ms - 1.0));
            timeline.chunk(Millis(at_ms), &bytes);
        }
        assert_eq!(
            timeline
                .finish(Millis(0.0), Ending::Closed)
                .text(Field::Buffered),
            None
        );
    }
}

#[test]
fn a_held_answer_is_whole_even_if_the_browser_hands_it_over_in_two_reads() {
    let all = written(100, 200, 30.0)
        .into_iter()
        .map(|(_, event)| event)
        .collect::<String>();
    assert_eq!(
        verdict(&[(3200.0, &all[..8000]), (3212.0, &all[8000..])]).as_deref(),
        Some("whole")
    );
}

#[test]
fn a_held_answer_is_whole_even_if_the_browser_pauses_after_a_small_first_read() {
    let all = written(500, 100, 3.0)
        .into_iter()
        .map(|(_, event)| event)
        .collect::<String>();
    let reads = [
        (2003.0, &all[..8000]),
        (2045.0, &all[8000..24_000]),
        (2054.0, &all[24_000..]),
    ];
    assert_eq!(verdict(&reads).as_deref(), Some("whole"));
}
