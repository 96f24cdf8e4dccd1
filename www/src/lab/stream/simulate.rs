//! From a scenario to its script.

use super::script::{End, Finish, Script};
use super::tokens::{repeatable, tokens};
use crate::lab::setup::Scenario;

/// One token as the model writes it.
struct Token<'a> {
    at_ms: f64,
    reasoning: &'a str,
    answer: &'a str,
}

pub fn script(scenario: &Scenario, reasoning: &str, answer: &str, is_warm: bool) -> Script {
    let written = match scenario.answer_tokens {
        0 => tokens(answer.trim()).len(),
        count => count as usize,
    };
    let (reasoning, answer) = (repeatable(reasoning), repeatable(answer));
    let mut model = Model {
        scenario,
        tokens: Vec::new(),
        now_ms: scenario.first_token_ms(is_warm),
    };
    let mut script = Script::default();
    if scenario.hides_reasoning && scenario.reasoning_tokens > 0 {
        script.hidden_from_ms = Some(model.now_ms);
    }

    // Each step says in one line what it does, and then writes its tool call.
    let lines: Vec<_> = reasoning.split_inclusive("\n\n").collect();
    for line in lines.iter().cycle().take(scenario.tool_steps as usize) {
        let sentence = line.split_inclusive(['.', '。']).next().unwrap_or_default();
        let said = tokens(sentence)
            .into_iter()
            .chain(["\n\n"])
            .filter(|_| !scenario.hides_reasoning);
        model.write(
            said.chain(std::iter::repeat(""))
                .take(scenario.step_tokens as usize)
                .map(|text| (text, "")),
        );
        // From its second call on, an agent has its prompt cached.
        model.now_ms += scenario.first_token_ms(true);
    }
    if scenario.hides_reasoning {
        model.now_ms += f64::from(scenario.reasoning_tokens) * model.token_ms();
    } else {
        model.write(
            tokens(&reasoning)
                .into_iter()
                .cycle()
                .take(scenario.reasoning_tokens as usize)
                .map(|text| (text, "")),
        );
    }

    let sent = written * scenario.sent_percent as usize / 100;
    let mut answer = tokens(&answer)
        .into_iter()
        .cycle()
        .take(sent)
        .map(|text| ("", text));
    model.write(answer.by_ref().take(scenario.stall_after as usize));
    if sent > scenario.stall_after as usize {
        model.now_ms += f64::from(scenario.stall_ms);
    }
    model.write(answer);

    for held in model.tokens.chunks(scenario.held_tokens.max(1) as usize) {
        let at_ms = held.last().map_or(0.0, |last| last.at_ms);
        held.iter()
            .for_each(|token| script.push(at_ms, token.reasoning, token.answer));
    }
    let finish = match scenario.answer_tokens {
        _ if scenario.sent_percent < 100 => Finish::Failed,
        0 => Finish::Whole,
        _ => Finish::Cut,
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

    /// Writes tokens without a break. A burst is sent when its first token is due, which keeps both
    /// the time to the first token and the average pace.
    fn write(&mut self, texts: impl Iterator<Item = (&'a str, &'a str)>) {
        let burst = self.scenario.burst_tokens as usize;
        for (reasoning, answer) in texts {
            let joins = self.tokens.last().filter(|last| {
                let is_unbroken = self.now_ms - last.at_ms < burst as f64 * self.token_ms() - 1e-6;
                is_unbroken && last.answer.is_empty() == answer.is_empty()
            });
            self.tokens.push(Token {
                at_ms: joins.map_or(self.now_ms, |last| last.at_ms),
                reasoning,
                answer,
            });
            self.now_ms += self.token_ms();
        }
    }
}

#[cfg(test)]
mod tests {
    use firstink_core::Field::{self, *};

    use super::*;
    use crate::lab::setup::{PRESETS, Texts};

    fn play(scenario: &Scenario, is_warm: bool) -> Script {
        script(
            scenario,
            &Texts::default().reasoning,
            &Texts::default().answer,
            is_warm,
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
                &play(&preset(name), false),
                [FirstTokenMs, FirstReasoningMs, FirstContentMs, GapMaxMs],
            );
            assert_eq!(found, expected, "{name}");
        }
        assert_eq!(
            figures(&play(&preset("120k cold and warm"), true), [FirstContentMs]),
            [Some(650)]
        );
    }

    #[test]
    fn a_proxy_holds_the_whole_text_until_its_last_token() {
        let (held, free) = (
            play(&preset("Buffering proxy"), false),
            play(&Scenario::default(), false),
        );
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
            false,
        );
        assert_eq!(
            (script.chunks.len(), script.record().text(Outcome)),
            (2000, Some("error"))
        );
    }

    #[test]
    fn an_empty_answer_is_a_stream_without_chunks() {
        assert_eq!(script(&Scenario::default(), "", " ", false).chunks, []);
    }
}
