//! A document as one page that loads nothing and runs nothing.

mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, html};
pub use plot::{Axis, Plot, Series};

use crate::document::{Block, Document, Table};

pub fn page(title: &str, document: &Document) -> String {
    let cards = document
        .blocks()
        .chunk_by(|_, next| !matches!(next, Block::Heading(_) | Block::Section(..)));
    let mut cards: Vec<_> = cards.collect();
    // What a terminal prints last is seen first. On a page that is the top.
    cards.sort_by_key(|card| matches!(card[0], Block::Heading(_)));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · firstink" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { h1 { (title) } @for card in cards { section { @for it in card { (block(it)) } } } } }
        }
    };
    page.into_string()
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Heading(title) => html! { h2 { (title) } },
        Block::Paragraph(text) => html! { p { (text) } },
        Block::Section(title, lines) => {
            html! { h2 { (title) } ul { @for line in lines { li { (line) } } } }
        }
        Block::Table(it) => table(it),
        Block::Plots(plots) => html! { .plots { @for plot in plots { (plot.draw()) } } },
    }
}

fn table(table: &Table) -> Markup {
    let are_figures: Vec<_> = table.are_figures().collect();
    html! {
        .scroll tabindex="0" { table {
            thead { tr { @for (name, &is) in table.header.iter().zip(&are_figures) {
                @if name.is_empty() { td {} } @else { th.figure[is] { (name) } }
            } } }
            tbody { @for row in &table.rows { tr { @for (cell, &is) in row.iter().zip(&are_figures) { td.figure[is] { (cell) } } } } }
        } }
    }
}
