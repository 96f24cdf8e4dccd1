//! A vote of the lab's blind comparison, as a page sends it and a collector keeps it.

use serde::{Deserialize, Serialize};

const MAX_TEXT_BYTES: usize = 100;

/// One person's answer in one round. A collector stores it as JSON, so these names are a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    /// A random name for the vote.
    pub id: String,
    /// When it was cast, by the voter's clock.
    pub time: String,
    /// A random name for the person. A browser keeps it until somebody else takes over.
    pub voter: String,
    /// Identifies the stream, the texts, the look and both panes. Only votes with the same `test`
    /// are counted together.
    pub test: String,
    /// The `variant` labels of the two panes.
    pub variants: [String; 2],
    /// The variant that was shown first, as an index into `variants`.
    pub shown_first: usize,
    /// The variant that felt faster, as an index into `variants`.
    pub felt_faster: usize,
}

impl Vote {
    /// Checks that the lab could have sent this vote. The error names the first rule that it breaks.
    pub fn check(&self) -> Result<(), String> {
        let names = [&self.id, &self.time, &self.voter, &self.test];
        let mut texts = names.into_iter().chain(&self.variants);
        if texts.any(|text| text.is_empty() || text.len() > MAX_TEXT_BYTES) {
            return Err(format!("each text must have 1 to {MAX_TEXT_BYTES} bytes"));
        }
        if self.shown_first.max(self.felt_faster) > 1 {
            return Err("`shown_first` and `felt_faster` must be 0 or 1".into());
        }
        Ok(())
    }
}
