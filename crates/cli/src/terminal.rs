//! Output for a person at a terminal, or for a program.

use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
}

impl Format {
    pub fn print<T: Serialize>(self, result: &T, as_text: impl FnOnce(&T) -> String) -> Result<()> {
        let text = match self {
            Self::Json => serde_json::to_string_pretty(result)?,
            Self::Table => as_text(result),
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

/// The columns that hold only figures are set flush right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let is_figure = |cell: &str| cell.chars().all(|character| character.is_ascii_digit() || "*-.%".contains(character));
    let are_figures: Vec<_> = (0..header.len()).map(|column| rows.iter().all(|row| is_figure(&row[column]))).collect();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (column, _) in table.column_iter_mut().zip(are_figures).filter(|(_, are_figures)| *are_figures) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}

/// Any page can send labels, and a control character in one would steer the terminal.
pub fn printable(label: &str) -> String {
    label.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}
