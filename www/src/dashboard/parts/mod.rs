//! The small things that pages are made of. Those that show figures take them as plain values.

pub mod fields;
pub mod stack;
pub mod table;

use leptos::prelude::*;

use crate::address::Address;
use crate::words::NO_VALUE;

pub fn card(class: &'static str, title: &str, content: Vec<AnyView>) -> AnyView {
    card_with(class, title, ().into_any(), content)
}

/// `aside` stands beside the title.
pub fn card_with(
    class: &'static str,
    title: &str,
    aside: AnyView,
    content: Vec<AnyView>,
) -> AnyView {
    view! {
        <section class=format!("card {class}")>
            <header><h2>{title.to_owned()}</h2>{aside}</header>
            {content}
        </section>
    }
    .into_any()
}

pub fn paragraph(class: &'static str, words: &str) -> AnyView {
    view! { <p class=class>{words.to_owned()}</p> }.into_any()
}

pub fn hint(words: &str) -> AnyView {
    paragraph("hint", words)
}

pub fn span(class: &'static str, words: &str) -> AnyView {
    view! { <span class=class>{words.to_owned()}</span> }.into_any()
}

pub fn block(class: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{content}</div> }.into_any()
}

pub fn link(class: &'static str, address: &Address, words: &str) -> AnyView {
    view! { <a class=class href=address.href()>{words.to_owned()}</a> }.into_any()
}

pub fn bullets(lines: &[String]) -> AnyView {
    let items = lines.iter().map(|line| view! { <li>{line.clone()}</li> });
    view! { <ul class="bullets">{items.collect_view()}</ul> }.into_any()
}

/// A label's value, which narrows the page down to it.
pub fn value_link(address: &Address, label: &str, value: &str) -> AnyView {
    let words = if value.is_empty() { NO_VALUE } else { value };
    let href = address.only(label, value).href();
    view! { <a class="value" href=href title=format!("Only {label} {words}")>{words.to_owned()}</a> }.into_any()
}

/// A [`value_link`] with the label's name in front.
pub fn label_link(address: &Address, label: &str, value: &str) -> AnyView {
    let href = address.only(label, value).href();
    view! { <a class="label" href=href><span>{label.to_owned()}</span>" "{value.to_owned()}</a> }
        .into_any()
}

/// One headline figure. `name` also tells tests which it is.
pub fn tile(name: &str, value: String, remark: AnyView) -> AnyView {
    view! {
        <div data-figure=name.to_owned()>
            <dt>{name.to_owned()}</dt>
            <dd><strong>{value}</strong>{remark}</dd>
        </div>
    }
    .into_any()
}

pub fn tiles(all: Vec<AnyView>) -> AnyView {
    view! { <dl class="tiles">{all}</dl> }.into_any()
}

/// An estimate with its confidence interval.
pub struct Interval {
    pub low: f64,
    pub value: f64,
    pub high: f64,
}

/// Draws an interval in a lane that goes from 0 to `top`.
pub fn interval_bar(interval: Interval, top: f64) -> AnyView {
    let percent = |value: f64| value.max(0.0) * 100.0 / top;
    let left = percent(interval.low);
    let width = percent(interval.high) - left;
    let middle = percent(interval.value);
    view! {
        <div class="interval">
            <i style=format!("left:{left:.1}%;width:{width:.1}%")></i>
            <b style=format!("left:{middle:.1}%")></b>
        </div>
    }
    .into_any()
}

/// The colour of the series with this index.
pub fn swatch(index: usize) -> AnyView {
    view! { <i class="swatch" data-series=index></i> }.into_any()
}

/// A view that is built anew whenever something that it reads has changed.
pub fn reactive(build: impl Fn() -> Option<AnyView> + Send + 'static) -> AnyView {
    let build: Box<dyn Fn() -> Option<AnyView> + Send> = Box::new(build);
    build.into_any()
}
