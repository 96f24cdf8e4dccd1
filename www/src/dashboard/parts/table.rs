//! Tables. On a phone each row becomes a block whose cells name their columns, so nothing scrolls sideways.

use leptos::prelude::*;

pub struct Cell {
    class: &'static str,
    content: AnyView,
}

impl Cell {
    pub fn number(text: String) -> Self {
        Self::of("number", text.into_any())
    }

    pub fn text(text: &str) -> Self {
        Self::of("text", text.to_owned().into_any())
    }

    /// `class` is `text`, `number`, or `wide` for one that takes the room that is left.
    pub fn of(class: &'static str, content: AnyView) -> Self {
        Self { class, content }
    }
}

struct Column {
    name: String,
    heading: AnyView,
    class: &'static str,
    sort: Option<&'static str>,
}

pub struct Table {
    label: &'static str,
    columns: Vec<Column>,
    rows: Vec<AnyView>,
}

impl Table {
    pub fn new(label: &'static str, names: &[&str]) -> Self {
        let column = |&name: &&str| Column {
            name: name.into(),
            heading: name.to_owned().into_any(),
            class: "text",
            sort: None,
        };
        Self {
            label,
            columns: names.iter().map(column).collect(),
            rows: Vec::new(),
        }
    }

    /// Makes a heading a link that sorts. `sort` is the column's `aria-sort`, if the rows are in its order.
    pub fn sort_by(&mut self, index: usize, href: String, sort: Option<&'static str>) {
        let column = &mut self.columns[index];
        column.heading = view! { <a href=href>{column.name.clone()}</a> }.into_any();
        column.sort = sort;
    }

    /// `name` goes in the first column, and `cells` in the others.
    pub fn add(&mut self, class: &'static str, name: AnyView, cells: Vec<Cell>) {
        let cell = |(cell, column): (Cell, &mut Column)| {
            column.class = cell.class;
            view! { <td class=cell.class data-column=column.name.clone()>{cell.content}</td> }
        };
        let cells: Vec<_> = cells
            .into_iter()
            .zip(&mut self.columns[1..])
            .map(cell)
            .collect();
        self.rows
            .push(view! { <tr class=class><th scope="row">{name}</th>{cells}</tr> }.into_any());
    }

    pub fn finish(self) -> AnyView {
        let heading = |it: Column| view! { <th scope="col" class=it.class aria-sort=it.sort>{it.heading}</th> };
        view! {
            <table aria-label=self.label>
                <thead><tr>{self.columns.into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{self.rows}</tbody>
            </table>
        }
        .into_any()
    }
}
