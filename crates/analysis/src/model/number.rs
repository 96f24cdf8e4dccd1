//! Numbers as people read them.

/// Formats a number with this many decimals. A number that rounds to zero gets no sign.
pub fn format_decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    match text.strip_prefix('-') {
        Some(digits) if digits.bytes().all(|it| matches!(it, b'0' | b'.')) => digits.into(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::format_decimal;

    #[test]
    fn what_rounds_to_zero_has_no_sign() {
        assert_eq!(
            [-0.0, -0.04, -0.06].map(|it| format_decimal(it, 1)),
            ["0.0", "0.0", "-0.1"]
        );
        assert_eq!([-0.4, -10.0].map(|it| format_decimal(it, 0)), ["0", "-10"]);
    }
}
