// The examples, and the package under each bundler.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { ENTER } from "../support/browser.js";
import { build, copyExample, startVite } from "../support/examples.js";
import { startFirstink } from "../support/firstink.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { DONE, folder, words } from "../support/site.js";

let demo;
before(async () => (demo = await startFirstink("demo")));
after(() => demo.stop());

/** Each is built once, for all engines. */
const built = {};

/** The `openai` example, with a page that Vite takes. */
function forVite() {
  const dir = copyExample("openai", demo.url);
  const page = path.join(dir, "index.html");
  const scripts = '<script type="module">import "./measure.js"; import "./chat.js";</script>';
  fs.writeFileSync(page, fs.readFileSync(page, "utf8").replace(/<script.*<\/script>/, scripts));
  return dir;
}

inBrowsers("the examples", (rig) => {
  /** Opens a page, does `ask` once the wasm file has come, and checks the record that is stored. */
  async function assertMeasured(url, surface, ask = () => rig.browser.click("button")) {
    const known = demo.stored().map(({ id }) => id);
    await rig.browser.goto(url);
    const isReady = () =>
      !!document.querySelector("button") &&
      performance.getEntriesByType("resource").some(({ name }) => /\.wasm/.test(name));
    await until("the app and the module", () => rig.run(isReady), 60_000);
    await ask();
    const record = await demo.find(({ id }) => !known.includes(id));
    assertFields(record, { surface, outcome: "completed", lead_ms: [0, 1500], first_content_ms: [595, 3000] });
    assertRising(record, "first_content_ms", "first_paint_ms", "last_token_ms", "last_paint_ms");
    const resources = await rig.run(() => performance.getEntriesByType("resource").map(({ name }) => name));
    assert.ok(!resources.some((name) => /\/wasm[-.\w]*\.js/.test(name)), "the bundler found the wasm file");
    return record;
  }

  const serve = (dir) => (rig.site.route("/", folder(dir)), `${rig.site.url}/`);

  test("a plain page", () => assertMeasured(serve(copyExample("plain", demo.url)), "plain"));

  test("React with the AI SDK's useChat", async (context) => {
    const vite = await startVite((built.aiSdk ??= copyExample("ai-sdk", demo.url)));
    context.after(vite.stop);
    const record = await assertMeasured(vite.url, "ai-sdk", () =>
      rig.browser.type("input", `This is a question${ENTER}`),
    );
    assertFields(record, {
      dialect: "ai-sdk",
      route: "/api/chat",
      first_feedback_ms: [-1000, record.first_content_ms - 100],
    });
  });

  test("the openai client, built by webpack", () => {
    if (!built.webpack) build((built.webpack = copyExample("openai", demo.url)), "webpack");
    return assertMeasured(serve(built.webpack), "openai");
  });

  test("the openai client, in Vite's dev server", async (context) => {
    const vite = await startVite((built.viteDev ??= forVite()));
    context.after(vite.stop);
    await assertMeasured(vite.url, "openai");
  });

  test("the openai client, built by Vite", () => {
    if (!built.vite) build((built.vite = forVite()), "vite", "build");
    return assertMeasured(serve(path.join(built.vite, "dist")), "openai");
  });

  test("the OpenTelemetry recipe makes a span from click to paint in the back end's trace, with no collector", async () => {
    if (!built.telemetry) {
      const dir = (built.telemetry = copyExample(".", demo.url));
      const setUp = `import { trace } from "@opentelemetry/api";
        import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
        import { ink } from "./opentelemetry.js";
        window.exporter = new InMemorySpanExporter();
        trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
        window.firstink = ink;`;
      fs.rmSync(path.join(dir, "tsconfig.json"));
      fs.writeFileSync(path.join(dir, "main.js"), setUp);
      build(dir, "webpack", "--mode=production", "./main.js");
    }
    rig.site.route("/dist/", folder(path.join(built.telemetry, "dist")));
    const [traceId, parentId] = ["a".repeat(32), "b".repeat(16)];
    const steps = [...words("In a span."), 500, DONE];
    rig.script(CHAT, steps, { headers: { traceresponse: `00-${traceId}-${parentId}-01` } });
    await rig.open({ head: '<script src="/dist/main.js"></script>' });
    await rig.send();
    const [record] = await rig.flushed();
    const [span] = await rig.run(() =>
      window.exporter.getFinishedSpans().map(({ name, attributes, parentSpanContext, duration }) => ({
        found: [name, attributes["firstink.wait_ms"], parentSpanContext.traceId, parentSpanContext.spanId],
        ms: duration[0] * 1e3 + duration[1] / 1e6,
      })),
    );
    assert.deepEqual(span.found, ["turn", record.wait_ms, traceId, parentId]);
    assert.ok(Math.abs(span.ms - record.wait_ms) < 2, `${span.ms} for ${record.wait_ms}`);
  });
});
