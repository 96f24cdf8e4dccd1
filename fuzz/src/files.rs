//! The importers, and the analyses on whatever those let through.

use firstink_analysis::dashboard::{Question, ROUTES, answer};
use firstink_analysis::{Query, Rows, Slos, Waterfall, distinct, join, report};
use firstink_core::Field;
use firstink_formats::{FileText, LogReader, read_file, read_sheet};

/// Every format that `firstink import` reads, and the sheets of the probe.
pub fn import(input: &[u8]) {
    let file = FileText {
        text: String::from_utf8_lossy(input),
        has_bad_bytes: str::from_utf8(input).is_err(),
    };
    let _ = read_sheet(&file.text, &["a"], &["b"]);
    let mut log = LogReader::default();
    let lines = file.text.lines().take(4);
    let lines = lines.filter_map(|line| log.read(&line.into()).ok());
    // The input's length picks the options, so that an input is nothing but a file.
    let mut mappings = Vec::new();
    if input.len().is_multiple_of(5) {
        mappings.push("total_ms=a:s".parse().unwrap());
    }
    let entries = read_file(&file, "name", &mappings).unwrap_or_default();
    let records: Vec<_> = entries
        .into_iter()
        .filter_map(|entry| entry.record.ok())
        .chain(lines)
        .collect();
    for record in &records {
        assert!(record.text(Field::Id).is_some_and(|id| !id.is_empty()));
        crate::assert_storable(record);
    }

    let requests = join(distinct(records));
    for request in &requests {
        assert!(
            Waterfall::of(request)
                .segments
                .iter()
                .all(|segment| segment.ms.is_finite())
        );
    }
    let rows = Rows::of(&requests);
    report(&Query::default(), &rows).unwrap();
    // The dashboard takes far longer than all the rest, so only some inputs reach it.
    if input.len().is_multiple_of(64) {
        let question = Question::parse(
            "by=model&area=0_9e15_0_inf",
            Default::default(),
            &Slos::new(),
        )
        .unwrap();
        for route in ROUTES {
            answer(route, &question, &rows).unwrap();
        }
    }
}
