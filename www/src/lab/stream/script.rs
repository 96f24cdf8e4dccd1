//! A stream, written down: its two texts, and how far each has come at each chunk.

use serde_json::json;

/// One read from the network. The ends are byte positions in the script's texts. A chunk that moves neither is part
/// of a tool call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Chunk {
    pub at_ms: f64,
    pub reasoning_end: usize,
    pub answer_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub at_ms: f64,
    pub finish: Finish,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finish {
    /// The answer is as it was written.
    Whole,
    /// The answer was cut or repeated to a length, so it may stop inside Markdown syntax.
    Cut,
    Failed,
    /// The person gave up. The pane stays as they last saw it.
    GaveUp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub reasoning: String,
    pub answer: String,
    pub chunks: Vec<Chunk>,
    /// The end is `None` while a live stream is open.
    pub end: Option<End>,
    /// When the model began to work on something other than the answer, where no chunk shows it.
    pub hidden_from_ms: Option<f64>,
}

impl Script {
    /// Adds text. What comes at the same moment is one chunk.
    pub fn push(&mut self, at_ms: f64, reasoning: &str, answer: &str) {
        self.reasoning.push_str(reasoning);
        self.answer.push_str(answer);
        self.chunks.pop_if(|last| last.at_ms == at_ms);
        self.chunks.push(Chunk {
            at_ms,
            reasoning_end: self.reasoning.len(),
            answer_end: self.answer.len(),
        });
    }

    /// How many chunks have come by then.
    pub fn count_at(&self, at_ms: f64) -> usize {
        self.chunks.partition_point(|chunk| chunk.at_ms <= at_ms)
    }

    /// How far the texts had come before the chunk with this index.
    pub fn before(&self, index: usize) -> Chunk {
        match index {
            0 => Chunk::default(),
            _ => self.chunks[index - 1],
        }
    }

    /// How far the texts have come by then.
    pub fn progress_at(&self, at_ms: f64) -> Chunk {
        self.before(self.count_at(at_ms))
    }

    /// When the latest chunk came, or 0 if there is none.
    pub fn last_chunk_ms(&self) -> f64 {
        self.chunks.last().map_or(0.0, |chunk| chunk.at_ms)
    }

    /// The reasoning and the answer text of one chunk.
    pub fn texts(&self, index: usize) -> (&str, &str) {
        let from = self.before(index);
        let to = self.chunks[index];
        (
            &self.reasoning[from.reasoning_end..to.reasoning_end],
            &self.answer[from.answer_end..to.answer_end],
        )
    }

    pub fn first_answer_ms(&self) -> Option<f64> {
        self.chunks
            .iter()
            .find(|chunk| chunk.answer_end > 0)
            .map(|chunk| chunk.at_ms)
    }

    /// Returns `None` while a live stream is open.
    pub fn finish(&self) -> Option<Finish> {
        self.end.map(|end| end.finish)
    }

    /// The time of the end, or of the latest chunk while the stream is open.
    pub fn last_ms(&self) -> f64 {
        match self.end {
            Some(end) => end.at_ms,
            None => self.last_chunk_ms(),
        }
    }

    /// A chunk as OpenAI's chat dialect would send it, for the kit.
    pub fn event(&self, index: usize) -> String {
        let delta = match self.texts(index) {
            ("", "") => json!({"tool_calls": [{"index": 0, "function": {"arguments": "0"}}]}),
            (reasoning, answer) => json!({"reasoning_content": reasoning, "content": answer}),
        };
        format!(
            "data: {}\n\n",
            json!({"choices": [{"index": 0, "delta": delta}]})
        )
    }
}

impl End {
    pub fn event(self) -> &'static str {
        match self.finish {
            Finish::Whole | Finish::Cut => "data: [DONE]\n\n",
            Finish::Failed => "data: {\"error\":{\"type\":\"played\"}}\n\n",
            Finish::GaveUp => "",
        }
    }
}

#[cfg(test)]
impl Script {
    /// The record that the core makes of this stream if every chunk arrives on time.
    pub fn record(&self) -> firstink_core::Record {
        use firstink_core::{Ending, Millis, Options, Timeline};
        let mut timeline = Timeline::new(Options::default());
        let end = self.end.unwrap();
        for (index, chunk) in self.chunks.iter().enumerate() {
            timeline.chunk(Millis(chunk.at_ms), self.event(index).as_bytes());
        }
        timeline.chunk(Millis(end.at_ms), end.event().as_bytes());
        timeline.finish(Millis(end.at_ms), Ending::Closed)
    }
}
