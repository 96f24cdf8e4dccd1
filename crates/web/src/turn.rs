//! Which gesture caused a request, and which requests belong to one turn. A page cannot see causes,
//! so this goes by order and by time. All times are on the page's clock.

/// A request can be caused by Enter, a submit or a click on a control this long before it.
pub const LEAD_WINDOW_MS: f64 = 5_000.0;

/// The same for a click on anything else, which is rarely meant to send.
pub const SHORT_WINDOW_MS: f64 = 1_000.0;

/// A retry, or an agent's next step, starts within this long of the request before it.
const FOLLOW_UP_WINDOW_MS: f64 = 60_000.0;

/// How many follow-ups and claims are remembered.
const REMEMBERED: usize = 16;

/// A request's place in its turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Turn {
    /// A random number below 1. It decides whether the turn is sampled, and names it.
    pub draw: f64,
    /// The id of the turn's first request. Ids rise with time.
    pub origin: u32,
    pub gesture_at: Option<f64>,
    pub steps_before: u32,
    pub retries: u32,
    /// An earlier step has answered, so the person is no longer waiting.
    pub is_answered: bool,
}

/// What became of an answer's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Seen,
    /// It arrived, and nothing of it has appeared.
    Unseen,
    Unknown,
}

/// A request that might be the one that a gesture was meant for.
#[derive(Clone, Copy)]
pub struct Claim {
    pub turn: Turn,
    pub sight: Sight,
}

impl Claim {
    /// A gesture belongs to one turn: the first, unless nobody saw that one and saw another.
    pub fn beats(&self, other: &Self) -> bool {
        let is_rival =
            self.turn.gesture_at == other.turn.gesture_at && self.turn.origin != other.turn.origin;
        is_rival
            && match (self.sight, other.sight) {
                (Sight::Seen, Sight::Unseen) => true,
                (Sight::Unseen, Sight::Seen) => false,
                _ => self.turn.origin < other.turn.origin,
            }
    }
}

#[derive(Clone, Copy)]
struct Gesture {
    at: f64,
    until: f64,
    /// A request has started since.
    is_followed: bool,
}

/// What the next request with this key would be.
struct FollowUp {
    key: String,
    at: f64,
    turn: Turn,
}

#[derive(Default)]
pub struct Turns {
    gesture: Option<Gesture>,
    follow_ups: Vec<FollowUp>,
    /// Of finished answers that got their gesture.
    claims: Vec<Claim>,
}

impl Turns {
    /// Returns whether this is a new gesture. Enter makes a click, and a click a submit: such an
    /// `is_echo` is the same gesture again.
    pub fn gesture(&mut self, at: f64, window_ms: f64, is_echo: bool) -> bool {
        let is_same = |gesture: &&mut Gesture| {
            is_echo && !gesture.is_followed && at - gesture.at < SHORT_WINDOW_MS
        };
        if let Some(gesture) = self.gesture.as_mut().filter(is_same) {
            gesture.until = gesture.until.max(gesture.at + window_ms);
            return false;
        }
        self.gesture = Some(Gesture {
            at,
            until: at + window_ms,
            is_followed: false,
        });
        true
    }

    /// When the gesture was made that could still cause a request.
    pub fn live_gesture_at(&self, now: f64) -> Option<f64> {
        self.gesture
            .filter(|gesture| now <= gesture.until)
            .map(|gesture| gesture.at)
    }

    /// Places a new request. `key` is the turn's id where the app gives one, else the request's URL.
    pub fn begin(&mut self, id: u32, at: f64, key: &str, is_named: bool, draw: f64) -> Turn {
        let gesture_at = self.live_gesture_at(at);
        if let Some(gesture) = &mut self.gesture {
            gesture.is_followed = true;
        }
        // A click on "Try again" starts a new turn.
        let is_asked_anew = |since| {
            gesture_at
                .is_some_and(|gesture_at| gesture_at > since && at - gesture_at < SHORT_WINDOW_MS)
        };
        let follow_up = self.take(key).filter(|next| {
            is_named || (at - next.at < FOLLOW_UP_WINDOW_MS && !is_asked_anew(next.at))
        });
        follow_up.map_or(
            Turn {
                draw,
                origin: id,
                gesture_at,
                ..Turn::default()
            },
            |next| next.turn,
        )
    }

