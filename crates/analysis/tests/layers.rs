//! Each folder of this crate builds only on those before it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const LAYERS: [&str; 4] = ["stats", "model", "table", "queries"];

/// The text of each module, by its path.
fn read_modules(folder: &Path, parent: &[String], modules: &mut BTreeMap<Vec<String>, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut path = parent.to_vec();
        if name != "mod" && name != "lib" {
            path.push(name);
        }
        if file.is_dir() {
            read_modules(&file, &path, modules);
        } else {
            modules.insert(path, fs::read_to_string(file).unwrap());
        }
    }
}

/// The paths that a module's `use` statements name, from the crate's root on.
fn used_paths(module: &[String], text: &str) -> Vec<Vec<String>> {
    let statements = text
        .split("\nuse ")
        .skip(1)
        .chain(text.split("\npub use ").skip(1));
    let mut paths = Vec::new();
    for statement in statements.map(|rest| rest.split(';').next().unwrap()) {
        let (prefix, list) = statement.split_once('{').unwrap_or((statement, "self"));
        for item in list
            .trim_end_matches('}')
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            let mut path = module.to_vec();
            for word in prefix.split("::").chain([item]) {
                match word {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" | "" => {}
                    word => path.push(word.into()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

#[test]
fn imports_point_one_way() {
    let mut modules = BTreeMap::new();
    read_modules(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &[],
        &mut modules,
    );
    let mut imports = BTreeMap::new();
    for (module, text) in &modules {
        let declaring = |mut path: Vec<String>| {
            while !modules.contains_key(&path) {
                path.pop();
            }
            path
        };
        let used = used_paths(module, text).into_iter().map(declaring);
        imports.insert(module, Vec::from_iter(used.filter(|other| other != module)));
    }
    assert!(imports.values().flatten().count() > 200);

    let layer = |module: &[String]| {
        LAYERS
            .iter()
            .position(|it| module.first().is_some_and(|own| own == it))
    };
    for (module, used) in &imports {
        let own = layer(module).unwrap_or(LAYERS.len());
        let upwards: Vec<_> = used
            .iter()
            .filter(|it| layer(it).is_none_or(|it| it > own))
            .collect();
        assert!(upwards.is_empty(), "{module:?} imports {upwards:?}");
    }
}
