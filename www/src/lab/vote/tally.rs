//! From votes to what can be concluded.

use std::collections::BTreeSet;

use firstink_formats::Vote;

/// For a 95% interval.
const Z: f64 = 1.959_964;

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub test: String,
    pub variants: [String; 2],
    pub wins: [usize; 2],
    pub voters: usize,
    /// How often the one that was shown first won.
    pub first_wins: usize,
}

/// One for each test, the latest first.
pub fn tallies(votes: &[Vote]) -> Vec<Tally> {
    let mut sorted: Vec<_> = votes.iter().enumerate().collect();
    sorted.sort_by_key(|(_, vote)| &vote.test);
    let mut tests: Vec<_> = sorted.chunk_by(|(_, a), (_, b)| a.test == b.test).collect();
    tests.sort_by_key(|test| test.last().map(|(index, _)| votes.len() - index));
    let tally = |test: &[(usize, &Vote)]| Tally {
        test: test[0].1.test.clone(),
        variants: test[0].1.variants.clone(),
        wins: [0, 1].map(|side| {
            test.iter()
                .filter(|(_, vote)| vote.felt_faster == side)
                .count()
        }),
        voters: test
            .iter()
            .map(|(_, vote)| &vote.voter)
            .collect::<BTreeSet<_>>()
            .len(),
        first_wins: test
            .iter()
            .filter(|(_, vote)| vote.felt_faster == vote.shown_first)
            .count(),
    };
    tests.into_iter().map(tally).collect()
}

impl Tally {
    pub fn count(&self) -> usize {
        self.wins[0] + self.wins[1]
    }

    /// The side with more votes.
    pub fn leader(&self) -> usize {
        usize::from(self.wins[1] > self.wins[0])
    }

    /// The leader's share in percent, between the ends of its Wilson interval.
    pub fn percents(&self) -> [f64; 3] {
        let count = self.count() as f64;
        let share = self.wins[self.leader()] as f64 / count;
        let middle = share + Z * Z / (2.0 * count);
        let reach = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
        let end = |sign: f64| (middle + sign * reach) / (1.0 + Z * Z / count);
        [end(-1.0), share, end(1.0)].map(|share| share * 100.0)
    }

    pub fn is_clear(&self) -> bool {
        self.percents()[0] > 50.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn votes(test: &str, wins: [usize; 2]) -> Vec<Vote> {
        let vote = |felt_faster| Vote {
            id: String::new(),
            time: String::new(),
            voter: "p".into(),
            test: test.into(),
            variants: ["x".into(), "y".into()],
            shown_first: 0,
            felt_faster,
        };
        [vec![vote(0); wins[0]], vec![vote(1); wins[1]]].concat()
    }

    #[test]
    fn the_interval_is_wilsons_and_tests_are_counted_apart() {
        let found = tallies(
            &[
                votes("t1", [2, 8]),
                votes("t2", [15, 5]),
                votes("t3", [1, 0]),
            ]
            .concat(),
        );
        let summary = |tally: &Tally| {
            (
                tally.leader(),
                tally.percents().map(|it| (it * 10.0).round()),
                tally.is_clear(),
            )
        };
        assert_eq!(
            found.iter().map(summary).collect::<Vec<_>>(),
            [
                (0, [207.0, 1000.0, 1000.0], false),
                (0, [531.0, 750.0, 888.0], true),
                (1, [490.0, 800.0, 943.0], false)
            ]
        );
        assert_eq!((found[2].voters, found[2].first_wins), (1, 2));
    }
}
