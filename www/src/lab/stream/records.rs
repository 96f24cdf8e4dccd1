//! Reads the records to replay from a file: JSON, JSON Lines or CSV, as `firstink export` writes them.

use firstink_analysis::{decode_text, read_sheet};
use serde_json::{Deserializer, Value};

use super::replay::Replay;

/// A longer list is no help in choosing.
const MAX_OFFERED: usize = 200;

const TEXT_COLUMNS: [&str; 2] = ["model", "outcome"];
const JSON_COLUMNS: [&str; 4] = ["rhythm", "first_content_ms", "gap_max_ms", "total_ms"];

#[derive(Debug, PartialEq)]
pub struct Offer {
    pub replays: Vec<Replay>,
    /// What was left out, and why.
    pub remarks: Vec<String>,
}

pub fn read_records(bytes: &[u8]) -> Result<Offer, String> {
    let text = decode_text(bytes);
    let is_json = text.trim_start().starts_with(['{', '[']);
    let (mut replays, mut remarks, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for (place, record) in if is_json { from_json(&text) } else { from_csv(&text)? } {
        match record.and_then(Replay::try_from) {
            Ok(replay) => replays.push(replay),
            Err(cause) => skipped.push(format!("{place}: {cause}")),
        }
    }
    if replays.is_empty() {
        return Err(skipped.into_iter().next().unwrap_or_else(|| "it holds no record".into()));
    }
    remarks.extend(skipped.first().map(|first| format!("{} left out ({first}).", skipped.len())));
    if replays.len() > MAX_OFFERED {
        remarks.push(format!("Of {} records, the last {MAX_OFFERED} are offered.", replays.len()));
        replays.drain(..replays.len() - MAX_OFFERED);
    }
    Ok(Offer { replays, remarks })
}

/// Each record with its place in the file.
type Found = Vec<(String, Result<Value, String>)>;

fn from_json(text: &str) -> Found {
    let values = Deserializer::from_str(text).into_iter().flat_map(|value| match value {
        Ok(Value::Array(list)) => list.into_iter().map(Ok).collect(),
        Ok(value) => vec![Ok(value)],
        Err(error) => vec![Err(format!("{error}; nothing after that was read"))],
    });
    (1..).map(|number| format!("record {number}")).zip(values).collect()
}

fn from_csv(text: &str) -> Result<Found, String> {
    let optional = [&JSON_COLUMNS[1..], &TEXT_COLUMNS].concat();
    let rows =
        read_sheet(text, &JSON_COLUMNS[..1], &optional).map_err(|error| format!("it is not JSON, and {error}"))?;
    let record = |cells: Vec<String>| {
        let cells = JSON_COLUMNS.iter().chain(&TEXT_COLUMNS).zip(cells).filter(|(_, cell)| !cell.is_empty());
        let field = |(&name, cell): (&&'static str, String)| match name {
            "rhythm" => serde_json::from_str(&cell).map(|json| (name, json)).map_err(|_| "`rhythm` is not JSON".into()),
            _ if TEXT_COLUMNS.contains(&name) => Ok((name, Value::from(cell))),
            _ => tenths(&cell).map(|ms| (name, ms.into())).ok_or(format!("`{name}` must be a number such as 1234.5")),
        };
        cells.map(field).collect::<Result<Value, String>>()
    };
    Ok(rows.into_iter().map(|row| (format!("line {}", row.line), record(row.cells))).collect())
}

/// A record's times have one decimal, so a mark before exactly three digits groups thousands.
fn tenths(cell: &str) -> Option<f64> {
    let (whole, decimals) = cell.rsplit_once(['.', ',']).filter(|(_, rest)| rest.len() != 3).unwrap_or((cell, "0"));
    format!("{}.{decimals}", whole.replace(['.', ',', ' ', '\'', '\u{a0}', '\u{202f}'], "")).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORD: &str = r#"{"model":"m","first_content_ms":1300.5,"rhythm":[[1300.5,0,4,1,0]]}"#;

    #[test]
    fn one_record_a_list_lines_and_csv_give_the_same() {
        let expected = read_records(RECORD.as_bytes());
        assert_eq!(expected.as_ref().unwrap().replays[0].describe(), "m: first text 1.30 s, longest gap –");
        for text in [
            format!("\u{feff}[\r\n{RECORD}\r\n]"),
            format!("\n{RECORD}\n\n"),
            "Model;First Content MS;rhythm\nm;1.300,5;[[1300.5,0,4,1,0]]".into(),
        ] {
            assert_eq!(read_records(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn what_cannot_be_replayed_is_named_with_its_place() {
        let offer = read_records(format!("{RECORD}\n{{\"id\":\"a\"}}\n{{\"id\":").as_bytes()).unwrap();
        assert_eq!(offer.remarks, ["2 left out (record 2: the record has no `rhythm`)."]);
        assert_eq!(read_records(b"rhythm\n[[1]"), Err("line 2: `rhythm` is not JSON".into()));
        assert_eq!(read_records(b"a,b"), Err("it is not JSON, and no header row has the columns rhythm".into()));
    }
}
