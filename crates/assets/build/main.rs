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
        return ["kit", "package", "analyst", "app"]
            .iter()
            .try_for_each(|name| embed::write(&out, name, &[], 0));
    }
    let built = cargo::build_for_wasm(&root, &out)?;
    let (kit, package) = kit(
        &root.join("pkg/src"),
        &built.join("firstink-module.wasm"),
        &out,
    )?;
    embed::write(&out, "kit", &kit, embed::SMALLEST)?;
    embed::write(&out, "package", &package, embed::QUICKEST)?;
    let www = root.join("www");
    let analyst = program(
        &www.join("analyst.js"),
        "analyst",
        &built.join("firstink-analyst.wasm"),
        &out,
        |script| script,
    )?;
    embed::write(&out, "analyst", &analyst, embed::SMALLEST)?;
    embed::write(
        &out,
        "app",
        &app(&www, &built.join("firstink-www.wasm"), &out, &analyst[0])?,
        embed::SMALLEST,
    )
}

/// The files of the script tag, and those of the npm package.
fn kit(source: &Path, wasm: &Path, out: &Path) -> Result<(Vec<File>, Vec<File>)> {
    let (glue, wasm) = bindings::generate(wasm, &out.join("module"))?;
    let bundle = |name: &str| Bundler::with_glue(&glue).bundle(&source.join(name));
    let (module, script) = (bundle("module.js")?, bundle("script.js")?);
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

/// A script, after `edit`, and the module that it starts. Their names hold their hashes.
fn program(
    entry: &Path,
    name: &str,
    wasm: &Path,
    out: &Path,
    edit: impl Fn(String) -> String,
) -> Result<[File; 2]> {
    let (glue, wasm) = bindings::generate(wasm, &out.join(name))?;
    let wasm = File::hashed(&format!("app/{name}"), "wasm", wasm);
    let script = Bundler::with_glue(&glue)
        .bundle(entry)?
        .replace(&format!("{name}.wasm"), wasm.name());
    Ok([
        File::hashed(&format!("app/{name}"), "js", edit(script)),
        wasm,
    ])
}

fn app(source: &Path, wasm: &Path, out: &Path, analyst: &File) -> Result<Vec<File>> {
    let [script, wasm] = program(&source.join("start.js"), "app", wasm, out, |script| {
        script.replace("analyst.js", analyst.name())
    })?;

    let mut sheets = fs::read_dir(source.join("styles"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    sheets.sort();
    let styles = File::hashed(
        "app/app",
        "css",
        sheets
            .iter()
            .map(fs::read_to_string)
            .collect::<Result<String, _>>()?,
    );

    let page = fs::read_to_string(source.join("index.html"))?;
    let page = page
        .replace("app/app.js", &script.path)
        .replace("app/app.css", &styles.path);
    Ok(vec![File::new("index.html", page), script, styles, wasm])
}
