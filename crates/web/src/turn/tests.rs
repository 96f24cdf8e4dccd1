use super::turns::Turns;
use super::*;

const CHAT: &str = "POST /chat";

/// A page with an injected clock. A request's id is the time at which it starts.
struct Page(Turns<()>);

impl Page {
    fn asked_at(at: f64) -> Self {
        let mut page = Self(Turns::new(|| 0.5));
        page.gesture(at, Intent::Send);
        page
    }

    fn gesture(&mut self, at: f64, intent: Intent) {
        let gesture = Gesture {
            at,
            intent,
            has_question: true,
        };
        self.0.open(gesture, GestureOrigin::Direct);
    }

    /// Returns when the gesture was made that the request is put down to.
    fn request(&mut self, at: f64, route: &str, progress: Progress) -> Option<f64> {
        let turn = self.0.assign_request(at, route, None);
        turn.note_request(at, RequestKind::Sending);
        turn.add(Attempt {
            id: at as u32,
            start_at: at,
            route: route.into(),
            name: None,
            is_post: true,
            is_by_hand: false,
            is_recorded: false,
            progress: Progress::default(),
        });
        turn.update(at as u32, progress);
        turn.gesture.map(|gesture| gesture.at)
    }

    fn turn_of(&mut self, id: u32) -> &mut TurnState<()> {
        let mut turns = self.0.all().iter_mut();
        turns.find(|turn| turn.index_of(id).is_some()).unwrap()
    }

    fn role(&mut self, id: u32) -> Role {
        self.turn_of(id).role_of(id)
    }
}

fn ended(at: f64) -> Progress {
    Progress {
        is_model: true,
        ended_at: Some(at),
        ..Progress::default()
    }
}

fn failure(at: f64) -> Progress {
    Progress {
        has_failed: true,
        ..ended(at)
    }
}

fn tool_call(at: f64) -> Progress {
    Progress {
        calls_tool: true,
        ..ended(at)
    }
}

fn answer(at: f64) -> Progress {
    Progress {
        first_content_at: Some(at - 50.0),
        content_chars: 60,
        ends_a_sentence: true,
        visibility: TextVisibility::Seen,
        ..ended(at)
    }
}

/// A title that nothing but its text tells from an answer.
fn title(at: f64) -> Progress {
    Progress {
        content_chars: 20,
        ends_a_sentence: false,
        ..answer(at)
    }
}

#[test]
fn a_gesture_counts_within_its_window() {
    assert_eq!(
        Page::asked_at(100.0).request(5100.0, CHAT, answer(6000.0)),
        Some(100.0)
    );
    assert_eq!(
        Page::asked_at(100.0).request(5101.0, CHAT, answer(6000.0)),
        None
    );
}

#[test]
fn the_submit_that_a_click_makes_is_the_same_gesture() {
    let mut turns = Turns::<()>::new(|| 0.5);
    let gesture = |at, intent| Gesture {
        at,
        intent,
        has_question: true,
    };
    assert!(
        turns
            .open(gesture(100.0, Intent::Control), GestureOrigin::Direct)
            .is_some()
    );
    assert!(
        turns
            .open(gesture(180.0, Intent::Send), GestureOrigin::Derived)
            .is_none()
    );
    assert_eq!(
        turns.assign_request(200.0, CHAT, None).gesture,
        Some(gesture(100.0, Intent::Send))
    );
}

#[test]
fn a_retry_keeps_its_gesture_but_a_new_question_after_a_failure_is_no_retry() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, CHAT, failure(150.0));
    // This is too late to be a title or a fallback.
    assert_eq!(
        page.request(11_000.0, "POST /other", Progress::default()),
        None
    );
    assert_eq!(page.request(12_000.0, CHAT, failure(12_050.0)), Some(100.0));
    assert_eq!(page.role(12_000).retries, 1);

    for (at, intent) in [(30_000.0, Intent::Send), (40_000.0, Intent::Control)] {
        page.gesture(at, intent);
        assert_eq!(
            page.request(at + 1300.0, CHAT, failure(at + 1400.0)),
            Some(at)
        );
        assert_eq!(page.role(at as u32 + 1300).retries, 0);
    }
}

#[test]
fn a_turn_survives_stray_clicks_and_a_second_step_elsewhere() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, CHAT, tool_call(500.0));
    page.gesture(15_000.0, Intent::Control);
    page.gesture(19_900.0, Intent::Idle);
    assert_eq!(
        page.request(20_000.0, "POST /step", answer(21_000.0)),
        Some(100.0)
    );
    let role = page.role(20_000);
    assert!(role.has_gesture && role.steps_before == 1 && !role.is_answered);
}

