//! Output for people: headings, sentences and tables, as plain text or as Markdown. `html` makes a page of it.

use comfy_table::{CellAlignment, presets};
use firstink_analysis::{Metric, fixed};

use crate::html::Plot;
use crate::terminal::printable;

#[derive(Default)]
pub struct Document(Vec<Block>);

pub enum Block {
    Heading(String),
    Paragraph(String),
    /// A title, and the lines under it.
    Section(String, Vec<String>),
    Table(Table),
    /// Only a page shows them.
    Plots(Vec<Plot>),
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Document {
    pub fn heading(self, text: &str) -> Self {
        self.unless_empty(Block::Heading, text)
    }

    pub fn paragraph(self, text: impl AsRef<str>) -> Self {
        self.unless_empty(Block::Paragraph, text.as_ref())
    }

    pub fn plots(mut self, plots: Vec<Plot>) -> Self {
        self.0.push(Block::Plots(plots));
        self
    }

    /// One without lines is left out.
    pub fn section(
        mut self,
        title: &str,
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let lines = cleaned(lines);
        self.0
            .extend((!lines.is_empty()).then(|| Block::Section(printable(title), lines)));
        self
    }

    /// One without rows is left out.
    pub fn table(
        mut self,
        header: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().map(cleaned).collect();
        self.0.extend((!rows.is_empty()).then(|| {
            Block::Table(Table {
                header: cleaned(header),
                rows,
            })
        }));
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
            Block::Heading(title) => format!("### {}", escaped(title)),
            Block::Paragraph(text) => escaped(text),
            Block::Section(title, lines) => {
                let items: String = lines
                    .iter()
                    .map(|line| format!("\n- {}", escaped(line)))
                    .collect();
                format!("### {}\n{items}", escaped(title))
            }
            Block::Table(table) => table.markdown(),
            Block::Plots(_) => String::new(),
        })
    }

    fn unless_empty(mut self, block: fn(String) -> Block, text: &str) -> Self {
        self.0
            .extend((!text.is_empty()).then(|| block(printable(text))));
        self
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
    /// The columns that hold only figures are set flush right.
    pub fn are_figures(&self) -> impl Iterator<Item = bool> {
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
        for (column, _) in table
            .column_iter_mut()
            .zip(self.are_figures())
            .filter(|(_, are_figures)| *are_figures)
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.trim_fmt()
    }

    fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            format!(
                "| {} |",
                cells
                    .iter()
                    .map(|it| escaped(it))
                    .collect::<Vec<_>>()
                    .join(" | ")
            )
        };
        let rule: String = self
            .are_figures()
            .map(|are_figures| if are_figures { "--:|" } else { "---|" })
            .collect();
        [line(&self.header), format!("|{rule}")]
            .into_iter()
            .chain(self.rows.iter().map(line))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn cleaned(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts
        .into_iter()
        .map(|text| printable(text.as_ref()))
        .collect()
}

/// A label must become no markup, link or mention in a pull request's comment.
fn escaped(text: &str) -> String {
    let letters: Vec<_> = text.chars().collect();
    let is_in_word = |at: usize| {
        at > 0
            && [at - 1, at + 1]
                .iter()
                .all(|&at| letters.get(at).is_some_and(|it| it.is_alphanumeric()))
    };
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

/// With one decimal, or a dash.
pub fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| fixed(value, 1))
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| fixed(share * 100.0, 1) + "%")
}

/// A value of the metric with this name.
pub fn measure(metric: &str, value: Option<f64>) -> String {
    if metric.parse().is_ok_and(Metric::is_share) {
        percent(value)
    } else {
        figure(value)
    }
}

/// Marks a figure that is only a lower bound.
pub fn bounded(text: String, is_lower_bound: bool) -> String {
    if is_lower_bound {
        format!("≥{text}")
    } else {
        text
    }
}

/// Gives a figure that is above zero its sign too.
pub fn signed(text: String) -> String {
    let is_above_zero = !text.starts_with('-') && text.contains(|it| matches!(it, '1'..='9'));
    if is_above_zero {
        format!("+{text}")
    } else {
        text
    }
}

/// An end is `None` if it is not known.
pub fn interval(low: Option<String>, high: Option<String>) -> Option<String> {
    match (low, high) {
        (Some(low), Some(high)) => Some(format!("{low} to {high}")),
        (Some(low), None) => Some(format!("≥{low}")),
        (None, Some(high)) => Some(format!("≤{high}")),
        (None, None) => None,
    }
}

pub fn label(value: &Option<String>) -> String {
    value.clone().unwrap_or_else(|| "(none)".into())
}
