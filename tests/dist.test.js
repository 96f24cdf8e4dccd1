// A release, on a machine that has no Rust.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { startFirstink } from "./support/firstink.js";
import { release } from "./support/package.js";
import { scratch, which } from "./support/processes.js";

const { dir, names, file } = release();

test("its files have one version, and their checksums", () => {
  assert.equal(new Set(names.flatMap((name) => name.match(/\d+\.\d+\.\d+/) ?? [])).size, 1);
  assert.equal(`${execFileSync("sha256sum", ["--check", "SHA256SUMS"], { cwd: dir })}`.match(/: OK/g).length, 3);
});

test("the binary serves the app and the kit, with nothing on PATH", async (context) => {
  const demo = await startFirstink("demo", [], { binary: file(/linux/), env: { PATH: "" } });
  context.after(demo.stop);
  for (const route of ["/", "/firstink.js"]) assert.match(await (await fetch(demo.url + route)).text(), /firstink/);
});

test("npm installs the tarball with only Node.js on PATH", () => {
  const [cwd, bin] = [scratch(), scratch()];
  fs.symlinkSync(process.execPath, `${bin}/node`);
  fs.writeFileSync(`${cwd}/package.json`, "{}");
  const options = { cwd, env: { PATH: bin, HOME: cwd }, encoding: "utf8" };
  execFileSync(which("npm"), ["install", "--offline", "--no-audit", "--no-update-notifier", file(/\.tgz$/)], options);
  const script = 'import("firstink").then(({ init }) => console.log(typeof init))';
  assert.equal(execFileSync("node", ["-e", script], options), "function\n");
});

test("the zip holds the lab", () => {
  const list = `${execFileSync(which("unzip"), ["-Z1", file(/\.zip$/)])}`;
  for (const pattern of [/^firstink-lab\/index\.html$/m, /\.wasm$/m]) assert.match(list, pattern);
});
