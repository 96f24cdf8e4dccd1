//! OpenAI's older completions: as chat, but the answer is `choices[].text`.

use super::definition::Dialect;
use super::event::Event;
use super::openai_chat;
use super::output::Output;

pub(super) const DIALECT: Dialect = Dialect {
    name: "openai-completions",
    signatures: "object=text_completion \
        choices.0.text&id|model|choices.0.index|choices.0.finish_reason",
    read,
    marks_its_end: true,
};

fn read(event: &Event, out: &mut Output) {
    openai_chat::read_chunk(event, out, |choice, out| {
        out.add_content(choice.get("text"))
    });
}
