// Follows a guide in docs/guides. Its ports, hosts and folders are swapped for the test's own, and nothing else is.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { BINARY } from "./firstink.js";
import { ROOT, scratch, start, stop, until } from "./processes.js";

export class Guide {
  /** `swaps` maps texts of the guide to the test's. The test fails if it leaves a command out. */
  constructor(context, name, swaps, env) {
    const text = fs.readFileSync(`${ROOT}/docs/guides/${name}.md`, "utf8");
    Object.assign(this, { context, text, swaps, cwd: scratch(), followed: new Set() });
    this.env = { ...process.env, PATH: `${path.dirname(BINARY)}:${process.env.PATH}`, ...env };
  }

  swap(text) {
    return Object.entries(this.swaps).reduce((text, [theirs, ours]) => text.replaceAll(theirs, ours), text);
  }

  blocks(language) {
    const all = this.text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)\n\`\`\`$`, "gms"));
    return [...all].map(([, block]) => this.swap(block));
  }

  get commands() {
    return [...this.text.matchAll(/^```sh\n(.*?)\n```$/gms)].flatMap(([, block]) => block.split("\n"));
  }

  async spawn(line, env) {
    const options = { cwd: this.cwd, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
    const run = { child: await start("bash", ["-c", this.swap(line)], options), output: "" };
    for (const stream of [run.child.stdout, run.child.stderr]) stream.on("data", (text) => (run.output += text));
    this.context.after(() => stop(run.child));
    return run;
  }

  /** The one command that has these words. */
  command(words) {
    const [line, ...others] = this.commands.filter((line) => line.includes(words));
    assert.ok(line && !others.length, `not one command has "${words}"`);
    this.followed.add(line);
    return line;
  }

  /** Runs a command to its end, and returns what it prints. */
  async run(words, status = 0) {
    const run = await this.spawn(this.command(words));
    assert.deepEqual(await once(run.child, "close"), [status, null], run.output);
    return run.output;
  }

  /** Starts a server, and waits until it has printed its URL. */
  async serve(line, env) {
    const run = await this.spawn(line, env);
    return (await until(line, () => /http:\/\/[\d.:]+/.exec(run.output)))[0];
  }

  assertFollowed() {
    assert.deepEqual(
      this.commands.filter((line) => !this.followed.has(line)),
      [],
    );
  }
}
