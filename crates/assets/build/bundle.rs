//! Joins ES modules into one and minifies it. Our modules import by plain name and share one scope
//! afterwards, so a name that is declared twice is an error here.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use oxc_allocator::Allocator;
use oxc_ast::ast::ImportDeclarationSpecifier::{ImportDefaultSpecifier, ImportNamespaceSpecifier};
use oxc_ast::ast::{ImportDeclaration, Program, Statement};
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_minifier::{CompressOptions, MangleOptions, Minifier, MinifierOptions};
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::{GetSpan, SourceType};

pub struct Bundler {
    /// The file that an import of `./glue.js` refers to.
    glue: PathBuf,
    /// The text of each module so far. wasm-bindgen copies snippets, so one may have two paths.
    included: Vec<String>,
    code: String,
}

/// Only the entry module keeps its exports.
#[derive(Clone, Copy, PartialEq)]
enum Exports {
    Keep,
    Strip,
}

impl Bundler {
    pub fn with_glue(glue: &Path) -> Self {
        Self {
            glue: glue.into(),
            included: Vec::new(),
            code: String::new(),
        }
    }

    /// The entry keeps its exports. Dynamic imports are left as they are.
    pub fn bundle(mut self, entry: &Path) -> Result<String> {
        self.include(entry, Exports::Keep)
            .and_then(|()| minify(&self.code))
            .with_context(|| format!("in {}", entry.display()))
    }

    fn include(&mut self, path: &Path, exports: Exports) -> Result<()> {
        let path = path
            .canonicalize()
            .with_context(|| format!("cannot find {}", path.display()))?;
        let source = fs::read_to_string(&path)?;
        if self.included.contains(&source) {
            return Ok(());
        }
        self.included.push(source.clone());
        let allocator = Allocator::default();
        for statement in &parse(&allocator, &source)?.body {
            let text = statement.span().source_text(&source);
            if let Statement::ImportDeclaration(import) = statement {
                self.include_import(import, &path)?;
            } else if exports == Exports::Keep || !statement.is_module_declaration() {
                self.code += text;
            } else if !text.starts_with("export {") {
                self.code += text.trim_start_matches("export ");
            }
            self.code.push('\n');
        }
        Ok(())
    }

    /// A named import needs no code, since all modules share one scope. The other kinds get a constant.
    fn include_import(&mut self, import: &ImportDeclaration, importer: &Path) -> Result<()> {
        let name = import.source.value.as_str();
        let imported = if name == "./glue.js" {
            self.glue.clone()
        } else {
            importer.with_file_name("").join(name)
        };
        self.include(&imported, Exports::Strip)?;
        match import.specifiers.as_ref().and_then(|list| list.first()) {
            Some(ImportNamespaceSpecifier(namespace)) => {
                let functions = exported_functions(&imported)?;
                self.code += &format!("const {} = {{{functions}}};", namespace.local.name);
            }
            Some(ImportDefaultSpecifier(default)) => {
                let exported = default_export(&imported)?;
                self.code += &format!("const {} = {exported};", default.local.name);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Lists a module's exported functions. wasm-bindgen imports a snippet as a namespace, but uses only its functions.
fn exported_functions(path: &Path) -> Result<String> {
    let source = fs::read_to_string(path)?;
    let names = source
        .lines()
        .filter_map(|line| line.strip_prefix("export function ")?.split('(').next());
    Ok(names.collect::<Vec<_>>().join(","))
}

/// The name of what a module exports with `export { name as default }`, as wasm-bindgen's glue does.
fn default_export(path: &Path) -> Result<String> {
    let source = fs::read_to_string(path)?;
    let allocator = Allocator::default();
    for statement in &parse(&allocator, &source)?.body {
        if let Statement::ExportNamedDeclaration(export) = statement {
            let mut specifiers = export.specifiers.iter();
            if let Some(default) =
                specifiers.find(|specifier| specifier.exported.name() == "default")
            {
                return Ok(default.local.name().to_string());
            }
        }
    }
    bail!("{} has no default export", path.display())
}

fn parse<'a>(allocator: &'a Allocator, source: &'a str) -> Result<Program<'a>> {
    let parsed = Parser::new(allocator, source, SourceType::mjs()).parse();
    if let Some(error) = parsed.diagnostics.first() {
        bail!("{error}");
    }
    Ok(parsed.program)
}

fn minify(source: &str) -> Result<String> {
    let allocator = Allocator::default();
    let mut program = parse(&allocator, source)?;
    let problems = SemanticBuilder::new()
        .with_check_syntax_error(true)
        .build(&program)
        .diagnostics;
    ensure!(problems.is_empty(), "{problems:?}");
    let options = MinifierOptions {
        mangle: Some(MangleOptions::default()),
        compress: Some(CompressOptions::smallest()),
        ..MinifierOptions::default()
    };
    let scoping = Minifier::new(options)
        .minify(&allocator, &mut program)
        .scoping;
    Ok(Codegen::new()
        .with_options(CodegenOptions::minify())
        .with_scoping(scoping)
        .build(&program)
        .code)
}
