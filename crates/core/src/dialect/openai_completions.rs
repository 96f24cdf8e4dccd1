//! OpenAI's older completions: as chat, but the answer is `choices[].text`.

use super::{Dialect, Event, Output, openai_chat};

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-completions",
    signs: "object=text_completion choices.0.text&id|model|choices.0.index|choices.0.finish_reason",
    read,
    marks_its_end: true,
};

fn read(event: &Event, out: &mut Output) {
    openai_chat::read_chunk(event, out, |choice, out| {
        out.add_content(choice.get("text"))
    });
}
