// examples/budget, run as a build would run it.

import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { BINARY } from "../support/firstink.js";
import { ROOT, start, which } from "../support/processes.js";
import { DONE, content, reply, startSite, stream } from "../support/site.js";

/** A chat that shows its answer `lateMs` after it has it. */
const page = (
  lateMs,
) => `<!doctype html><html><head><title>chat</title></head><input><button>Send</button><p></p><script>
  document.querySelector("button").onclick = async () => {
    const reader = (await fetch("/v1/chat/completions", { method: "POST" })).body.getReader();
    await reader.read();
    setTimeout(() => (document.querySelector("p").textContent = "Because air scatters blue light."), ${lateMs});
    while (!(await reader.read()).done);
  };</script>`;

for (const [build, lateMs, status, words] of [
  ["quick", 0, 0, /\| holds \|/],
  ["slow", 800, 1, /\| BROKEN \|.*\| render \|/s],
]) {
  test(`the gate exits ${status} for a ${build} build`, async (context) => {
    const site = await startSite();
    context.after(site.close);
    site.route("/", reply(page(lateMs)));
    site.route("/v1/chat/completions", stream([100, content("Because air scatters blue light."), lateMs, DONE]));
    const gate = await start(path.join(ROOT, "examples/budget/gate"), [site.url, "wait_ms:p50<=700", "5"], {
      env: { ...process.env, CHROME: which("chromium"), PATH: `${path.dirname(BINARY)}:${process.env.PATH}` },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [output, [code]] = await Promise.all([gate.stdout.toArray(), once(gate, "exit")]);
    assert.match(output.join(""), words);
    assert.equal(code, status);
  });
}