#[test]
fn a_click_that_approves_a_tool_starts_the_wait_anew() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, CHAT, tool_call(500.0));
    page.gesture(9000.0, Intent::Control);
    assert_eq!(page.request(9020.0, CHAT, answer(9900.0)), Some(9000.0));
}

#[test]
fn a_turn_stays_open_through_an_upload_of_five_minutes() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, "POST /upload", Progress::default());
    assert!(page.0.waiting_since(299_000.0).is_some());
    page.gesture(299_500.0, Intent::Control);
    page.turn_of(110).remove(110, 300_000.0);
    assert_eq!(
        page.request(300_010.0, CHAT, answer(301_000.0)),
        Some(100.0)
    );
}

#[test]
fn polling_does_not_keep_a_turn_open_for_ever() {
    let mut page = Page::asked_at(100.0);
    for at in (1000..200_000).step_by(1000) {
        page.request(at.into(), "GET /poll", Progress::default());
        page.turn_of(at).remove(at, f64::from(at) + 10.0);
    }
    assert!(page.0.waiting_since(200_000.0).is_none());
}

#[test]
fn a_title_is_background_before_during_and_after_the_answer() {
    for (title_at, answer_at) in [(110.0, 700.0), (300.0, 110.0), (7000.0, 110.0)] {
        let mut page = Page::asked_at(100.0);
        let mut requests = [
            (title_at, title(title_at + 100.0)),
            (answer_at, answer(2000.0)),
        ];
        requests.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (at, progress) in requests {
            assert_eq!(page.request(at, CHAT, progress), Some(100.0));
        }
        let title = page.role(title_at as u32);
        let answer = page.role(answer_at as u32);
        assert!(title.is_background && !title.has_gesture, "{title_at}");
        assert!(answer.has_gesture && !answer.is_background, "{title_at}");
    }
}

#[test]
fn suggestions_are_background_though_the_answer_is_shorter() {
    let mut page = Page::asked_at(100.0);
    let yes = Progress {
        content_chars: 4,
        ..answer(900.0)
    };
    page.request(110.0, CHAT, yes);
    page.request(910.0, CHAT, answer(1500.0));
    assert!(page.role(110).has_gesture && page.role(910).is_background);
}

#[test]
fn a_title_waits_for_its_verdict_while_the_answer_is_pending() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, CHAT, title(300.0));
    page.request(400.0, CHAT, Progress::default());
    let turn = page.turn_of(110);
    assert!(turn.is_role_undecided(110, 20_000.0));
    turn.update(400, answer(21_000.0));
    assert!(!turn.is_role_undecided(110, 21_000.0) && !turn.is_role_undecided(400, 21_000.0));
}

#[test]
fn two_answers_side_by_side_are_both_waited_for() {
    let mut page = Page::asked_at(100.0);
    page.request(110.0, CHAT, answer(2000.0));
    page.request(120.0, CHAT, answer(3000.0));
    assert!(page.role(110).has_gesture && !page.role(120).is_background);
}

#[test]
fn a_shared_connection_serves_the_question_that_waits() {
    let mut page = Page::asked_at(100.0);
    page.0
        .assign_request(110.0, "", None)
        .note_request(110.0, RequestKind::Sending);
    page.gesture(8000.0, Intent::Control);
    page.0
        .assign_request(8010.0, "", None)
        .note_request(8010.0, RequestKind::Sending);
    let sent_at = |page: &Page| page.0.on_shared_connection(9000.0).unwrap().sent_at;
    assert_eq!(sent_at(&page), Some(110.0));
    page.gesture(8500.0, Intent::Send);
    page.0
        .assign_request(8510.0, "", None)
        .note_request(8510.0, RequestKind::Sending);
    assert_eq!(sent_at(&page), Some(8510.0));
}

#[test]
fn a_turn_that_is_not_sampled_keeps_its_later_steps_and_needs_no_watching() {
    let mut turns = Turns::<()>::new(|| 0.5);
    turns.sample_rate = 0.1;
    let mut page = Page(turns);
    page.gesture(100.0, Intent::Send);
    page.0
        .assign_request(110.0, CHAT, None)
        .note_request(110.0, RequestKind::Sending);
    assert!(page.0.waiting_since(120.0).is_none());
    page.0.sample_rate = 1.0;
    assert!(!page.0.assign_request(30_000.0, CHAT, None).is_sampled);
}
