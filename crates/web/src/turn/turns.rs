//! Decides which gesture caused a request. A page cannot see causes, so this goes by order and by time.

use super::{
    BACKGROUND_WINDOW_MS, CHAINED_MS, Gesture, GestureOrigin, Intent, MAX_TURN_MS, SHORT_WINDOW_MS,
    TurnState,
};

/// How many turns are remembered beside those with an answer under way.
const MAX_TURNS: usize = 16;

/// The recent turns, oldest first.
pub struct Turns<Question> {
    list: Vec<TurnState<Question>>,
    last_id: u32,
    random: fn() -> f64,
    /// The share of new turns that are sampled.
    pub sample_rate: f64,
}

impl<Question> Turns<Question> {
    /// `random` gives numbers from 0 to below 1.
    pub fn new(random: fn() -> f64) -> Self {
        Self {
            list: Vec::new(),
            last_id: 0,
            random,
            sample_rate: 1.0,
        }
    }

    pub fn get(&self, id: u32) -> Option<&TurnState<Question>> {
        self.list.iter().rfind(|turn| turn.id == id)
    }

    pub fn get_mut(&mut self, id: u32) -> Option<&mut TurnState<Question>> {
        self.list.iter_mut().rfind(|turn| turn.id == id)
    }

    pub fn all(&mut self) -> &mut [TurnState<Question>] {
        &mut self.list
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Opens a turn for a gesture. Enter makes a click, and a click makes a submit. Such a derived
    /// event is the same gesture again, and opens no turn.
    pub fn open(
        &mut self,
        gesture: Gesture,
        origin: GestureOrigin,
    ) -> Option<&mut TurnState<Question>> {
        if gesture.intent == Intent::Stop {
            let waiting = self
                .list
                .iter_mut()
                .rfind(|turn| turn.sent_at.is_some() && turn.gesture.is_some());
            if let Some(turn) = waiting {
                turn.stopped_at.get_or_insert(gesture.at);
            }
        }
        if let Some(index) = self.latest_with_gesture()
            && let turn = &mut self.list[index]
            && let Some(first) = &mut turn.gesture
            && origin == GestureOrigin::Derived
            && gesture.at - first.at < SHORT_WINDOW_MS
            && (turn.requests == 0 || gesture.at - first.at < CHAINED_MS)
        {
            first.intent = first.intent.max(gesture.intent);
            return None;
        }
        Some(self.push(Some(gesture)))
    }

    /// The turn of a request that starts now. `name` is the `turn_id` that the app gave it, if any.
    pub fn assign_request(
        &mut self,
        now: f64,
        route: &str,
        name: Option<&str>,
    ) -> &mut TurnState<Question> {
        let has_name = |turn: &TurnState<Question>| {
            let mut names = turn.attempts.iter().map(|attempt| attempt.name.as_deref());
            name.is_some() && names.any(|other| other == name)
        };
        let named = self.list.iter().rposition(has_name);
        match named.or_else(|| self.cause_of(now, route)) {
            Some(index) => &mut self.list[index],
            None => self.push(None),
        }
    }

    /// Returns the turn whose answer a shared connection would be carrying now.
    pub fn on_shared_connection(&self, now: f64) -> Option<&TurnState<Question>> {
        let mut latest = None;
        for turn in self.list.iter().rev() {
            let is_recent = turn
                .gesture
                .is_some_and(|gesture| now - gesture.at < MAX_TURN_MS);
            if !is_recent || turn.sent_at.is_none() {
                continue;
            }
            // A click on some button does not take the answer from a question that still waits.
            if turn.is_send() && !turn.is_over() {
                return Some(turn);
            }
            latest.get_or_insert(turn);
            if turn.is_send() {
                break;
            }
        }
        latest
    }

    /// When the earliest sampled turn was asked that still waits for its answer. The page must be
    /// watched while there is one.
    pub fn waiting_since(&self, now: f64) -> Option<f64> {
        let is_waiting = |turn: &&TurnState<Question>| {
            let is_expecting = turn.is_open(now) || turn.expects_follow_up(now, "");
            turn.is_sampled && !turn.is_over() && is_expecting
        };
        let waiting = self.list.iter().filter(is_waiting);
        waiting.filter_map(TurnState::asked_at).next()
    }

    /// When the person last clicked or pressed Enter, up to a time.
    pub fn last_gesture_before(&self, at: f64) -> Option<f64> {
        let gestures = self.list.iter().filter_map(|turn| turn.gesture);
        gestures.map(|gesture| gesture.at).rfind(|&time| time <= at)
    }

    fn latest_with_gesture(&self) -> Option<usize> {
        self.list.iter().rposition(|turn| turn.gesture.is_some())
    }

    /// Returns the index of the turn that caused a request which starts now.
    fn cause_of(&self, now: f64, route: &str) -> Option<usize> {
        let may_go_on = |turn: &TurnState<Question>| {
            turn.is_waiting(now, route)
                || turn.expects_follow_up(now, route)
                || (turn.has_model_request() && now - turn.active_at < BACKGROUND_WINDOW_MS)
        };
        let fresh = self.latest_with_gesture();
        let Some(fresh) = fresh.filter(|&index| self.list[index].is_open(now)) else {
            return self.list.iter().rposition(may_go_on);
        };
        if let Some(earlier) = self.list[..fresh].iter().rposition(may_go_on)
            && !self.list[fresh].takes_over_from(&self.list[earlier], now, route)
        {
            return Some(earlier);
        }
        Some(fresh)
    }

    fn push(&mut self, gesture: Option<Gesture>) -> &mut TurnState<Question> {
        self.make_room();
        self.last_id += 1;
        let random = (self.random)();
        self.list.push_mut(TurnState {
            id: self.last_id,
            random,
            is_sampled: random < self.sample_rate,
            gesture,
            question: None,
            sent_at: None,
            stopped_at: None,
            was_searched: false,
            requests: 0,
            active_at: f64::NEG_INFINITY,
            attempts: Vec::new(),
        })
    }

    /// Forgets a turn that has no answer under way, and if possible one that never asked anything.
    fn make_room(&mut self) {
        while self.list.len() >= MAX_TURNS {
            let latest = self.latest_with_gesture().map(|index| self.list[index].id);
            let is_done = |turn: &TurnState<Question>| {
                Some(turn.id) != latest && turn.attempts.iter().all(|attempt| attempt.is_recorded)
            };
            let is_empty = |turn: &TurnState<Question>| {
                is_done(turn) && turn.attempts.is_empty() && !turn.is_send()
            };
            let empty = self.list.iter().position(is_empty);
            let Some(index) = empty.or_else(|| self.list.iter().position(is_done)) else {
                return;
            };
            self.list.remove(index);
        }
    }
}
