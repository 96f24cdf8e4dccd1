//! Takes out of the kit's module what no page needs.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use walrus::ir::{Instr, InstrSeq, Unreachable, Value, VisitorMut, dfs_pre_order_mut};
use walrus::{
    ConstExpr, DataId, DataKind, ElementItems, FunctionBuilder, FunctionId, Module, ModuleConfig,
};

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

const PANIC_MESSAGES: &[&str] = &[
    "closure invoked recursively or after being dropped",
    "Tried to shrink to a larger capacity",
    "mid > len",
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
            functions
                .iter_mut()
                .filter(|id| traps.0.contains(id) || unused.contains(id))
                .for_each(|id| *id = trap);
        }
    }
    walrus::passes::gc::run(module);
    if let Some((id, address)) = constants(module) {
        let data = &mut module.data.get_mut(id).value;
        blank_locations(data, address);
        for message in PANIC_MESSAGES {
            let start = data
                .windows(message.len())
                .position(|bytes| bytes == message.as_bytes());
            start
                .into_iter()
                .for_each(|start| data[start..][..message.len()].fill(0));
        }
    }
}

/// Replaces calls of these functions, and their arguments, with a trap.
struct Traps(HashSet<FunctionId>);

impl VisitorMut for Traps {
    fn start_instr_seq_mut(&mut self, sequence: &mut InstrSeq) {
        let is_panic = |(instruction, _): &(Instr, _)| matches!(instruction, Instr::Call(call) if self.0.contains(&call.func));
        if let Some(call) = sequence.iter().position(is_panic) {
            let is_argument = |instruction: &Instr| {
                matches!(
                    instruction,
                    Instr::Const(_) | Instr::LocalGet(_) | Instr::Binop(_) | Instr::Load(_)
                )
            };
            let kept = sequence[..call]
                .iter()
                .rposition(|(instruction, _)| !is_argument(instruction));
            sequence.truncate(kept.map_or(0, |index| index + 1));
            sequence.push((Instr::Unreachable(Unreachable {}), Default::default()));
        }
    }
}

/// The module's read-only data, and its address.
pub fn constants(module: &Module) -> Option<(DataId, usize)> {
    let data = module
        .data
        .iter()
        .find(|data| data.name.as_deref() == Some(".rodata"))?;
    let DataKind::Active {
        offset: ConstExpr::Value(Value::I32(address)),
        ..
    } = data.kind
    else {
        return None;
    };
    Some((data.id(), address as usize))
}

/// Only panics refer to source locations, whose paths also name the machine that built them. A
/// location is four words: the address and the length of its path, a line and a column.
fn blank_locations(data: &mut [u8], address: usize) {
    let original = data.to_vec();
    let words: Vec<_> = original
        .as_chunks()
        .0
        .iter()
        .map(|word| u32::from_le_bytes(*word) as usize)
        .collect();
    for (index, location) in words.windows(4).enumerate() {
        let Some(start) = location[0].checked_sub(address) else {
            continue;
        };
        let path = start..start + location[1] + 1;
        if original
            .get(path.clone())
            .is_some_and(|path| path.ends_with(b".rs\0") && path.is_ascii())
        {
            data[path].fill(0);
            data[index * 4..][..16].fill(0);
        }
    }
}

/// wasm-bindgen's names of imports and exports end in hashes, which do not compress, and it gives
/// each function of a snippet a namespace of its own. Returns the glue with the same short names as
/// the module, all in one namespace.
pub fn shorten_names(module: &mut Module, glue: &str) -> String {
    let is_namespace = |line: &&str| line.trim_start().starts_with("\"./snippets/");
    let mut glue = glue
        .lines()
        .filter(|line| !is_namespace(line))
        .collect::<Vec<_>>()
        .join("\n");
    let mut aliases = String::from("const import0 = {");
    for (index, import) in module.imports.iter_mut().enumerate() {
        if std::mem::take(&mut import.module).starts_with("./snippets/") {
            aliases += &format!(
                "_{index}: {},",
                std::mem::replace(&mut import.name, format!("_{index}"))
            );
        }
    }
    glue = glue
        .replace("const import0 = {", &aliases)
        .replace("\"./glue_bg.js\":", "\"\":");

    let imports = module.imports.iter_mut().map(|import| &mut import.name);
    let exports = module.exports.iter_mut().map(|export| &mut export.name);
    let mut names: Vec<_> = imports
        .chain(exports)
        .filter(|name| name.starts_with("__") || name.len() > 16)
        .collect();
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
    let mut module = config
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse(&module.emit_wasm())?;
    module.customs = Default::default();
    Ok(module.emit_wasm())
}
