// What the kit leaves alone: frameworks that watch the page, downloads, and turns that are not sampled.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { startEdge } from "../support/firstink.js";
import { ROOT, until } from "../support/processes.js";
import { CHAT, OTHER, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, folder, reply, words } from "../support/site.js";

const ANSWER = [200, ...words("Tides turn twice a day in this harbour."), DONE];

inBrowsers("the kit's footprint", (rig) => {
  const servePackages = () => rig.site.route("/packages/", folder(path.join(ROOT, "node_modules")));

  test("React 18 hydrates a whole document that the edge has injected", async (context) => {
    const app = `window.complaints = [];
      addEventListener("DOMContentLoaded", () => {
        const tag = React.createElement;
        const App = () => {
          React.useEffect(() => void (window.isHydrated = true));
          const scripts = [...document.body.querySelectorAll("script")].map(({ src }) => tag("script", { src, key: src }));
          return tag("html", null, tag("head", null, tag("title", null, "chat")), tag("body", null, scripts));
        };
        ReactDOM.hydrateRoot(document, tag(App), { onRecoverableError: (error) => complaints.push(error.message) });
      });`;
    const scripts = [
      "/packages/react-18/umd/react.production.min.js",
      "/packages/react-dom-18/umd/react-dom.production.min.js",
      "/app.js",
    ];
    const body = scripts.map((src) => `<script src="${src}"></script>`).join("");
    servePackages();
    rig.site.route("/app.js", reply(app, { type: "text/javascript" }));
    rig.site.route("/app", reply(`<!doctype html><html><head><title>chat</title></head><body>${body}</body></html>`));
    const edge = await startEdge(context, rig.site.url, rig.collector, ["--inject"]);
    await rig.browser.goto(`${edge.url}/app`);
    await until("hydration", () => rig.run(() => window.isHydrated));
    assert.deepEqual(await rig.run(() => [window.complaints, typeof firstink.start]), [[], "function"]);
  });

  test("under zone.js, the app's zone runs no timer, frame or listener of the kit", async () => {
    const zone = '<script src="/packages/zone.js/bundles/zone.umd.js"></script>';
    servePackages();
    rig.script(CHAT, ANSWER);
    for (const head of [zone + rig.tag(), rig.tag() + zone]) {
      await rig.open({ head });
      await rig.ask("A question", (url) => {
        window.tasks = [];
        const onScheduleTask = (delegate, _, target, task) => {
          if (task.type != "microTask") window.tasks.push(task.source);
          return delegate.scheduleTask(target, task);
        };
        return window.Zone.current.fork({ name: "app", onScheduleTask }).run(() => chat.ask(url));
      });
      assertFields(await rig.record(), { outcome: "completed", wait_ms: [195, 1000] });
      assert.deepEqual(await rig.run(() => window.tasks.filter((source) => source != "fetch")), []);
    }
  });

  test("a turn that is not sampled starts no timer and no observer, and its body is not touched", async () => {
    const counter = `<script>window.started = [];
      for (const name of ["setInterval", "requestAnimationFrame", "MutationObserver", "ResizeObserver", "PerformanceObserver"]) {
        const note = (call) => (...args) => (started.push(name), call(...args));
        window[name] = new Proxy(window[name], { apply: note(Reflect.apply), construct: note(Reflect.construct) });
      }</script>`;
    rig.script(CHAT, ANSWER);
    await rig.open({ head: counter + rig.tag('data-sample-rate="0"') });
    await rig.run(() => (window.started = []));
    await rig.ask("A question", async (url) => {
      const response = await chat.post(url);
      window.isTouched = Object.hasOwn(response, "body");
      return chat.read(response);
    });
    assert.deepEqual(await rig.flushed(), []);
    assert.deepEqual(await rig.run(() => [window.started, window.isTouched]), [[], false]);
  });

  test("a download during a turn is not pulled in ahead of the app", async () => {
    const megabyte = `${"x".repeat(999_999)}\n`;
    for (const type of ["application/octet-stream", "application/x-ndjson", "text/plain"]) {
      let written = 0;
      const steps = Array(200).fill([megabyte, () => written++]);
      rig.script(OTHER, steps.flat(), { headers: { "content-type": type } });
      await rig.open();
      await rig.ask(
        "A question",
        async (url) => (window.reader = (await chat.post(url)).body.getReader()).read(),
        OTHER,
      );
      await rig.run(() => chat.sending.then(() => chat.sleep(1000)));
      // The sockets' buffers and the browser's own take some of it, with the kit or without.
      if (rig.engine === "chromium") assert.ok(written < 50, `${written} MB of ${type} were taken`);
      const rest = await rig.run(async () => {
        let bytes = (await chat.sending).value.length;
        for (let read = await window.reader.read(); !read.done; read = await window.reader.read())
          bytes += read.value.length;
        return bytes;
      });
      assert.equal(rest, 200e6);
      assert.deepEqual(await rig.flushed(), []);
    }
  });

  if (rig.engine !== "chromium") return;

  test("the script behind a slow render is named, without its query", async () => {
    const script = `function highlight(bubble, text) {
      for (const end = performance.now() + 300; !bubble.textContent && performance.now() < end; );
      bubble.textContent = text;
    }
    window.render = (bubble, text) => requestAnimationFrame(highlight.bind(null, bubble, text));`;
    rig.site.route("/assets/markdown.js", reply(script, { type: "text/javascript" }));
    rig.script(CHAT, ANSWER);
    await rig.open({ body: '<script src="/assets/markdown.js?user=jane"></script>' });
    await rig.send((url) => {
      const bubble = chat.add();
      return chat.ask(url, (answer) => window.render(bubble, answer));
    });
    assertFields(await rig.record(), { slow_script: "markdown.js:highlight", slow_script_ms: [295, 600] });
  });

  test("a render that is slow right after a read is not put down to the kit", async () => {
    rig.script(CHAT, ANSWER);
    await rig.open();
    await rig.send((url) => {
      const bubble = chat.add();
      return chat.ask(url, (answer) => {
        if (!bubble.textContent) chat.block(300);
        bubble.textContent = answer;
      });
    });
    const record = await rig.record();
    assertFields(record, { slow_script_ms: [295, 600] });
    assert.match(record.slow_script, /^chat\.js/);
  });
});
