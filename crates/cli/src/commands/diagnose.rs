use anyhow::Result;
use firstink_analysis::{Diagnosis, Joined, Point, Segment, Slow, Waterfall, diagnose, one_request};

use super::Selection;
use super::source::Source;
use crate::terminal::{Format, printable, table};

/// The width of a whole wait, in characters.
const BAR: f64 = 40.0;

/// Say where the time went: for one request, or for the slow ones among many
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print the waterfall of the request with this record id, request id, response id or trace id
    #[arg(long, value_name = "ID", conflicts_with = "Selection")]
    request: Option<String>,
    /// Above this a request is slow [default: 1000]
    #[arg(long, value_name = "N", conflicts_with = "request")]
    budget_ms: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let query = args.selection.query(&[("budget-ms", args.budget_ms.as_slice())])?;
    match &args.request {
        Some(id) => args.format.print(&Waterfall::of(&one_request(args.source.requests_around(id)?, id)?), waterfall),
        None => args.format.print(&diagnose(&query, &args.source.requests(&query)?), overall),
    }
}

fn waterfall(waterfall: &Waterfall) -> String {
    let (total_ms, mut at_ms) = (waterfall.total_ms.max(0.1), 0.0);
    let row = |Segment { name, ms, .. }: &Segment| {
        let [from, to] = [at_ms, at_ms + ms].map(|ms| (ms / total_ms * BAR).round() as usize);
        at_ms += ms;
        let bar = if to > from { "█".repeat(to - from) } else { "▏".into() };
        vec![name.clone(), format!("{ms:.1}"), format!("{:.0}%", 100.0 * ms / total_ms), " ".repeat(from) + &bar]
    };
    let points: Vec<_> = waterfall.records.iter().map(|record| Point::of(record).to_string()).collect();
    let largest =
        waterfall.dominant.as_ref().map(|name| format!(" The largest segment is {name}.")).unwrap_or_default();
    let head =
        format!("{:.1} ms until {}, seen by {}.{largest}", waterfall.total_ms, waterfall.until, points.join(", "));
    let notes: String = waterfall.notes.iter().map(|note| format!("\n\n{}", printable(note))).collect();
    format!(
        "{}\n\n{}{notes}",
        printable(&head),
        table(&["segment", "ms", "share", ""], waterfall.segments.iter().map(row))
    )
}

fn overall(diagnosis: &Diagnosis) -> String {
    let Some(metric) = &diagnosis.metric else { return "No records match.".into() };
    let slow = |slow: &Slow| {
        let [largest, model] = [&slow.dominant, &slow.model].map(|text| text.clone().unwrap_or_default());
        vec![format!("{:.1}", slow.value), largest, model, slow.id.clone()]
    };
    let joined = |Joined { point, records, joined, .. }: &Joined| {
        vec![point.to_string(), records.to_string(), format!("{:.0}%", (100 * joined / records.max(&1)))]
    };
    let causes = diagnosis.joined.iter().flat_map(|Joined { point, unjoined, .. }| {
        unjoined.iter().map(move |(cause, count)| printable(&format!("At {point}: {count} {}", cause.explain())) + "\n")
    });
    let section = |title: &str, lines: &[String]| {
        let lines: String = lines.iter().map(|line| format!("  {}\n", printable(line))).collect();
        if lines.is_empty() { lines } else { format!("{title}\n{lines}\n") }
    };
    format!(
        "{}{}{}{}{}\n\n{}\nThe slowest; `--request ID` shows one:\n\n{}",
        section("Scope", std::slice::from_ref(&diagnosis.scope)),
        section("Evidence", &diagnosis.evidence),
        section("Conclusion", std::slice::from_ref(&diagnosis.conclusion)),
        section("Next steps", &diagnosis.next_steps),
        table(&["vantage point", "records", "joined"], diagnosis.joined.iter().map(joined)),
        causes.collect::<String>(),
        table(&[metric, "largest segment", "model", "id"], diagnosis.slowest.iter().map(slow)),
    )
}
