//! wasm-bindgen, as a library, so that no command-line tool has to be kept in step.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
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

/// Puts `helpers.js` in the place of wasm-bindgen's helpers, and takes out the import that only
/// panics used.
fn with_own_helpers(glue: &str, module: &Module) -> Result<String> {
    let (id, start) = shrink::constants(module).context("the module has no constants")?;
    let end = start + module.data.get(id).value.len();
    let ours = include_str!("helpers.js");
    let ours = ours
        .replace("CONSTANTS_START", &start.to_string())
        .replace("CONSTANTS_END", &end.to_string());
    let changed = || "wasm-bindgen's glue has changed; see crates/assets/build/helpers.js";
    let (before, rest) = glue
        .split_once("const CLOSURE_DTORS")
        .with_context(changed)?;
    let (theirs, after) = rest.split_once("let wasmModule").with_context(changed)?;
    for name in theirs
        .lines()
        .filter_map(|line| line.strip_prefix("function ")?.split('(').next())
    {
        ensure!(
            ours.contains(name) || !before.contains(name),
            "helpers.js lacks {name}"
        );
    }
    let (head, rest) = before
        .split_once("__wbg___wbindgen_throw_")
        .with_context(changed)?;
    let (_, tail) = rest.split_once("},\n").with_context(changed)?;
    // What the minifier has to keep, and the kit does not need: no number that it passes reaches 2^31.
    let shorter = [
        ("__proto__: null,", ""),
        (": function(", "("),
        (" >>> 0", ""),
    ];
    let imports = shorter
        .iter()
        .fold(format!("{head}{tail}"), |glue, (long, short)| {
            glue.replace(long, short)
        });
    Ok(format!("{imports}{ours}let wasmModule{after}"))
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
        glue = with_own_helpers(&glue, module)?;
        glue = shrink::shorten_names(module, &glue);
    }
    fs::write(&path, glue)?;
    // For a size profile with twiggy.
    fs::write(dir.join("named.wasm"), module.emit_wasm())?;
    Ok((path, shrink::without_names(module)?))
}
