// The ways in which the kit gets onto a page, and those in which that fails.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run } from "../support/firstink.js";
import { installPackage } from "../support/package.js";
import { ROOT, scratch, sleep } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { DONE, folder, proxy, reply, words } from "../support/site.js";

const installed = installPackage();

test("a server can import the package and call it, and its fetch is left alone", () => {
  const program = `const before = fetch;
    const { init } = await import("firstink");
    const { xhr } = await import("firstink/xhr");
    const ink = init({ transports: [xhr] });
    ink.start().end();
    await ink.flush();
    console.log(fetch === before);`;
  const cwd = path.join(installed, "../..");
  assert.equal(
    execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd, encoding: "utf8" }),
    "true\n",
  );
});

inBrowsers("shipping", (rig) => {
  /** Serves the collector under `/ink/`, with another handler for its wasm. */
  function serveWasmBy(handler) {
    const onward = proxy(rig.collector.url);
    rig.site.route("/ink/", (request, response, rest) =>
      (rest.endsWith(".wasm") ? handler : onward)(request, response, rest),
    );
  }

  async function chatWith(options) {
    rig.script(CHAT, [100, ...words("It still works."), DONE]);
    await rig.open(options);
    await rig.send();
    assert.equal(await rig.run(() => chat.sending), "It still works.");
    return rig.flushed();
  }

  test("inlined, it measures an openai client built at load, with the collector two seconds late", async () => {
    const loader = await (await fetch(`${rig.collector.url}/firstink.js`)).text();
    rig.site.route("/late/", async (...args) => proxy(rig.collector.url)(...(await sleep(2000, args))));
    rig.site.route("/openai/", folder(path.join(ROOT, "node_modules/openai")));
    rig.script(CHAT, [300, ...words("From the client."), DONE]);
    const app = `import OpenAI from "/openai/index.mjs";
      const client = new OpenAI({ baseURL: location.origin + "/v1", apiKey: "none", dangerouslyAllowBrowser: true });
      window.asked = (async () => {
        const [from, bubble, times] = [performance.now(), chat.add(), []];
        for await (const chunk of await client.chat.completions.create({ model: "m", messages: [], stream: true })) {
          times.push(performance.now() - from);
          bubble.append(chunk.choices[0].delta.content);
        }
        return { times, hadModule: performance.getEntriesByType("resource").some(({ name }) => name.endsWith(".wasm")) };
      })();`;
    await rig.open({
      head: `<script data-endpoint="/late">${loader}</script><script type="module">${app}</script>`,
      ready: false,
    });
    const { times, hadModule } = await rig.run(() => window.asked);
    assert.equal(hadModule, false);

    const record = await rig.record();
    assertFields(record, { outcome: "completed", content_chars: 16, first_content_ms: [295, times[0] + 5] });
    await rig.collector.find(({ id }) => id === record.id);
  });

  test("a self-hosted copy with its integrity hash measures while the collector hangs", async () => {
    const out = scratch();
    const tag = run("kit", "--out", out).stdout.replace(/data-endpoint="[^"]*"/, 'data-endpoint="/hangs"');
    assert.match(tag, /src="\/firstink-\d+\.\d+\.\d+-[0-9a-f]{8}\/firstink.js" integrity="sha384-/);
    rig.site.route("/", folder(out));
    rig.site.route("/hangs/", () => {});
    rig.script(CHAT, [...words("Hosted here."), DONE]);
    await rig.open({ head: tag });
    await rig.send();
    assertRising(await rig.record(), "first_content_ms", "first_paint_ms");
  });

  test("the page's import map still holds", async () => {
    const app = `<script type="importmap">{"imports":{"answer":"data:text/javascript,export default 42"}}</script>
      <script type="module">import answer from "answer"; window.answer = answer;</script>`;
    await rig.open({ head: rig.tag() + app });
    assert.equal(await rig.run(() => window.answer), 42);
  });

  test("a content security policy without wasm-unsafe-eval switches the kit off and nothing else", async () => {
    const policy = (more) => ({ "content-security-policy": `script-src 'self' ${rig.collector.url} ${more}` });
    assert.deepEqual(await chatWith({ headers: policy("") }), []);
    assert.ok(await rig.run(() => window.fetch === window.nativeFetch));
    assert.equal((await chatWith({ headers: policy("'wasm-unsafe-eval'") })).length, 1);
  });

  test("a 404 for the module switches the kit off; a wrong MIME type does no harm", async () => {
    const head = '<script src="/ink/firstink.js"></script>';
    serveWasmBy(reply("", { status: 404 }));
    assert.deepEqual(await chatWith({ head }), []);
    serveWasmBy(reply(fs.readFileSync(path.join(installed, "dist/firstink.wasm")), { type: "text/plain" }));
    assert.equal((await chatWith({ head })).length, 1);
  });

  test("the package works where a bundler has not copied its wasm file", async () => {
    rig.site.route("/firstink/", folder(installed));
    rig.site.route("/firstink/dist/firstink.wasm", reply("<!doctype html><p>The app's own page"));
    const head =
      '<script type="module">import { init } from "/firstink/dist/index.js"; window.firstink = init();</script>';
    assert.equal((await chatWith({ head })).length, 1);
  });

  test("the kit needs no async iteration of streams, which Safari lacks", async () => {
    const head = `<script>delete ReadableStream.prototype[Symbol.asyncIterator]; delete ReadableStream.prototype.values</script>${rig.tag()}`;
    assertFields((await chatWith({ head }))[0], { outcome: "completed" });
  });
});
