//! The words that people and spreadsheets write for "nothing", "yes" and "no".

pub fn is_blank(cell: &str) -> bool {
    [
        "", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none",
    ]
    .iter()
    .any(|blank| blank.eq_ignore_ascii_case(cell))
}

pub fn parse_bool(cell: &str) -> Option<bool> {
    match cell.to_lowercase().trim_end_matches('.') {
        "true" | "t" | "yes" | "y" | "1" | "1.0" | "ok" | "success" | "succeeded"
        | "successful" | "completed" | "wahr" | "vrai" | "是" | "成功" => Some(true),
        "false" | "f" | "no" | "n" | "0" | "0.0" | "error" | "fail" | "failed" | "failure"
        | "timeout" | "falsch" | "faux" | "否" | "失败" => Some(false),
        _ => None,
    }
}
