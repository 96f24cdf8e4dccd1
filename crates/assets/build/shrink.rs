//! Takes out of the kit's module what no page needs.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use walrus::ir::{Instr, InstrSeq, Unreachable, VisitorMut, dfs_pre_order_mut};
use walrus::{ElementItems, FunctionBuilder, FunctionId, Module, ModuleConfig};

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
    "::panic_poisoned",
    "wasm_bindgen::throw_str",
    "::len_mismatch_fail",
];

/// js-sys declares callbacks of every shape, and each leaves a function in the table, where nothing
/// can prove it unused. The one that the kit does use is exported, and so stays.
const UNUSED_IN_TABLE: &[&str] = &["convert::closures::", "::jspi::", "-> Externref"];

/// Makes each panic a bare trap, as nightly Rust's `panic=immediate-abort` does, and takes out what
/// is dead then.
pub fn drop_dead_weight(module: &mut Module) {
    let named = |parts: &[&str]| -> HashSet<FunctionId> {
        let is_named = |name: &String| parts.iter().any(|part| name.contains(part));
        module
            .funcs
            .iter()
            .filter(|function| function.name.as_ref().is_some_and(is_named))
            .map(|function| function.id())
            .collect()
    };
    let (mut traps, unused) = (Traps(named(PANICS)), named(UNUSED_IN_TABLE));
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut traps, function, entry);
    }
    let mut trap = FunctionBuilder::new(&mut module.types, &[], &[]);
    trap.func_body().unreachable();
    let trap = trap.finish(Vec::new(), &mut module.funcs);
    for element in module.elements.iter_mut() {
        if let ElementItems::Functions(functions) = &mut element.items {
            functions.iter_mut().filter(|id| traps.0.contains(id) || unused.contains(id)).for_each(|id| *id = trap);
        }
    }
    walrus::passes::gc::run(module);
    for id in module.data.iter().map(|data| data.id()).collect::<Vec<_>>() {
        blank_source_paths(&mut module.data.get_mut(id).value);
    }
}

/// Replaces calls of these functions, and their arguments, with a trap.
struct Traps(HashSet<FunctionId>);

impl VisitorMut for Traps {
    fn start_instr_seq_mut(&mut self, sequence: &mut InstrSeq) {
        let is_panic =
            |(instruction, _): &(Instr, _)| matches!(instruction, Instr::Call(call) if self.0.contains(&call.func));
        if let Some(call) = sequence.iter().position(is_panic) {
            let is_argument = |instruction: &Instr| {
                matches!(instruction, Instr::Const(_) | Instr::LocalGet(_) | Instr::Binop(_) | Instr::Load(_))
            };
            let kept = sequence[..call].iter().rposition(|(instruction, _)| !is_argument(instruction));
            sequence.truncate(kept.map_or(0, |index| index + 1));
            sequence.push((Instr::Unreachable(Unreachable {}), Default::default()));
        }
    }
}

/// Only panics refer to the paths of source files, which also name the machine that built them.
fn blank_source_paths(data: &mut [u8]) {
    for text in data.split_mut(|&byte| byte == 0).filter(|text| text.ends_with(b".rs")) {
        let is_path = [b"/".as_slice(), b"crates/", b"library/"].iter().any(|root| text.starts_with(root));
        if is_path && text.is_ascii() {
            text.fill(0);
        }
    }
}

/// wasm-bindgen's names of imports and exports end in hashes, which do not compress. Returns the
/// glue with the same short names as the module.
pub fn shorten_names(module: &mut Module, mut glue: String) -> String {
    for import in module.imports.iter_mut() {
        let short = import.module.rsplit('/').next().unwrap_or_default().replace(".js", "");
        glue = glue.replace(&format!("{:?}:", import.module), &format!("{short:?}:"));
        import.module = short;
    }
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
