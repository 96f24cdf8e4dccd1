//! Notices when the page's own time cannot be trusted. A blocked main thread stamps chunks late,
//! which looks like a stall of the server; a sleeping laptop makes durations meaningless.

/// How often the timer should beat.
pub const BEAT_MS: f64 = 20.0;

/// A silence longer than this means that a long task blocked the main thread.
const BLOCKED_MS: f64 = 55.0;

/// A silence longer than this means that the device slept. A hidden tab may get only one timer a
/// minute, so it has a higher threshold.
const ASLEEP_MS: f64 = 30_000.0;
const ASLEEP_WHILE_HIDDEN_MS: f64 = 90_000.0;

/// The wall clock may drift this far from the page's between two beats.
const DRIFT_MS: f64 = 2_000.0;

#[derive(Debug, PartialEq)]
pub enum ClockEvent {
    Blocked {
        ms: f64,
    },
    /// Nothing measured after `since` can be believed.
    Jumped {
        since: f64,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Visible,
    Hidden,
}

pub struct Heartbeat {
    last_at: f64,
    wall_offset_ms: f64,
    /// Timers of a hidden page are slowed down, so their lateness means nothing.
    was_hidden: bool,
}

impl Heartbeat {
    pub fn new(now: f64, wall_offset_ms: f64, visibility: Visibility) -> Self {
        Self {
            last_at: now,
            wall_offset_ms,
            was_hidden: visibility == Visibility::Hidden,
        }
    }

    /// Notes that the main thread is running. Chunks call this too, because after a block a chunk can
    /// be handled before the delayed timer.
    #[inline]
    pub fn pulse(&mut self, now: f64) -> Option<ClockEvent> {
        let since = self.last_at;
        let silence_ms = now - since;
        self.last_at = since.max(now);
        if silence_ms <= BLOCKED_MS {
            return None;
        }
        let asleep_ms = if self.was_hidden {
            ASLEEP_WHILE_HIDDEN_MS
        } else {
            ASLEEP_MS
        };
        if silence_ms > asleep_ms {
            return Some(ClockEvent::Jumped { since });
        }
        if self.was_hidden {
            return None;
        }
        let ms = silence_ms - BEAT_MS / 2.0;
        Some(ClockEvent::Blocked { ms })
    }

    /// Notes a beat of the timer, and also checks the wall clock. Some systems stop the page's clock
    /// during sleep, and then only the wall clock shows it.
    pub fn beat(
        &mut self,
        now: f64,
        wall_offset_ms: f64,
        visibility: Visibility,
    ) -> Option<ClockEvent> {
        let since = self.last_at - BEAT_MS;
        let drift_ms = wall_offset_ms - self.wall_offset_ms;
        self.wall_offset_ms = wall_offset_ms;
        let event = self.pulse(now);
        self.was_hidden = visibility == Visibility::Hidden;
        if drift_ms.abs() > DRIFT_MS {
            Some(ClockEvent::Jumped { since })
        } else {
            event
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Visibility::{Hidden, Visible};
    use super::{ClockEvent, Heartbeat};

    #[test]
    fn a_block_is_reported_once_by_whatever_runs_first() {
        let mut heartbeat = Heartbeat::new(0.0, 0.0, Visible);
        assert_eq!(heartbeat.beat(25.0, 0.0, Visible), None);
        assert_eq!(
            heartbeat.pulse(335.0),
            Some(ClockEvent::Blocked { ms: 300.0 })
        );
        assert_eq!(heartbeat.beat(336.0, 0.0, Visible), None);
    }

    #[test]
    fn slow_timers_of_a_hidden_page_are_no_block() {
        assert_eq!(
            Heartbeat::new(0.0, 0.0, Hidden).beat(60_000.0, 0.0, Visible),
            None
        );
    }

    #[test]
    fn sleep_shows_in_either_clock() {
        let jumped = |since| Some(ClockEvent::Jumped { since });
        assert_eq!(
            Heartbeat::new(100.0, 0.0, Visible).beat(3_600_000.0, 0.0, Visible),
            jumped(100.0)
        );
        assert_eq!(
            Heartbeat::new(100.0, 0.0, Visible).beat(120.0, 3_600_000.0, Visible),
            jumped(80.0)
        );
    }
}
