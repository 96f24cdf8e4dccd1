//! Takes out of the kit's module what no page needs.

use std::cmp::Reverse;

use anyhow::Result;
use walrus::{FunctionKind, Module, ModuleConfig};

/// Functions that format a message and abort. Nobody would read it: the kit keeps its failures to
/// itself. The kit formats nothing else, and must not start to: `format!` would trap.
const PANICS: &[&str] = &[
    "::fmt::",
    "::panicking::",
    "::cell::panic_",
    "::local::panic_",
    "::expect_failed",
    "::unwrap_failed",
    "::slice_error_fail",
    "::slice_index_fail",
    "::handle_alloc_error",
    "::raw_vec::handle_error",
    "::capacity_overflow",
    "::assert_failed",
    "::len_mismatch_fail",
];

/// Makes each panic a bare trap, which is what nightly Rust's `panic=immediate-abort` does.
pub fn drop_panic_messages(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let is_panic = function.name.as_ref().is_some_and(|name| PANICS.iter().any(|panic| name.contains(panic)));
        if let (true, FunctionKind::Local(local)) = (is_panic, &mut function.kind) {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    walrus::passes::gc::run(module);
}

/// wasm-bindgen's names of imports and exports end in hashes, which do not compress. Returns the
/// glue with the same short names as the module.
pub fn shorten_names(module: &mut Module, mut glue: String) -> String {
    let mut names: Vec<_> = module
        .imports
        .iter_mut()
        .filter(|import| import.name.starts_with("__wb"))
        .map(|import| &mut import.name)
        .collect();
    names.extend(module.exports.iter_mut().map(|export| &mut export.name).filter(|name| name.len() > 16));
    // Longest first, because one name can be the start of another.
    names.sort_by_key(|name| Reverse(name.len()));
    for (index, name) in names.into_iter().enumerate() {
        let short = format!("${index}");
        glue = glue.replace(name.as_str(), &short);
        *name = short;
    }
    glue
}

pub fn without_names(module: &mut Module) -> Result<Vec<u8>> {
    let mut config = ModuleConfig::new();
    let mut module =
        config.generate_name_section(false).generate_producers_section(false).parse(&module.emit_wasm())?;
    module.customs = Default::default();
    Ok(module.emit_wasm())
}
