//! Simulates a model: turns a scenario into the script of its stream.

use super::script::{End, Finish, Script};
use super::tokens::{repeatable, tokens};
use crate::lab::setup::{PromptCache, Scenario};

/// This absorbs rounding errors where sums of times are compared.
const EPSILON_MS: f64 = 1e-6;

/// One token as the model writes it.
struct Token<'a> {
    at_ms: f64,
    reasoning: &'a str,
    answer: &'a str,
}

pub fn script(scenario: &Scenario, reasoning: &str, answer: &str, cache: PromptCache) -> Script {
    let answer_tokens = match scenario.answer_tokens {
        0 => tokens(answer.trim()).len(),
        count => count as usize,
    };
    let reasoning = repeatable(reasoning);
    let answer = repeatable(answer);
    let mut model = Model {
        scenario,
        tokens: Vec::new(),
        now_ms: scenario.first_token_ms(cache),
    };
    let mut script = Script::default();
    if scenario.hides_reasoning && scenario.reasoning_tokens > 0 {
        script.hidden_from_ms = Some(model.now_ms);
    }

    model.write_tool_steps(&reasoning);
    model.write_reasoning(&reasoning);
    model.write_answer(&answer, answer_tokens);

    // A buffering proxy passes a batch on when the batch's last token has come.
    for batch in model.tokens.chunks(scenario.held_tokens.max(1) as usize) {
        let at_ms = batch.last().map_or(0.0, |last| last.at_ms);
        for token in batch {
            script.push(at_ms, token.reasoning, token.answer);
        }
    }
    let finish = if scenario.sent_percent < 100 {
        Finish::Failed
    } else if scenario.answer_tokens == 0 {
        Finish::Whole
    } else {
        Finish::Cut
    };
    script.end = Some(End {
        at_ms: model.now_ms,
        finish,
    });
    script
}

struct Model<'a> {
    scenario: &'a Scenario,
    tokens: Vec<Token<'a>>,
    /// When the next token is due.
    now_ms: f64,
}

impl<'a> Model<'a> {
    fn token_ms(&self) -> f64 {
        1000.0 / f64::from(self.scenario.tokens_per_s)
    }

    /// Each step says in one sentence what it does, and then writes its tool call.
    fn write_tool_steps(&mut self, reasoning: &'a str) {
        let scenario = self.scenario;
        let paragraphs = reasoning.split_inclusive("\n\n").cycle();
        for paragraph in paragraphs.take(scenario.tool_steps as usize) {
            let mut texts = Vec::new();
            if !scenario.hides_reasoning {
                let sentence = paragraph
                    .split_inclusive(['.', '。'])
                    .next()
                    .unwrap_or_default();
                texts = tokens(sentence);
                texts.push("\n\n");
            }
            // The tokens of a tool call have no text.
            texts.resize(scenario.step_tokens as usize, "");
            for text in texts {
                self.write_token(text, "");
            }
            // From its second call on, an agent has its prompt cached.
            self.now_ms += scenario.first_token_ms(PromptCache::Warm);
        }
    }

    fn write_reasoning(&mut self, reasoning: &'a str) {
        let count = self.scenario.reasoning_tokens;
        if self.scenario.hides_reasoning {
            self.now_ms += f64::from(count) * self.token_ms();
            return;
        }
        for text in tokens(reasoning).into_iter().cycle().take(count as usize) {
            self.write_token(text, "");
        }
    }

    /// Writes an answer of `length` tokens, or as much of it as comes before an error.
    fn write_answer(&mut self, answer: &'a str, length: usize) {
        let sent = length * self.scenario.sent_percent as usize / 100;
        let texts = tokens(answer).into_iter().cycle().take(sent);
        for (index, text) in texts.enumerate() {
            if index == self.scenario.stall_after as usize {
                self.now_ms += f64::from(self.scenario.stall_ms);
            }
            self.write_token("", text);
        }
    }

    /// A burst is sent when its first token is due, which keeps both the time to the first token and
    /// the average pace.
    fn write_token(&mut self, reasoning: &'a str, answer: &'a str) {
        let burst_ms = f64::from(self.scenario.burst_tokens) * self.token_ms();
        let mut at_ms = self.now_ms;
        if let Some(last) = self.tokens.last() {
            let is_within_burst = self.now_ms - last.at_ms < burst_ms - EPSILON_MS;
            let is_same_kind = last.answer.is_empty() == answer.is_empty();
            if is_within_burst && is_same_kind {
                at_ms = last.at_ms;
            }
        }
        self.tokens.push(Token {
            at_ms,
            reasoning,
            answer,
        });
        self.now_ms += self.token_ms();
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::Field::{self, *};

    use super::*;
    use crate::lab::setup::{PRESETS, Texts};

    fn play(scenario: &Scenario, cache: PromptCache) -> Script {
        script(
            scenario,
            &Texts::default().reasoning,
            &Texts::default().answer,
            cache,
        )
    }

    fn preset(name: &str) -> Scenario {
        PRESETS
            .iter()
            .find(|preset| preset.name == name)
            .unwrap()
            .scenario()
    }

    fn figures<const N: usize>(script: &Script, fields: [Field; N]) -> [Option<i64>; N] {
        fields.map(|field| {
            script
                .record()
                .number(field)
                .map(|figure| figure.round() as i64)
        })
    }

    #[test]
    fn each_preset_streams_as_its_name_says() {
        for (name, expected) in [
            ("Fast chat", [Some(350), None, Some(350), Some(11)]),
            (
                "Reasoning model",
                [Some(500), Some(500), Some(3833), Some(17)],
            ),
            ("Hidden reasoning", [Some(3833), None, Some(3833), Some(17)]),
            (
                "120k cold and warm",
                [Some(6350), None, Some(6350), Some(17)],
            ),
            ("Bursty", [Some(500), None, Some(500), Some(333)]),
            ("3 s stall", [Some(500), None, Some(500), Some(3017)]),
            ("Agent steps", [Some(400), Some(400), Some(6000), Some(417)]),
        ] {
            let found = figures(
                &play(&preset(name), PromptCache::Cold),
                [FirstTokenMs, FirstReasoningMs, FirstContentMs, GapMaxMs],
            );
            assert_eq!(found, expected, "{name}");
        }
        assert_eq!(
            figures(
                &play(&preset("120k cold and warm"), PromptCache::Warm),
                [FirstContentMs]
            ),
            [Some(650)]
        );
    }

    #[test]
    fn a_proxy_holds_the_whole_text_until_its_last_token() {
        let held = play(&preset("Buffering proxy"), PromptCache::Cold);
        let free = play(&Scenario::default(), PromptCache::Cold);
        assert_eq!(held.chunks, [*free.chunks.last().unwrap()]);
        assert_eq!(held.answer, Texts::default().answer.trim());
    }

    #[test]
    fn an_error_comes_after_half_of_the_tokens() {
        let script = play(
            &Scenario {
                answer_tokens: 4000,
                ..preset("Error midway")
            },
            PromptCache::Cold,
        );
        assert_eq!(
            (script.chunks.len(), script.record().text(Outcome)),
            (2000, Some("error"))
        );
    }

    #[test]
    fn an_empty_answer_is_a_stream_without_chunks() {
        assert_eq!(
            script(&Scenario::default(), "", " ", PromptCache::Cold).chunks,
            []
        );
    }
}