    /// The next request with this key is a retry of this one, or else the turn's next step.
    pub fn expect_follow_up(
        &mut self,
        key: &str,
        at: f64,
        mut turn: Turn,
        is_retry: bool,
        has_answered: bool,
    ) {
        if is_retry {
            turn.retries += 1;
        } else {
            (turn.steps_before, turn.retries) = (turn.steps_before + 1, 0);
        }
        turn.is_answered |= has_answered && !is_retry;
        self.take(key);
        remember(
            &mut self.follow_ups,
            FollowUp {
                key: key.into(),
                at,
                turn,
            },
        );
    }

    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    pub fn settle(&mut self, claim: Claim) {
        remember(&mut self.claims, claim);
    }

    fn take(&mut self, key: &str) -> Option<FollowUp> {
        let index = self.follow_ups.iter().position(|next| next.key == key)?;
        Some(self.follow_ups.remove(index))
    }
}

fn remember<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= REMEMBERED {
        list.remove(0);
    }
    list.push(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clicked_at(at: f64) -> Turns {
        let mut turns = Turns::default();
        turns.gesture(at, LEAD_WINDOW_MS, false);
        turns
    }

    fn begin(turns: &mut Turns, at: f64, url: &str) -> Turn {
        turns.begin(at as u32, at, url, false, 0.5)
    }

    #[test]
    fn a_gesture_counts_within_its_window() {
        assert_eq!(
            begin(&mut clicked_at(100.0), 5100.0, "/a").gesture_at,
            Some(100.0)
        );
        assert_eq!(begin(&mut clicked_at(100.0), 5101.0, "/a").gesture_at, None);
    }

    #[test]
    fn the_submit_that_a_click_makes_is_the_same_gesture() {
        let mut turns = clicked_at(100.0);
        assert!(!turns.gesture(180.0, LEAD_WINDOW_MS, true));
        assert_eq!(begin(&mut turns, 200.0, "/a").gesture_at, Some(100.0));
        assert!(turns.gesture(300.0, LEAD_WINDOW_MS, true));
    }

    #[test]
    fn a_retry_keeps_its_gesture_beyond_the_window_but_a_click_on_retry_does_not() {
        let mut turns = clicked_at(100.0);
        let first = begin(&mut turns, 110.0, "/a");
        turns.expect_follow_up("/a", 150.0, first, true, false);
        assert_eq!(begin(&mut turns, 8000.0, "/other").gesture_at, None);
        let retry = begin(&mut turns, 9000.0, "/a");
        assert_eq!(
            retry,
            Turn {
                retries: 1,
                ..first
            }
        );

        turns.expect_follow_up("/a", 9050.0, retry, true, false);
        turns.gesture(12_000.0, LEAD_WINDOW_MS, false);
        let anew = begin(&mut turns, 12_010.0, "/a");
        assert_eq!((anew.gesture_at, anew.retries), (Some(12_000.0), 0));
    }

    #[test]
    fn steps_share_a_turn_until_one_has_answered() {
        let mut turns = clicked_at(100.0);
        let first = begin(&mut turns, 110.0, "/a");
        turns.expect_follow_up("/a", 500.0, first, false, false);
        let second = begin(&mut turns, 7000.0, "/a");
        assert_eq!(
            second,
            Turn {
                steps_before: 1,
                ..first
            }
        );
        turns.expect_follow_up("/a", 8000.0, second, false, true);
        assert!(begin(&mut turns, 8100.0, "/a").is_answered);
    }

    #[test]
    fn the_first_request_gets_the_gesture_unless_only_a_later_one_was_seen() {
        let claim = |origin, sight| Claim {
            turn: Turn {
                origin,
                gesture_at: Some(1.0),
                ..Turn::default()
            },
            sight,
        };
        assert!(claim(1, Sight::Seen).beats(&claim(2, Sight::Seen)));
        assert!(claim(1, Sight::Unknown).beats(&claim(2, Sight::Seen)));
        assert!(claim(2, Sight::Seen).beats(&claim(1, Sight::Unseen)));
        assert!(!claim(1, Sight::Unseen).beats(&claim(2, Sight::Seen)));
        assert!(!claim(1, Sight::Seen).beats(&claim(1, Sight::Unseen)));
    }
}
