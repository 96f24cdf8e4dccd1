//! wasm-bindgen, as a library, so that no command-line tool has to be kept in step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walrus::Module;
use wasm_bindgen_cli_support::{Bindgen, EncodeInto};

use crate::shrink;

/// Takes the place of wasm-bindgen's two ways to start, which the minifier then drops.
const INSTANTIATE: &str = "
export async function instantiate(bytes) {
    const { instance, module } = await WebAssembly.instantiate(bytes, __wbg_get_imports());
    __wbg_finalize_init(instance, module);
}
export function memoryBytes() {
    return getUint8ArrayMemory0();
}
";

/// The kit names properties by constant strings, some in every frame. This decodes each of them once.
fn remember_constants(module: &Module) -> Result<String> {
    let (id, start) = shrink::constants(module).context("the module has no constants")?;
    let end = start + module.data.get(id).value.len();
    Ok(format!(
        "const constants = {{}}, decodeString = getStringFromWasm0;
        getStringFromWasm0 = (at, length) => at >= {start} && at < {end}
            ? constants[(at - {start}) * 1024 + length] ??= decodeString(at, length)
            : decodeString(at, length);"
    ))
}

/// Writes the glue and its snippets to `dir`. Returns the glue's path and the final wasm.
pub fn generate(wasm: &Path, dir: &Path, is_kit: bool) -> Result<(PathBuf, Vec<u8>)> {
    let mut output = Bindgen::new()
        .input_path(wasm)
        .out_name("glue")
        .web(true)?
        .encode_into(EncodeInto::Always)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate_output()
        .with_context(|| format!("wasm-bindgen failed on {}", wasm.display()))?;
    output.emit(dir)?;

    let path = dir.join("glue.js");
    let mut glue = fs::read_to_string(&path)? + INSTANTIATE;
    let module = output.wasm_mut();
    if is_kit {
        shrink::drop_dead_weight(module);
        glue = shrink::shorten_names(module, &glue) + &remember_constants(module)?;
    }
    fs::write(&path, glue)?;
    // For a size profile with twiggy.
    fs::write(dir.join("named.wasm"), module.emit_wasm())?;
    Ok((path, shrink::without_names(module)?))
}
