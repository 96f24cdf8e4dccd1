//! The TypeScript type and the reference page have the fields that the core declares.

use firstink_core::{Field, Role};

fn names() -> Vec<&'static str> {
    Field::ALL.iter().map(|field| field.name()).collect()
}

#[test]
fn the_typescript_type_has_every_field_with_its_kind() {
    let members = include_str!("../../../pkg/types/record.d.ts")
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split_once(": "));
    let found: Vec<_> = members
        .map(|(name, kind)| (name.trim_end_matches('?'), kind == "number;"))
        .collect();
    assert_eq!(
        found,
        Field::ALL
            .iter()
            .map(|field| (field.name(), field.is_numeric()))
            .collect::<Vec<_>>()
    );
}

#[test]
fn the_typescript_labels_have_every_label_of_an_app() {
    let types = include_str!("../../../pkg/types/index.d.ts");
    for name in Field::with_role(Role::AppLabel).map(Field::name) {
        assert!(
            types.contains(&format!("| \"{name}\"")),
            "`Labels` lacks {name}"
        );
    }
}

#[test]
fn the_reference_page_describes_every_field() {
    let (fields, _) = include_str!("../../../docs/record.md")
        .split_once("## Why a field is missing")
        .unwrap();
    let cells = fields
        .lines()
        .filter(|line| line.starts_with("| `"))
        .filter_map(|line| line.split('|').nth(1));
    let mut found: Vec<_> = cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    let mut declared = names();
    found.sort_unstable();
    declared.sort_unstable();
    assert_eq!(found, declared);
}
