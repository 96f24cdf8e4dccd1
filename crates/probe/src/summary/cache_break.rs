//! Reads the experiment `cache_break`: which variants lose the cache that `stable` keeps.

use super::cell::Cell;

pub fn findings(variants: &[Cell]) -> Vec<String> {
    variants
        .iter()
        .filter_map(|variant| finding(variant, variants))
        .collect()
}

fn finding(variant: &Cell, all: &[Cell]) -> Option<String> {
    let stable = all.iter().find(|cell| {
        cell.labels.variant == "stable" && cell.labels.target_tokens == variant.labels.target_tokens
    })?;
    let stable_rate = stable.hit_rate?;
    let variant_rate = variant.hit_rate?;
    let loses_the_cache = stable_rate >= 0.5 && variant_rate < stable_rate * 0.75;
    if !loses_the_cache {
        return None;
    }
    Some(format!(
        "{} drops the hit rate from {:.0}% to {:.0}%, and the first token takes {:.0} ms in place of {:.0}.",
        variant.labels.variant,
        stable_rate * 100.0,
        variant_rate * 100.0,
        variant.median_ms()?,
        stable.median_ms()?
    ))
}
