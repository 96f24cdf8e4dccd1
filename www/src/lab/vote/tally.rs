//! From votes to what can be concluded.

use std::collections::BTreeMap;

use firstink_analysis::Proportion;
use firstink_formats::Vote;

/// The votes on one test. A side is an index into `variants`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub test: String,
    pub variants: [String; 2],
    /// Each voter's votes for each side.
    by_voter: BTreeMap<String, [usize; 2]>,
    /// How often the side that was shown first won.
    pub first_wins: usize,
}

/// One for each test, the test with the latest vote first.
pub fn tallies(votes: &[Vote]) -> Vec<Tally> {
    let mut tallies: Vec<Tally> = Vec::new();
    for vote in votes.iter().rev() {
        match tallies.iter_mut().find(|tally| tally.test == vote.test) {
            Some(tally) => tally.add(vote),
            None => tallies.push(Tally::starting_with(vote)),
        }
    }
    tallies
}

impl Tally {
    fn starting_with(vote: &Vote) -> Self {
        let mut tally = Self {
            test: vote.test.clone(),
            variants: vote.variants.clone(),
            by_voter: BTreeMap::new(),
            first_wins: 0,
        };
        tally.add(vote);
        tally
    }

    fn add(&mut self, vote: &Vote) {
        // A sheet that was filled in by hand may name no voters. Each row is then one person's.
        let voter = if vote.voter.is_empty() {
            &vote.id
        } else {
            &vote.voter
        };
        self.by_voter.entry(voter.clone()).or_default()[vote.felt_faster] += 1;
        if vote.felt_faster == vote.shown_first {
            self.first_wins += 1;
        }
    }

    pub fn votes_for(&self, side: usize) -> usize {
        self.by_voter.values().map(|votes| votes[side]).sum()
    }

    pub fn vote_count(&self) -> usize {
        self.votes_for(0) + self.votes_for(1)
    }

    pub fn voter_count(&self) -> usize {
        self.by_voter.len()
    }

    /// The side that more voters prefer.
    pub fn leader(&self) -> usize {
        if self.share_of(1) > 0.5 { 1 } else { 0 }
    }

    /// The share of the voters who prefer the leader, with its 95% interval.
    pub fn lead(&self) -> Proportion {
        Proportion::wilson(self.share_of(self.leader()), self.voter_count() as f64)
    }

    pub fn has_winner(&self) -> bool {
        self.lead().low > 0.5
    }

    /// One person's votes are not independent. So each voter counts once, split as their votes are.
    fn share_of(&self, side: usize) -> f64 {
        let own_share = |votes: &[usize; 2]| votes[side] as f64 / (votes[0] + votes[1]) as f64;
        self.by_voter.values().map(own_share).sum::<f64>() / self.voter_count() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vote(test: &str, voter: &str, felt_faster: usize) -> Vote {
        Vote {
            id: String::new(),
            time: String::new(),
            voter: voter.into(),
            test: test.into(),
            variants: ["x".into(), "y".into()],
            shown_first: 0,
            felt_faster,
        }
    }

    /// Each from another voter.
    fn votes(test: &str, [for_x, for_y]: [usize; 2]) -> Vec<Vote> {
        let sides = [vec![0; for_x], vec![1; for_y]].concat();
        let numbered = sides.into_iter().enumerate();
        numbered
            .map(|(voter, side)| vote(test, &voter.to_string(), side))
            .collect()
    }

    /// The leader, its interval in thousandths, and whether it has won.
    fn summary(tally: &Tally) -> (usize, [f64; 3], bool) {
        let Proportion { low, share, high } = tally.lead();
        let thousandths = [low, share, high].map(|it| (it * 1000.0).round());
        (tally.leader(), thousandths, tally.has_winner())
    }

    #[test]
    fn the_interval_is_wilsons_and_tests_are_counted_apart() {
        let all = [
            votes("t1", [2, 8]),
            votes("t2", [15, 5]),
            votes("t3", [1, 0]),
        ];
        let found = tallies(&all.concat());
        assert_eq!(
            found.iter().map(summary).collect::<Vec<_>>(),
            [
                (0, [207.0, 1000.0, 1000.0], false),
                (0, [531.0, 750.0, 888.0], true),
                (1, [490.0, 800.0, 943.0], false)
            ]
        );
        assert_eq!((found[2].voter_count(), found[2].first_wins), (10, 2));
    }

    #[test]
    fn one_person_who_votes_again_and_again_decides_nothing() {
        let eager = vec![vote("t", "eager", 1); 50];
        assert!(!tallies(&eager)[0].has_winner());

        let tally = &tallies(&[votes("t", [15, 4]), eager].concat())[0];
        assert_eq!(summary(tally), (0, [531.0, 750.0, 888.0], true));
        assert_eq!((tally.votes_for(1), tally.voter_count()), (54, 20));
    }
}
