//! Runs Cargo for `wasm32-unknown-unknown` from inside a build.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

/// The outer build sets the variables that start like this for its own target and profile.
const NOT_INHERITED: &[&str] = &[
    "CARGO_BUILD_",
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_PROFILE_",
    "RUSTFLAGS",
];

/// Builds the kit's module and the app, and returns the folder that they are in.
pub fn build_for_wasm(root: &Path, out: &Path) -> Result<PathBuf> {
    add_target()?;
    // The outer build holds the lock on its own directory. `out` is TARGET/PROFILE/build/CRATE/out,
    // so all profiles share TARGET/assets.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("assets");
    let mut cargo = Command::new(tool("CARGO", "cargo"));
    for (name, _) in env::vars_os() {
        if NOT_INHERITED
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    let status = cargo
        .current_dir(root)
        .env(
            "CARGO_ENCODED_RUSTFLAGS",
            compiler_flags(root)?.join("\x1f"),
        )
        .args(["build", "--locked", "--profile=wasm", "--target", TARGET])
        .args([
            "--package=firstink-web",
            "--package=firstink-www",
            "--features=firstink-web/module",
            "--target-dir",
        ])
        .arg(&target_dir)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the wasm build failed");
    Ok(target_dir.join(TARGET).join("wasm"))
}

fn compiler_flags(root: &Path) -> Result<Vec<String>> {
    let mut flags = vec![
        "-Ctarget-feature=+simd128".to_owned(),
        // This makes Leptos share code among views, which takes 50 KB off the app.
        "--cfg=erase_components".to_owned(),
    ];
    // A panic's message names its source file. That path must not reveal the builder's folders.
    let home = env::home_dir().unwrap_or_default();
    let cargo_home = env::var_os("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
    let mut folders = vec![home, root.canonicalize()?, cargo_home.clone()];
    // Each registry's folder is named after its host. Of several prefixes that match, the last counts.
    let registries = fs::read_dir(cargo_home.join("registry/src"))
        .into_iter()
        .flatten();
    folders.extend(registries.flatten().map(|registry| registry.path()));
    for folder in folders.iter().filter(|folder| folder.parent().is_some()) {
        flags.push(format!("--remap-path-prefix={}=", folder.display()));
    }
    Ok(flags)
}

/// Installs Rust's wasm target if it is missing.
/// A `rust-toolchain.toml` that only lists the target does not make rustup fetch it.
fn add_target() -> Result<()> {
    let libraries = Command::new(tool("RUSTC", "rustc"))
        .args(["--print=target-libdir", "--target", TARGET])
        .output()?;
    if Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).is_dir() {
        return Ok(());
    }
    let is_added = Command::new("rustup")
        .args(["target", "add", TARGET])
        .status()
        .is_ok_and(|status| status.success());
    ensure!(
        is_added,
        "Rust's wasm target is missing and could not be added. Run: rustup target add {TARGET}"
    );
    Ok(())
}

fn tool(variable: &str, name: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| name.into())
}
