//! Checks a set-up that comes from outside: from a link, or from the tab's storage.

use super::setup::{Look, MAX_PANES, MAX_TEXT_CHARS, Pane, Scenario, Setup, Source, Texts};
use super::strategies;

/// The error names the first value that no control could have set.
pub fn validate(setup: &Setup) -> Result<(), String> {
    let pane_count = setup.panes.len();
    if !(1..=MAX_PANES).contains(&pane_count) {
        return Err(format!(
            "it has {pane_count} panes; there can be 1 to {MAX_PANES}"
        ));
    }
    if setup.source == Source::Replay && setup.replay.is_none() {
        return Err("it replays a record, and holds none".into());
    }
    for pane in &setup.panes {
        validate_pane(pane)?;
    }
    for (_, settings) in Scenario::GROUPS {
        for setting in *settings {
            setting.check(&setup.scenario)?;
        }
    }
    Setup::PACE.check(setup)?;
    validate_look(&setup.look)?;
    validate_texts(&setup.texts)
}

fn validate_pane(pane: &Pane) -> Result<(), String> {
    if strategies::find(&pane.strategy).is_none() {
        return Err("it names a strategy that this version lacks".into());
    }
    if pane.promise.chars().count() > Pane::MAX_PROMISE_CHARS {
        return Err(format!(
            "an outline is longer than {} characters",
            Pane::MAX_PROMISE_CHARS
        ));
    }
    for setting in &[Pane::DELAY, Pane::SMOOTH, Pane::OFFSET, Pane::QUICK] {
        setting.check(pane)?;
    }
    Ok(())
}

fn validate_look(look: &Look) -> Result<(), String> {
    if !look.colours.list().into_iter().all(is_hex_colour) {
        return Err("a colour is not written as #rrggbb".into());
    }
    if look.font.chars().count() > Look::MAX_FONT_CHARS {
        return Err(format!(
            "the font's name is longer than {} characters",
            Look::MAX_FONT_CHARS
        ));
    }
    for setting in Look::SETTINGS {
        setting.check(look)?;
    }
    Ok(())
}

fn is_hex_colour(text: &str) -> bool {
    let Some(digits) = text.strip_prefix('#') else {
        return false;
    };
    digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn validate_texts(texts: &Texts) -> Result<(), String> {
    // The accessors need mutable texts, so they get a copy.
    let mut copy = texts.clone();
    let settings = Texts::STREAMED
        .iter()
        .chain(Texts::COPY)
        .chain([&Texts::PROMPT]);
    for (name, _, field) in settings {
        if field(&mut copy).chars().count() > MAX_TEXT_CHARS {
            return Err(format!(
                "the text `{name}` is longer than {MAX_TEXT_CHARS} characters"
            ));
        }
    }
    Ok(())
}
