//! Votes as CSV, in a file and in the browser's storage. This is a stored format.

use firstink_formats::{FileText, SheetRow, Vote, read_sheet, text_cell};

const COLUMNS: [&str; 8] = [
    "id",
    "time",
    "voter",
    "test",
    "a",
    "b",
    "shown_first",
    "felt_faster",
];

/// How the two variants are referred to.
const SIDES: [&str; 2] = ["a", "b"];

pub fn write(votes: &[Vote]) -> String {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = sheet.write_record(COLUMNS);
    for Vote {
        id,
        time,
        voter,
        test,
        variants: [a, b],
        shown_first,
        felt_faster,
    } in votes
    {
        let _ = sheet.write_record(
            [
                id,
                time,
                voter,
                test,
                a,
                b,
                SIDES[*shown_first],
                SIDES[*felt_faster],
            ]
            .map(text_cell),
        );
    }
    String::from_utf8(sheet.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// The votes, and what is wrong with each row that is none.
pub fn read(file: &FileText) -> Result<(Vec<Vote>, Vec<String>), String> {
    let mut votes = Vec::new();
    let mut faults = Vec::new();
    for SheetRow { line, cells, .. } in
        read_sheet(&file.text, &COLUMNS, &[]).map_err(|error| error.to_string())?
    {
        match vote(&cells) {
            _ if cells.iter().any(|cell| file.has_garbled(cell)) => {
                faults.push(format!(
                    "line {line}: it is garbled; save the file as UTF-8"
                ));
            }
            Ok(vote) => votes.push(vote),
            Err(cause) => faults.push(format!("line {line}: {cause}")),
        }
    }
    Ok((votes, faults))
}

fn vote(cells: &[String]) -> Result<Vote, String> {
    let [id, time, voter, test, a, b, shown_first, felt_faster] = cells else {
        return Err(format!("it must have {} cells", COLUMNS.len()));
    };
    Ok(Vote {
        id: required("id", id)?,
        time: time.clone(),
        voter: voter.clone(),
        test: required("test", test)?,
        variants: [required("a", a)?, required("b", b)?],
        shown_first: side("shown_first", shown_first)?,
        felt_faster: side("felt_faster", felt_faster)?,
    })
}

fn required(column: &str, cell: &str) -> Result<String, String> {
    if cell.is_empty() {
        return Err(format!("`{column}` is empty"));
    }
    Ok(cell.into())
}

fn side(column: &str, cell: &str) -> Result<usize, String> {
    let found = SIDES
        .iter()
        .position(|side| side.eq_ignore_ascii_case(cell));
    found.ok_or_else(|| format!("`{column}` must be a or b"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Vec<Vote>, Vec<String>), String> {
        super::read(&text.into())
    }

    #[test]
    fn a_vote_that_was_saved_in_another_encoding_is_named_and_left_out() {
        let file = FileText {
            text: format!("{FORMAT_1}v2,,,t1,caf\u{fffd},y,a,a").into(),
            has_bad_bytes: true,
        };
        let (votes, faults) = super::read(&file).unwrap();
        assert_eq!(votes.len(), 1);
        assert_eq!(faults, ["line 3: it is garbled; save the file as UTF-8"]);
    }

    /// As release 0.1 writes it. Never change this.
    const FORMAT_1: &str = "id,time,voter,test,a,b,shown_first,felt_faster\n\
        v1,2026-01-31T09:00:00.000Z,p1,t1,spinner,\"'=1,2\",b,a\n";

    #[test]
    fn a_file_of_format_1_opens_whole_and_a_formula_stays_text() {
        let (votes, faults) = read(FORMAT_1).unwrap();
        assert_eq!(
            (
                &votes[0].variants[1][..],
                votes[0].shown_first,
                votes[0].felt_faster
            ),
            ("=1,2", 1, 0)
        );
        assert_eq!((write(&votes), faults.len()), (FORMAT_1.into(), 0));
    }

    #[test]
    fn a_bad_row_is_named_and_the_others_are_kept() {
        let (votes, faults) =
            read(&format!("{FORMAT_1}v2,,,t1,x,y,a,maybe\n,,,t1,x,y,a,a")).unwrap();
        assert_eq!(
            (votes.len(), faults),
            (
                1,
                vec![
                    "line 3: `felt_faster` must be a or b".into(),
                    "line 4: `id` is empty".into()
                ]
            )
        );
        assert_eq!(
            read("id,time,voter,test,a,b").unwrap_err(),
            "no header row has the columns shown_first, felt_faster"
        );
    }
}
