//! Prints a command's result in the format that `--format` names.

use std::io::{self, Write};

use anyhow::Result;
use firstink_formats::escape_controls;
use serde::Serialize;

use crate::document::Document;
use crate::spreadsheet::{Cells, write_rows};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
}

/// A command's result. Its JSON holds all of it, and the other formats may leave things out.
pub trait Render: Serialize {
    /// The result as people read it: in a terminal, as Markdown or as HTML.
    fn document(&self) -> Document;

    /// The rows of the result's CSV.
    fn rows(&self) -> Vec<Cells>;
}

impl Format {
    pub fn print(self, result: &impl Render) -> Result<()> {
        let text = match self {
            Self::Table => result.document().text(),
            Self::Markdown => result.document().markdown(),
            Self::Json => escape_controls(&serde_json::to_string_pretty(result)?).into_owned(),
            Self::Csv => return Ok(write_rows(io::stdout(), &result.rows())?),
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}
