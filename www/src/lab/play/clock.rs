//! The position of the playhead. The clock never reads the time itself: callers pass it in.

#[derive(Clone, Copy)]
pub struct Clock {
    position_ms: f64,
    /// When the playhead was at that position. It is `None` while the playhead stands still.
    since: Option<f64>,
    speed: f64,
}

impl Clock {
    pub fn standing_at(position_ms: f64) -> Self {
        Self {
            position_ms,
            since: None,
            speed: 1.0,
        }
    }

    pub fn running_from(position_ms: f64, now: f64, speed: f64) -> Self {
        Self {
            position_ms,
            since: Some(now),
            speed,
        }
    }

    pub fn at_ms(self, now: f64) -> f64 {
        match self.since {
            Some(since) => self.position_ms + (now - since) * self.speed,
            None => self.position_ms,
        }
    }

    /// How long it takes to get to a position.
    pub fn ms_until(self, position_ms: f64, now: f64) -> f64 {
        ((position_ms - self.at_ms(now)) / self.speed).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Clock;

    #[test]
    fn slow_motion_stretches_the_time_to_a_position() {
        let clock = Clock::running_from(100.0, 5000.0, 0.25);
        assert_eq!(
            (clock.at_ms(5400.0), clock.ms_until(300.0, 5400.0)),
            (200.0, 400.0)
        );
        assert_eq!(Clock::standing_at(70.0).at_ms(9000.0), 70.0);
    }
}
