//! The dashboard's labelled controls.

use firstink_www::controls::Binding;
use leptos::prelude::*;

/// Each option as its value and its words.
pub type Options = Vec<(String, String)>;

/// Options that show their values as they are. An option for no value comes first, with the words `none`.
pub fn with_none(none: &str, values: impl IntoIterator<Item = String>) -> Options {
    let mut options = vec![(String::new(), none.into())];
    for value in values {
        options.push((value.clone(), value));
    }
    options
}

pub fn options(pairs: &[(&str, &str)]) -> Options {
    pairs
        .iter()
        .map(|&(value, words)| (value.into(), words.into()))
        .collect()
}

/// A text field, whose value counts once it is complete. `example` shows while it is empty.
pub fn text_input(
    label: &'static str,
    name: &'static str,
    example: &'static str,
    value: Binding<String>,
) -> AnyView {
    let change = move |event| value.set(event_target_value(&event).trim().into());
    view! {
        <label class="menu">
            <span>{label}</span>
            <input name=name placeholder=example autocomplete="off" spellcheck="false" prop:value=move || value.get() on:change=change />
        </label>
    }
    .into_any()
}

/// A value that the address names is shown, even if it is not among the options.
pub fn menu(
    label: &'static str,
    name: &'static str,
    options: Memo<Options>,
    value: Binding<String>,
) -> AnyView {
    let all = move || {
        let mut options = options.get();
        let chosen = value.get();
        if options.iter().all(|(value, _)| *value != chosen) {
            options.push((chosen.clone(), chosen));
        }
        let option = |(own, words): (String, String)| view! { <option value=own.clone() prop:selected=move || own == value.get()>{words}</option> };
        options.into_iter().map(option).collect_view()
    };
    view! {
        <label class="menu">
            <span>{label}</span>
            <select name=name on:change=move |event| value.set(event_target_value(&event))>{all}</select>
        </label>
    }
    .into_any()
}

/// A [`menu`] with options that never change.
pub fn fixed_menu(
    label: &'static str,
    name: &'static str,
    options: Options,
    value: Binding<String>,
) -> AnyView {
    menu(label, name, Memo::new(move |_| options.clone()), value)
}
