//! A document as one page that loads nothing and runs nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Block, Document, Table};

pub fn page(title: &str, document: &Document) -> String {
    // Each heading or section starts a card.
    let mut cards: Vec<_> = document
        .blocks()
        .chunk_by(|_, next| !matches!(next, Block::Heading(_) | Block::Section(..)))
        .collect();
    // Cards that start with a heading go last. The others hold the findings, which a terminal
    // prints last so that they are seen first. On a page, the top is seen first.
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
            body {
                main {
                    h1 { (title) }
                    @for card in cards {
                        section {
                            @for it in card { (block(it)) }
                        }
                    }
                }
            }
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
    let numeric_columns: Vec<_> = table.numeric_columns().collect();
    html! {
        .scroll tabindex="0" {
            table {
                thead {
                    tr {
                        @for (name, &is_numeric) in table.header.iter().zip(&numeric_columns) {
                            @if name.is_empty() {
                                td {}
                            } @else {
                                th.figure[is_numeric] { (name) }
                            }
                        }
                    }
                }
                tbody {
                    @for row in &table.rows {
                        tr {
                            @for (cell, &is_numeric) in row.iter().zip(&numeric_columns) {
                                td.figure[is_numeric] { (cell) }
                            }
                        }
                    }
                }
            }
        }
    }
}
