//! What must hold for every input.

mod common;

use common::*;
use firstink_core::{Ending, Field, MAX_BEATS, Record};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

/// The fields that do not depend on when or how the bytes came.
fn timeless(record: &Record) -> Vec<String> {
    use Field::*;
    [
        Dialect,
        Outcome,
        Model,
        ResponseId,
        ContentChars,
        ReasoningChars,
        InputTokens,
        OutputTokens,
        ErrorType,
    ]
    .map(|field| format!("{:?}", record.get(field)))
    .into()
}

fn split<'a>(bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut cuts: Vec<_> = cuts
        .iter()
        .map(|cut| cut.index(bytes.len() + 1))
        .chain([0, bytes.len()])
        .collect();
    cuts.sort_unstable();
    cuts.windows(2)
        .map(|pair| &bytes[pair[0]..pair[1]])
        .collect()
}

/// Bytes that get past the framing and into the dialects far more often than random ones do.
fn nearly_a_stream() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &[&str] = &[
        "data: ",
        "event: error\n",
        "\n\n",
        "\r",
        "\n",
        "{",
        "}",
        "[",
        "]",
        "\"",
        "\\",
        "\\u",
        "d83d",
        ":",
        ",",
        "é",
        "\u{feff}",
        "null",
        "-1e999",
        "[DONE]",
        "<think>",
        "</think>",
        "\"usage\":{\"prompt_tokens\":",
        "\"error\":",
        "data: {\"choices\":[{\"delta\":{\"content\":\"",
        "\"}}]}\n\n",
        "0:\"",
        "\0\0\0",
        "event: messages/partial\ndata: [{\"type\":\"ai\",\"content\":\"",
        "{\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"",
        "\"}]}}]}",
        "\"}]\n\n",
    ];
    let piece = prop_oneof![
        9 => prop::sample::select(PIECES).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<Vec<u8>>(),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

#[test]
fn a_byte_order_mark_after_white_space_does_not_depend_on_the_split() {
    let bytes = "\n\n\u{feff}[DONE]".as_bytes();
    assert_eq!(
        timeless(&steady(&[&bytes[..2], &bytes[2..]])),
        timeless(&steady(&[bytes]))
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn however_the_bytes_are_split_the_same_lengths_usage_and_outcome_come_out(
        thoughts in prop::collection::vec(any::<String>(), 0..4),
        answer in prop::collection::vec(any::<String>(), 0..6),
        tokens in 0..100_000u32,
        line_end in prop::sample::select(&["\n", "\r\n", "\r"]),
        is_done: bool,
        cuts: Vec<Index>,
    ) {
        let mut body = String::from("\u{feff}: hello\n\n") + &content("A");
        body.extend(thoughts.iter().map(|text| reasoning(text)).chain(answer.iter().map(|text| content(text))));
        body += &usage(json!({"prompt_tokens": tokens, "completion_tokens": 7}));
        body += if is_done { DONE } else { "" };
        let body = body.replace('\n', line_end);
        let expected = json!({
            "reasoning_chars": thoughts.concat().chars().count(),
            "content_chars": 1 + answer.concat().chars().count(),
            "input_tokens": tokens,
            "output_tokens": 7,
            "outcome": if is_done { "completed" } else { "truncated" },
        });
        assert_fields(&steady(&split(body.as_bytes(), &cuts)), expected.clone());
        assert_fields(&steady(&body.as_bytes().chunks(1).collect::<Vec<_>>()), expected);
    }

    #[test]
    fn broken_streams_do_not_depend_on_the_split_either(bytes in nearly_a_stream(), cuts: Vec<Index>) {
        prop_assert_eq!(timeless(&steady(&split(&bytes, &cuts))), timeless(&steady(&[&bytes])));
    }

    #[test]
    fn no_input_panics_or_makes_a_record_that_the_collector_would_refuse(
        reads in prop::collection::vec((any::<f64>(), prop_oneof![nearly_a_stream(), any::<Vec<u8>>()]), 0..5),
        end_ms: f64,
    ) {
        // Stamps come from a clock: they may jump about, but not by ages.
        let reads: Vec<_> = reads.into_iter().map(|(at_ms, bytes)| (at_ms % 1e12, bytes)).collect();
        let record = play_until(&reads, end_ms, Ending::Failed);
        prop_assert!(Record::from_json(&serde_json::to_value(&record).unwrap()).is_ok());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn rhythm_keeps_totals_the_first_content_and_the_longest_gaps(
        gaps in prop::collection::vec(prop_oneof![20 => 0..40u32, 1 => 0..3000u32], 2..4000),
        thinking: Index,
    ) {
        let thinking = thinking.index(gaps.len());
        let mut at_ms = 0.0;
        let mut reads: Vec<_> = gaps.iter().enumerate().map(|(index, &gap)| {
            at_ms += f64::from(gap);
            (at_ms, if index < thinking { reasoning("abc") } else { content("ab") })
        }).collect();
        reads.push((at_ms, DONE.into()));
        let record = play(&reads);
        let beats = record.rhythm();

        prop_assert!(beats.len() <= MAX_BEATS && beats.len() >= gaps.len().min(MAX_BEATS / 2));
        prop_assert_eq!(beats.iter().map(|beat| beat.reads as usize).sum::<usize>(), gaps.len());
        prop_assert_eq!(beats.iter().map(|beat| beat.reasoning_chars as usize).sum::<usize>(), thinking * 3);
        prop_assert_eq!(beats.iter().map(|beat| beat.gap_ms + beat.span_ms).sum::<f64>(), at_ms);

        let first = beats.iter().position(|beat| beat.content_chars > 0).unwrap();
        let before: f64 = beats[..first].iter().map(|beat| beat.gap_ms + beat.span_ms).sum();
        prop_assert_eq!(Some(before + beats[first].gap_ms), record.number(Field::FirstContentMs));

        let longest = |mut gaps: Vec<u32>| { gaps.sort_unstable_by(|a, b| b.cmp(a)); gaps.truncate(20); gaps };
        let kept = beats[1..].iter().map(|beat| beat.gap_ms as u32).collect();
        prop_assert_eq!(longest(kept), longest(gaps[1..].to_vec()));

        let mut sorted = gaps[1..].to_vec();
        sorted.sort_unstable();
        let median = f64::from(sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0;
        prop_assert!((record.number(Field::GapP50Ms).unwrap() - median).abs() <= median * 0.005);
    }
}
