//! Builds the kit and the app for wasm, with nothing but a Rust toolchain.

mod bindings;
mod bundle;
mod cargo;
mod embed;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use bundle::Bundler;
use embed::File;

const SOURCES: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "crates/analysis/Cargo.toml",
    "crates/analysis/src",
    "crates/core/Cargo.toml",
    "crates/core/src",
    "crates/formats/Cargo.toml",
    "crates/formats/src",
    "crates/web",
    "pkg/src",
    "www",
];

/// The parts of the kit that only some pages load.
const ON_DEMAND: &[&str] = &[
    "xhr.js",
    "eventsource.js",
    "websocket.js",
    "debug.js",
    "overlay.js",
];

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../../{source}");
    }
    // Clippy runs this script again, and reads none of the files.
    if cfg!(clippy) {
        for name in ["kit", "package", "analyst", "dashboard", "app"] {
            embed::write(&out, name, &[], embed::QUICKEST)?;
        }
        return Ok(());
    }
    let built = cargo::build_for_wasm(&root, &out)?;
    let (kit, package) = build_kit(
        &root.join("pkg/src"),
        &built.join("firstink-module.wasm"),
        &out,
    )?;
    embed::write(&out, "kit", &kit, embed::SMALLEST)?;
    embed::write(&out, "package", &package, embed::QUICKEST)?;
    let www = root.join("www");
    let analyst = build_program(&www, "analyst", &built, &out, &[])?;
    embed::write(&out, "analyst", &analyst.files(), embed::SMALLEST)?;
    let dashboard = build_program(&www, "dashboard", &built, &out, &[&analyst])?;
    embed::write(&out, "dashboard", &dashboard.files(), embed::SMALLEST)?;
    let app = build_program(&www, "app", &built, &out, &[&analyst, &dashboard])?;
    embed::write(&out, "app", &with_page(&www, &app)?, embed::SMALLEST)
}

/// Returns the files of the script tag, and those of the npm package.
fn build_kit(source: &Path, wasm: &Path, out: &Path) -> Result<(Vec<File>, Vec<File>)> {
    let (glue, wasm) = bindings::generate(wasm, &out.join("module"))?;
    let bundle = |name: &str| Bundler::with_glue(&glue).bundle(&source.join(name));
    let module = bundle("module.js")?;
    let script = bundle("script.js")?;
    let script = format!("(()=>{{\"use strict\";{}}})()", script.trim_end());

    // A pasted loader must find the module of a later collector, so `kit/v1/module.js` keeps its
    // name. The wasm must match that file's glue, so its name holds its hash.
    let hashed = File::hashed("kit/v1/firstink", "wasm", wasm.clone());
    let mut kit = vec![
        File::new("firstink.js", script),
        File::new(
            "kit/v1/module.js",
            module.replace("firstink.wasm", hashed.name()),
        ),
        hashed,
    ];
    let mut package = vec![
        File::new("index.js", bundle("index.js")?),
        File::new("module.js", module),
        File::new(
            "wasm.js",
            format!("export default {:?};", BASE64_STANDARD.encode(&wasm)),
        ),
        File::new("firstink.wasm", wasm),
    ];
    for name in ON_DEMAND {
        let code = bundle(name)?;
        kit.push(File::new(&format!("kit/v1/{name}"), code.clone()));
        package.push(File::new(name, code));
    }
    Ok((kit, package))
}

/// A script and the module that it starts. Their paths hold their hashes.
struct Program {
    name: &'static str,
    script: File,
    wasm: File,
}

impl Program {
    fn files(&self) -> Vec<File> {
        vec![self.script.clone(), self.wasm.clone()]
    }
}

/// Builds the program `firstink-NAME`, which `NAME.js` starts. The program may start those in `loads`.
fn build_program(
    source: &Path,
    name: &'static str,
    built: &Path,
    out: &Path,
    loads: &[&Program],
) -> Result<Program> {
    let wasm = built.join(format!("firstink-{name}.wasm"));
    let (glue, wasm) = bindings::generate(&wasm, &out.join(name))?;
    let wasm = File::hashed(&format!("app/{name}"), "wasm", wasm);
    let mut script = Bundler::with_glue(&glue)
        .bundle(&source.join(format!("{name}.js")))?
        .replace(&format!("{name}.wasm"), wasm.name());
    for other in loads {
        script = script.replace(&format!("{}.js", other.name), other.script.name());
    }
    Ok(Program {
        name,
        script: File::hashed(&format!("app/{name}"), "js", script),
        wasm,
    })
}

/// The app's files, with its page and its styles.
fn with_page(source: &Path, app: &Program) -> Result<Vec<File>> {
    let mut sheets = fs::read_dir(source.join("styles"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    sheets.sort();
    let mut css = String::new();
    for sheet in sheets {
        css += &fs::read_to_string(sheet)?;
    }
    let styles = File::hashed("app/app", "css", css);

    let page = fs::read_to_string(source.join("index.html"))?;
    let page = page
        .replace("app/app.js", &app.script.path)
        .replace("app/app.css", &styles.path);
    let mut files = vec![File::new("index.html", page), styles];
    files.extend(app.files());
    Ok(files)
}
