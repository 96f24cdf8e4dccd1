//! wasm-bindgen, as a library, so that no command-line tool has to be kept in step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::{Bindgen, EncodeInto};

/// Writes the glue and its snippets to `dir`. Returns the glue's path and the final wasm.
pub fn generate(wasm: &Path, dir: &Path) -> Result<(PathBuf, Vec<u8>)> {
    Bindgen::new()
        .input_path(wasm)
        .out_name("glue")
        .web(true)?
        .encode_into(EncodeInto::Always)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(dir)
        .with_context(|| format!("wasm-bindgen failed on {}", wasm.display()))?;
    Ok((dir.join("glue.js"), fs::read(dir.join("glue_bg.wasm"))?))
}
