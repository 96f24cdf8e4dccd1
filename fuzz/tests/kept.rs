//! The inputs in `kept`: those that fuzzing starts from, and each that has shown a fault.

use std::fs;
use std::path::Path;

#[test]
fn every_kept_input_passes() {
    use firstink_fuzz::{framing, import, json};
    for (name, check) in [
        ("framing", framing as fn(&[u8])),
        ("import", import),
        ("json", json),
    ] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("kept")
            .join(name);
        let files = fs::read_dir(folder).unwrap();
        let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        assert!(!paths.is_empty(), "{name}");
        for path in paths {
            println!("{}", path.display());
            check(&fs::read(path).unwrap());
        }
    }
}
