use leptos::prelude::*;

use super::binding::Binding;

#[component]
pub fn Select<T: Clone + PartialEq + Send + Sync + 'static>(
    #[prop(into)] label: String,
    name: &'static str,
    options: Vec<(T, String)>,
    value: Binding<T>,
) -> impl IntoView {
    let (values, words): (Vec<_>, Vec<_>) = options.into_iter().unzip();
    let values = StoredValue::new(values);
    let option = move |(index, words): (usize, String)| {
        view! { <option value=index prop:selected=move || values.read_value()[index] == value.get()>{words}</option> }
    };
    let change = move |event| {
        let index: usize = event_target_value(&event).parse().unwrap_or(0);
        let chosen = values.read_value()[index].clone();
        value.set(chosen);
    };
    view! { <select name=name aria-label=label on:change=change>{words.into_iter().enumerate().map(option).collect_view()}</select> }
}
