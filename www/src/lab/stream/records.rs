//! Reads the records to replay from a file: JSON, JSON Lines or CSV, as `firstink export` writes them.

use firstink_formats::{Entry, FileText};

use super::replay::Replay;
use crate::analyst;

/// A longer list is no help in choosing.
const MAX_OFFERED: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Offer {
    pub replays: Vec<Replay>,
    /// What was left out, and why.
    pub remarks: Vec<String>,
}

pub async fn read_records(file: FileText<'static>) -> Result<Offer, String> {
    offer_from(analyst::list(file).await)
}

fn offer_from(entries: Result<Vec<Entry>, String>) -> Result<Offer, String> {
    let entries = entries.map_err(|cause| {
        cause
            .split(". Name the")
            .next()
            .unwrap_or_default()
            .to_owned()
    })?;
    let mut replays = Vec::new();
    let mut remarks = Vec::new();
    let mut skipped = Vec::new();
    for Entry { place, record, .. } in entries {
        // The lab has no column map to advise, and needs just one thing of a record.
        let record = record.map_err(|cause| {
            if cause.contains("--map") {
                "the record has no `rhythm`".into()
            } else {
                cause
            }
        });
        match record.and_then(Replay::try_from) {
            Ok(replay) => replays.push(replay),
            Err(cause) => skipped.push(format!("{place}: {cause}")),
        }
    }
    if replays.is_empty() {
        return Err(skipped
            .into_iter()
            .next()
            .unwrap_or_else(|| "it holds no record".into()));
    }
    remarks.extend(
        skipped
            .first()
            .map(|first| format!("{} left out ({first}).", skipped.len())),
    );
    if replays.len() > MAX_OFFERED {
        remarks.push(format!(
            "Of {} records, the last {MAX_OFFERED} are offered.",
            replays.len()
        ));
        replays.drain(..replays.len() - MAX_OFFERED);
    }
    Ok(Offer { replays, remarks })
}

#[cfg(test)]
mod tests {
    use firstink_formats::read_file;

    use super::{Offer, offer_from};

    /// Reads a file as the worker does.
    fn read_records(text: &str) -> Result<Offer, String> {
        offer_from(read_file(&text.into(), "", &[]))
    }

    const RECORD: &str = r#"{"model":"m","first_content_ms":1300.5,"rhythm":[[1300.5,0,4,1,0]]}"#;

    #[test]
    fn one_record_a_list_lines_and_csv_give_the_same() {
        let expected = read_records(RECORD);
        assert_eq!(
            expected.as_ref().unwrap().replays[0].describe(),
            "m: first text 1.30 s, longest gap –"
        );
        for text in [
            format!("[\r\n{RECORD}\r\n]"),
            format!("\n{RECORD}\n\n"),
            "Model;First Content MS;rhythm\nm;1.300,5;[[1300.5,0,4,1,0]]".into(),
        ] {
            assert_eq!(read_records(&text), expected, "{text}");
        }
    }

    #[test]
    fn what_cannot_be_replayed_is_named_with_its_place() {
        let offer = read_records(&format!("{RECORD}\n{{\"total_ms\":1}}\n{{\"id\":")).unwrap();
        assert_eq!(
            offer.remarks,
            ["2 left out (line 2: the record has no `rhythm`)."]
        );
        assert_eq!(
            read_records("total_ms,rhythm\n1,[[1]"),
            Err("line 2: `rhythm` is not JSON".into())
        );
        assert_eq!(
            read_records("a,b"),
            Err("it fits no format that firstink reads".into())
        );
    }
}
