//! Output for people: headings, sentences and tables, as plain text or as Markdown. `html` makes a page of it.

use comfy_table::{CellAlignment, presets};

use crate::plot::Plot;
use crate::terminal::printable;

#[derive(Default)]
pub struct Document(Vec<Block>);

pub enum Block {
    Heading(String),
    Paragraph(String),
    /// A title, and the lines under it.
    Section(String, Vec<String>),
    Table(Table),
    /// Plots appear only in HTML.
    Plots(Vec<Plot>),
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Document {
    pub fn heading(mut self, text: &str) -> Self {
        if !text.is_empty() {
            self.0.push(Block::Heading(printable(text)));
        }
        self
    }

    pub fn paragraph(mut self, text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        if !text.is_empty() {
            self.0.push(Block::Paragraph(printable(text)));
        }
        self
    }

    pub fn paragraph_if(self, condition: bool, text: impl AsRef<str>) -> Self {
        if condition {
            self.paragraph(text)
        } else {
            self
        }
    }

    pub fn plots(mut self, plots: Vec<Plot>) -> Self {
        self.0.push(Block::Plots(plots));
        self
    }

    /// Adds a section, unless it has no lines.
    pub fn section(
        mut self,
        title: &str,
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let lines = all_printable(lines);
        if !lines.is_empty() {
            self.0.push(Block::Section(printable(title), lines));
        }
        self
    }

    /// Adds a table, unless it has no rows.
    pub fn table(
        mut self,
        header: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().map(all_printable).collect();
        if !rows.is_empty() {
            let header = all_printable(header);
            self.0.push(Block::Table(Table { header, rows }));
        }
        self
    }

    pub fn blocks(&self) -> &[Block] {
        &self.0
    }

    pub fn text(&self) -> String {
        self.join(|block| match block {
            Block::Heading(text) | Block::Paragraph(text) => text.clone(),
            Block::Section(title, lines) => format!("{title}\n  {}", lines.join("\n  ")),
            Block::Table(table) => table.text(),
            Block::Plots(_) => String::new(),
        })
    }

    pub fn markdown(&self) -> String {
        self.join(|block| match block {
            Block::Heading(title) => format!("### {}", escape_markdown(title)),
            Block::Paragraph(text) => escape_markdown(text),
            Block::Section(title, lines) => {
                let items: String = lines
                    .iter()
                    .map(|line| format!("\n- {}", escape_markdown(line)))
                    .collect();
                format!("### {}\n{items}", escape_markdown(title))
            }
            Block::Table(table) => table.markdown(),
            Block::Plots(_) => String::new(),
        })
    }

    fn join(&self, write: impl Fn(&Block) -> String) -> String {
        self.0
            .iter()
            .map(write)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

impl Table {
    /// Says of each column whether it holds only figures. Such a column is aligned to the right.
    pub fn numeric_columns(&self) -> impl Iterator<Item = bool> {
        let is_figure = |cell: &str| {
            cell.replace(" to ", "")
                .chars()
                .all(|it| it.is_ascii_digit() || "*+-.%≥≤".contains(it))
        };
        (0..self.header.len())
            .map(move |column| self.rows.iter().all(|row| is_figure(&row[column])))
    }

    fn text(&self) -> String {
        let mut table = comfy_table::Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(&self.header)
            .add_rows(&self.rows);
        for (column, is_numeric) in table.column_iter_mut().zip(self.numeric_columns()) {
            if is_numeric {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }

    fn markdown(&self) -> String {
        let mut rule = String::from("|");
        for is_numeric in self.numeric_columns() {
            rule += if is_numeric { "--:|" } else { "---|" };
        }
        let mut lines = vec![markdown_row(&self.header), rule];
        lines.extend(self.rows.iter().map(|row| markdown_row(row)));
        lines.join("\n")
    }
}

fn markdown_row(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| escape_markdown(cell)).collect();
    format!("| {} |", cells.join(" | "))
}

fn all_printable(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts
        .into_iter()
        .map(|text| printable(text.as_ref()))
        .collect()
}

/// Keeps a label from turning into markup, a link or a mention in a pull request's comment.
/// `&#8203;` is a space of no width.
fn escape_markdown(text: &str) -> String {
    let letters: Vec<_> = text.chars().collect();
    let is_alphanumeric = |at: usize| letters.get(at).is_some_and(|it| it.is_alphanumeric());
    let is_in_word = |at: usize| at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1);
    let write = |(at, &letter): (usize, &char)| match letter {
        '@' | '#' => format!("{letter}&#8203;"),
        ':' if letters[at..].starts_with(&[':', '/', '/']) => ":&#8203;".into(),
        '_' if is_in_word(at) => "_".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' => {
            format!("\\{letter}")
        }
        _ => letter.into(),
    };
    let text: String = letters.iter().enumerate().map(write).collect();
    if text.starts_with(['#']) || text.starts_with("- ") || text.starts_with("+ ") {
        format!("\\{text}")
    } else {
        text
    }
}
