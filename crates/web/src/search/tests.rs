use firstink_core::{Ending, Field, Millis, Options, Record, Timeline};

use super::*;

const ANSWER: &str = "Tides turn twice a day, because the Moon pulls at the sea.";
const ROUTE: &str = "SOCKET/live";

const ASKED: Evidence = Evidence {
    has_question: true,
    is_chat: false,
    known_routes: &[],
    takes_any_text: false,
    labels_until: 0.0,
};

/// A turn with an injected clock.
#[derive(Default)]
struct Turn {
    wire: Wire,
    passages: Vec<Passage>,
}

impl Turn {
    /// From `start_at` on, a word comes every 100 ms and shows 10 ms later. `frame` makes the message
    /// of the new word and of the whole text so far.
    fn stream(
        &mut self,
        kind: PassageKind,
        text: &str,
        start_at: f64,
        frame: impl Fn(&str, &str) -> Vec<u8>,
    ) {
        let mut shown = String::new();
        for (index, word) in text.split_inclusive([' ', '\n']).enumerate() {
            let at = start_at + 100.0 * index as f64;
            shown += word;
            self.wire.add(ROUTE, 1, at, &frame(word, &shown));
            self.show(kind, &shown, at + 10.0);
        }
    }

    /// The page's last block has this text now.
    fn show(&mut self, kind: PassageKind, text: &str, at: f64) {
        let last = self.passages.last_mut().filter(|last| last.kind == kind);
        if !last.is_some_and(|last| last.extend(&letters_of(text), 0)) {
            self.passages.extend(Passage::begin(kind, "", text));
        }
        for passage in &mut self.passages {
            passage.painted(at);
            passage.visible_at.get_or_insert(at);
        }
    }

    fn find(&self, evidence: Evidence) -> Result<Finding<'_>, NotFound> {
        find(
            &self.passages.iter().collect::<Vec<_>>(),
            &self.wire,
            evidence,
        )
    }

    fn record(&self) -> Record {
        let finding = self.find(ASKED).expect("an answer");
        let mut timeline = Timeline::new(Options::default());
        finding.replay_reads(&mut timeline, 0.0);
        let mut record = timeline.record(Millis(9000.0), Ending::Closed);
        let paints = frames_of(&finding.content);
        record.measure(Field::FirstPaintMs, paints.first_at);
        paints.write_to(&mut record, 0.0, None);
        record
    }
}

