//! What the simulation says, whatever it is asked.

pub const REASONING: &str = "No model is running here, so I should say that first. Then the useful part: waiting \
    and reading are different things. The wait ends when words are on the screen, not when a server sends them. \
    After that, only pauses that outlast the text in hand are felt. ";

pub const ANSWER: &str = "This is a simulated answer, sent as a real HTTP stream. Until its first word was painted, you \
    were waiting. Now you are reading, at about four words a second, and the stream only has to stay ahead of you.\n\n\
    So a faster model would not help you here, but a shorter wait would. A pause matters only if you run out of text \
    before it ends. Try a long stall, or a slow pace, and watch for the stretch where the reader has nothing left.\n\n";

const BREAKS: [char; 2] = [' ', '\n'];

/// One word is one token. The text starts again when it runs out.
pub fn tokens(text: &'static str, count: u32) -> impl Iterator<Item = &'static str> {
    text.split_inclusive(BREAKS).cycle().take(count as usize)
}

/// The number of tokens in the text.
pub fn length(text: &str) -> u32 {
    text.trim_end().split_inclusive(BREAKS).count() as u32
}
