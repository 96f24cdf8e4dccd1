// Files that are not plain UTF-8, through the commands that read them.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { run } from "./support/firstink.js";
import { scratch } from "./support/processes.js";

const SHEET = "model,ttft_ms\ncafé,5\n";

function save(bytes) {
  const file = `${scratch()}/file`;
  fs.writeFileSync(file, bytes);
  return file;
}

const report = (bytes, ...args) => run("report", save(bytes), "--by", "model", "--format", "json", ...args);

function groups(bytes, ...args) {
  const { stdout, stderr } = report(bytes, ...args);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout).map(({ group, n }) => `${group.model} ${n}`);
}

test("a byte-order mark decides, and --encoding where there is none", () => {
  const marked = Buffer.from(`\ufeff${SHEET}`, "utf16le");
  assert.deepEqual(groups(`\ufeff${SHEET}`, "--encoding", "gbk"), ["café 1"]);
  assert.deepEqual(groups(marked), ["café 1"]);
  assert.deepEqual(groups(Buffer.from(marked).swap16()), ["café 1"]);
  assert.deepEqual(groups(Buffer.from(SHEET, "utf16le"), "--encoding", "utf-16le"), ["café 1"]);
  assert.deepEqual(groups(Buffer.from(SHEET, "latin1"), "--encoding", "latin1"), ["café 1"]);
});

test("a bad byte in a cell that is not used does no harm", () => {
  const bytes = Buffer.concat([Buffer.from("model,ttft_ms,note\ncafé,5,"), Buffer.from("é\n", "latin1")]);
  assert.deepEqual(groups(bytes), ["café 1"]);
});

test("another encoding is not guessed: the message has the line and the remedy", () => {
  for (const [bytes, args, cause] of [
    [Buffer.from(SHEET, "latin1"), [], /line 2: `model` is garbled.*--encoding/],
    [Buffer.from(SHEET, "utf16le"), [], /line 1 holds zero bytes.*--encoding utf-16le/],
    [SHEET, ["--encoding", "klingon"], /such as windows-1252/],
  ]) {
    const { status, stderr } = report(bytes, ...args);
    assert.ok(status === 2 && cause.test(stderr), stderr);
  }
});

test("every part of a large file is read in its encoding", () => {
  const rows = `café,5,${"x".repeat(5000)}\n`.repeat(1000);
  assert.deepEqual(groups(Buffer.from(`model,ttft_ms,note\n${rows}`, "latin1"), "--encoding", "latin1"), ["café 1000"]);
  assert.deepEqual(groups(Buffer.from(`\ufeffmodel,ttft_ms,note\n${rows}`, "utf16le")), ["café 1000"]);
});

test("a large indented document is read whole", () => {
  const data = Array(1000).fill({ model: "m", ttft_ms: 5, note: "x".repeat(5000) });
  assert.deepEqual(groups(JSON.stringify({ data }, null, 1)), ["m 1000"]);
});

test("a settings file may have a comment in another encoding, but no value", () => {
  const withSettings = (text) => report(SHEET, "--config", save(Buffer.from(text, "latin1")));
  assert.equal(withSettings('# café\ndb = "a.db"').status, 0);
  assert.match(withSettings('\ndb = "café.db"').stderr, /line 2: it is not UTF-8/);
});

test("a log of requests may be UTF-16 with its mark", () => {
  const log = JSON.stringify({ model: "m", messages: [{ role: "user", content: "café" }] });
  assert.equal(run("probe", "lint", save(Buffer.from(`\ufeff${log}`, "utf16le"))).status, 0);
  assert.match(run("probe", "lint", save(Buffer.from(log, "latin1"))).stderr, /line 1 is not UTF-8/);
});