fn delta(word: &str, _: &str) -> Vec<u8> {
    format!(r#"42["token",{{"id":"4f1c9a7e-0b","text":{word:?}}}]"#).into()
}

fn answered() -> Turn {
    let mut turn = Turn::default();
    turn.stream(PassageKind::Prose, ANSWER, 900.0, delta);
    turn
}

fn marks(record: &Record) -> [Option<f64>; 4] {
    let fields = [
        Field::FirstContentMs,
        Field::FirstPaintMs,
        Field::LastTokenMs,
        Field::LastPaintMs,
    ];
    fields.map(|field| record.number(field))
}

#[test]
fn deltas_snapshots_html_and_binary_frames_give_the_same_marks() {
    let formats: [fn(&str, &str) -> Vec<u8>; 6] = [
        delta,
        |_, all| format!(r#"data: {{"messages":["Tell me of tides",{all:?}]}}"#).into(),
        |_, all| format!(r#"{{"html":"\u003cp class=\"md\"\u003e{all}\u003c/p\u003e"}}"#).into(),
        |_, all| [b"\x0a\x12\x08\xff", all.as_bytes(), b"\x10\x01"].concat(),
        |word, _| format!(r#"["patch"," id=&quot;a&quot;&gt;{word}&lt;/p&gt;"]"#).into(),
        |word, _| word.into(),
    ];
    for (index, format) in formats.into_iter().enumerate() {
        let mut turn = Turn::default();
        turn.wire.add(ROUTE, 1, 50.0, br#"{"status":"queued"}"#);
        turn.stream(PassageKind::Prose, ANSWER, 900.0, format);
        let expected = [900.0, 910.0, 2000.0, 2010.0].map(Some);
        assert_eq!(marks(&turn.record()), expected, "format {index}");
    }
}

#[test]
fn a_stall_is_a_gap_and_a_pause_but_no_freeze() {
    let mut turn = answered();
    turn.wire.add(ROUTE, 1, 3500.0, &delta(" Always.", ""));
    turn.show(PassageKind::Prose, &format!("{ANSWER} Always."), 3510.0);
    let record = turn.record();
    let fields = [Field::GapMaxMs, Field::PaintGapMaxMs, Field::FreezeMaxMs];
    assert_eq!(
        fields.map(|field| record.number(field)),
        [1500.0, 1500.0, 10.0].map(Some)
    );
}

#[test]
fn longer_reasoning_in_a_panel_is_not_the_answer() {
    let mut turn = Turn::default();
    let thoughts = "They ask about tides so I should explain gravity and keep it all rather short";
    turn.stream(PassageKind::Reasoning, thoughts, 200.0, delta);
    turn.stream(PassageKind::Prose, ANSWER, 3000.0, delta);
    let record = turn.record();
    assert_eq!(record.number(Field::FirstReasoningMs), Some(200.0));
    assert_eq!(marks(&record)[..2], [Some(3000.0), Some(3010.0)]);
}

#[test]
fn whole_lines_are_a_log_and_text_from_nowhere_is_an_animation() {
    let mut log = Turn::default();
    let mut shown = String::new();
    for line in 0..9 {
        let text = format!("worker {line} has started\n");
        shown += &text;
        log.wire
            .add(ROUTE, 1, f64::from(line * 100), text.as_bytes());
        log.show(PassageKind::Prose, &shown, f64::from(line * 100 + 10));
    }
    assert_eq!(log.find(ASKED).err(), Some(NotFound::NotStreamed));

    let mut animation = Turn::default();
    animation.stream(PassageKind::Prose, ANSWER, 0.0, |_, _| {
        b"{\"price\":12}".into()
    });
    assert_eq!(animation.find(ASKED).err(), Some(NotFound::NotOnTheWire));
}

#[test]
fn a_new_channel_needs_a_question() {
    let turn = answered();
    assert_eq!(
        turn.find(Evidence::default()).err(),
        Some(NotFound::NoQuestion)
    );
    let known = Evidence {
        known_routes: &[ROUTE.into()],
        ..Evidence::default()
    };
    assert!(turn.find(known).is_ok());
}

#[test]
fn a_text_that_comes_at_once_counts_only_on_a_known_channel() {
    let mut turn = Turn::default();
    turn.wire.add(ROUTE, 1, 700.0, &delta("Yes, twice.", ""));
    turn.show(PassageKind::Prose, "Yes, twice.", 710.0);
    assert_eq!(turn.find(ASKED).err(), Some(NotFound::NotStreamed));
    let known = Evidence {
        known_routes: &[ROUTE.into()],
        takes_any_text: true,
        ..ASKED
    };
    assert_eq!(turn.find(known).map(|it| it.first_message().at), Ok(700.0));
}

#[test]
fn closing_a_finished_stream_is_no_abort_but_closing_it_at_a_click_is() {
    let mut turn = answered();
    let closed = EndSignals {
        connection_end: Some((2050.0, Ending::Aborted)),
        clicked_at: Some(2040.0),
        ..EndSignals::default()
    };
    let ending_of = |turn: &Turn| {
        turn.find(ASKED)
            .unwrap()
            .ending(4000.0, closed, Trigger::Timer)
    };
    assert_eq!(ending_of(&turn), Some((2050.0, Ending::Aborted)));
    turn.wire.add(ROUTE, 1, 2030.0, br#"42["finished"]"#);
    assert_eq!(ending_of(&turn), Some((2050.0, Ending::Closed)));
}

#[test]
fn silence_ends_an_answer_soon_unless_its_channel_marks_ends() {
    let turn = answered();
    let finding = turn.find(ASKED).unwrap();
    let unknown = EndSignals::default();
    let marked = EndSignals {
        expects_an_end: true,
        ..unknown
    };
    let closed = Some((2000.0, Ending::Closed));
    assert_eq!(finding.ending(3500.0, unknown, Trigger::Timer), None);
    assert_eq!(finding.ending(4100.0, unknown, Trigger::Timer), closed);
    assert_eq!(finding.ending(9000.0, marked, Trigger::Timer), None);
    let abandoned = Some((9000.0, Ending::Abandoned));
    assert_eq!(finding.ending(9000.0, marked, Trigger::Leaving), abandoned);
}

#[test]
fn an_error_after_the_text_fails_the_answer() {
    let mut turn = answered();
    assert!(!turn.find(ASKED).unwrap().has_failed());
    turn.wire
        .add(ROUTE, 1, 2100.0, br#"{"error": {"code": "overloaded"}}"#);
    assert!(turn.find(ASKED).unwrap().has_failed());
    assert_eq!(turn.wire.error_at(ROUTE), Some(2100.0));
}

#[test]
fn the_wire_stops_growing_at_its_limit() {
    let mut wire = Wire::default();
    let words: String = (0..1000).map(|number| format!("w{number}\n")).collect();
    (0..1000).for_each(|_| wire.add(ROUTE, 1, 0.0, words.as_bytes()));
    assert!(wire.is_full() && wire.route_logs[0].messages.len() <= 101);
}

#[test]
fn a_ping_after_the_text_marks_no_end() {
    let mut turn = answered();
    for ping in ["2", ": keep-alive\n\n", r#"{"type":"ping","ts":17}"#] {
        turn.wire.add(ROUTE, 1, 2100.0, ping.as_bytes());
    }
    assert_eq!(turn.find(ASKED).unwrap().end_marker_at(), None);
    assert!(!is_keep_alive(
        br#"{"ask":"Who invented ping pong, and when?"}"#
    ));
}

#[test]
fn a_label_that_comes_with_the_first_reaction_is_no_answer() {
    let evidence = Evidence {
        known_routes: &[ROUTE.into()],
        takes_any_text: true,
        labels_until: 400.0,
        ..ASKED
    };
    for (at, sent, shown, is_answer) in [
        (50.0, "Assistant", "Assistant", false),
        (900.0, "queue", "queue 1 of 3", false),
        (900.0, "Yes", "Yes", true),
        (50.0, ANSWER, ANSWER, true),
    ] {
        let mut turn = Turn::default();
        turn.wire.add(ROUTE, 1, at, &delta(sent, ""));
        turn.show(PassageKind::Prose, shown, at + 10.0);
        assert_eq!(turn.find(evidence).is_ok(), is_answer, "{shown}");
    }
}
