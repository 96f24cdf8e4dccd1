//! `<think>…</think>` at the start of an answer is reasoning. A tag may be split over events.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    /// From here on, tags are ordinary text.
    Answer,
}

#[derive(Default)]
pub(crate) struct ThinkTags {
    place: Place,
    /// How many bytes of the awaited tag have come. They are held back.
    matched: usize,
}

impl ThinkTags {
    /// Sorts `content[from..]`, which is new, into answer and reasoning.
    pub fn sort(&mut self, from: usize, content: &mut String, reasoning: &mut String) {
        if self.place == Place::Answer {
            return;
        }
        let all = std::mem::take(content);
        let (old, new) = all.split_at_checked(from).unwrap_or_default();
        content.push_str(old);
        for character in new.chars() {
            if self.place != Place::Answer && !self.continues_tag(character) {
                let is_leading_space = self.matched == 0 && character.is_ascii_whitespace();
                self.release(content, reasoning);
                if self.place == Place::Start && !is_leading_space {
                    self.place = Place::Answer;
                }
            }
            match self.place {
                Place::Answer => content.push(character),
                _ if self.continues_tag(character) => self.advance(),
                Place::Start => content.push(character),
                Place::Inside => reasoning.push(character),
            }
        }
    }

    /// Takes all that follows for the answer.
    pub fn pass_over(&mut self) {
        self.place = Place::Answer;
    }

    /// Gives back what looked like the start of a tag.
    pub fn release(&mut self, content: &mut String, reasoning: &mut String) {
        let text = if self.place == Place::Inside {
            reasoning
        } else {
            content
        };
        text.push_str(self.awaited().get(..self.matched).unwrap_or_default());
        self.matched = 0;
    }

    /// Whether text is held back that may yet turn out to be the start of the answer.
    pub fn holds_the_start(&self) -> bool {
        self.place == Place::Start && self.matched > 0
    }

    fn awaited(&self) -> &'static str {
        if self.place == Place::Inside {
            CLOSE
        } else {
            OPEN
        }
    }

    fn continues_tag(&self, character: char) -> bool {
        self.awaited()
            .as_bytes()
            .get(self.matched)
            .is_some_and(|&byte| char::from(byte) == character)
    }

    fn advance(&mut self) {
        self.matched += 1;
        if self.matched == self.awaited().len() {
            self.place = if self.place == Place::Start {
                Place::Inside
            } else {
                Place::Answer
            };
            self.matched = 0;
        }
    }
}
