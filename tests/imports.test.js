// No Rust file imports itself by way of others.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { ROOT } from "./support/processes.js";

/** Each program's folder, with the folders in it that are programs of their own. */
const PROGRAMS = [
  ...fs.readdirSync(`${ROOT}/crates`).map((name) => [`crates/${name}/src`, []]),
  ["www/src", ["dashboard/", "bin/"]],
  ["www/src/dashboard", []],
];

/** The text of each module, by a path such as `crate::lab::setup`. */
function readModules(folder, others) {
  const modules = new Map();
  for (const file of fs.readdirSync(`${ROOT}/${folder}`, { recursive: true })) {
    if (!file.endsWith(".rs") || file.endsWith("tests.rs") || others.some((it) => file.startsWith(it))) continue;
    const words = `crate/${file}`.replace(/(\/(mod|lib|main))?\.rs$/, "").split("/");
    const path = words.join("::");
    modules.set(path, (modules.get(path) ?? "") + fs.readFileSync(`${ROOT}/${folder}/${file}`, "utf8"));
  }
  return modules;
}

/** The module that declares what a path in a `use` statement of `module` names. */
function resolve(module, used, modules) {
  let words = module.split("::");
  for (const word of used.split("::")) {
    if (word === "crate") words = ["crate"];
    else if (word === "super") words.pop();
    else if (word !== "self") words.push(word);
  }
  while (!modules.has(words.join("::"))) words.pop();
  return words.join("::");
}

function importsOf(module, modules) {
  const found = new Set();
  for (const [, prefix, list] of modules.get(module).matchAll(/^(?:pub\S* )?use ([^;{]*)(?:\{([^;]*)\})?;/gm)) {
    for (const item of list?.split(",") ?? [""]) found.add(resolve(module, prefix + item.trim(), modules));
  }
  found.delete(module);
  if (extendsParent(module, modules)) found.delete(resolve(module, "super", modules));
  return found;
}

/** A file that holds more methods of its parent's type has to import that type. */
function extendsParent(module, modules) {
  if (module === "crate") return false;
  const parent = modules.get(resolve(module, "super", modules));
  const types = [...modules.get(module).matchAll(/^impl (\w+)(<.*>)? \{/gm)];
  return types.some(([, name]) => new RegExp(`struct ${name}\\b`).test(parent));
}

/** The modules that lie in a cycle, or import one. */
function inCycles(modules) {
  const imports = new Map([...modules.keys()].map((module) => [module, importsOf(module, modules)]));
  let sizeBefore;
  do {
    sizeBefore = imports.size;
    for (const [module, used] of imports) {
      if (![...used].some((other) => imports.has(other))) imports.delete(module);
    }
  } while (imports.size < sizeBefore);
  return [...imports.keys()];
}

test("a cycle through a module's re-export is found", () => {
  const modules = new Map([
    ["crate", "pub use a::A;"],
    ["crate::a", "use crate::b::{self, B};"],
    ["crate::b", "use super::A;"],
    ["crate::c", "use std::fs;"],
  ]);
  assert.deepEqual(inCycles(modules), ["crate", "crate::a", "crate::b"]);
});

for (const [folder, others] of PROGRAMS) {
  test(`${folder} has no import cycle`, () => assert.deepEqual(inCycles(readModules(folder, others)), []));
}
