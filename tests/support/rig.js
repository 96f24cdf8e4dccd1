// A browser, a collector and a fresh site for each test.

import assert from "node:assert/strict";
import path from "node:path";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import { ENGINES, evenFrames, launch } from "./browser.js";
import { startFirstink } from "./firstink.js";
import { ROOT, until } from "./processes.js";
import { folder, reply, startSite, stream } from "./site.js";

/** A path that the kit knows as a model's, and one that it does not. */
export const CHAT = "/v1/chat/completions";
export const OTHER = "/backend/ask";

/** Declares the tests of `define` once for each engine. For what engines do differently: streams, paint and a page's life. */
export function inEachEngine(title, define) {
  inBrowsers(title, define, { engines: ENGINES });
}

/** Chromium alone, unless `ENGINES` names others, as `.ci/full engines` does. The other options are those of `launch`. */
export function inBrowsers(title, define, { engines = process.env.ENGINES ? ENGINES : ["chromium"], ...window } = {}) {
  for (const engine of engines.filter((engine) => ENGINES.includes(engine))) {
    describe(`${title} (${engine})`, () => {
      const rig = new Rig(engine);
      before(async () => {
        rig.collector = await startFirstink();
        rig.browser = await launch(engine, window);
      });
      beforeEach(async () => {
        rig.site = await startSite();
        rig.site.route("/pages/", folder(path.join(ROOT, "tests/pages")));
      });
      afterEach(async () => {
        try {
          assert.deepEqual(await rig.run(() => window.pageErrors ?? []), [], "the page saw errors");
        } finally {
          await rig.browser.goto("about:blank");
          rig.site.close();
        }
      });
      after(async () => {
        await rig.browser?.close();
        await rig.collector?.stop();
      });
      define(rig);
    });
  }
}

class Rig {
  constructor(engine) {
    this.engine = engine;
  }

  run(action, ...values) {
    return this.browser.run(action, ...values);
  }

  /** Makes a route answer with these steps. */
  script(route, steps, options) {
    this.site.route(route, stream(steps, options));
  }

  tag(attributes = "") {
    return `<script src="${this.collector.url}/firstink.js" ${attributes}></script>`;
  }

  /** Opens the test chat. Unless told otherwise, it has the script tag and the module has loaded. */
  async open({ attributes, head = this.tag(attributes), body = "", headers, ready = true, route = "/app" } = {}) {
    const page = `<!doctype html><meta charset="utf-8"><title>chat</title><link rel="icon" href="data:,">
      <link rel="stylesheet" href="/pages/chat.css"><script src="/pages/chat.js"></script>${head}
      <div id="log"></div><form><input id="prompt"><button id="send">Send</button></form>${body}`;
    this.site.route(new URL(route, this.site.url).pathname, reply(page, { headers }));
    await this.browser.goto(this.site.url + route);
    if (ready) await this.run(() => firstink.ready);
    if (ready && this.engine === "webkit") await this.run(evenFrames, 4);
  }

  /** Clicks Send. The page then calls `action`, by default an ordinary request to `CHAT`. */
  async send(action = (route) => chat.ask(route), ...values) {
    const setUp = `(values) => { chat.onSend = () => (${action})(...values); }`;
    await this.run(setUp, values.length ? values : [CHAT]);
    await this.browser.click("#send");
  }

  /** Types a question, and then does as `send`. */
  async ask(question, action, ...values) {
    await this.browser.type("#prompt", question);
    await this.send(action, ...values);
  }

  /** Waits until the page has had this many records, and returns them in the order of their requests. */
  async records(count) {
    const enough = () => this.run((count) => records.length >= count && records, count);
    const all = await until(`${count} records`, enough).catch(async (cause) => {
      throw new Error(`${cause.message}; the page has ${JSON.stringify(await this.run(() => records))}`);
    });
    assert.equal(all.length, count);
    return all.sort((a, b) => a.time - b.time);
  }

  async record() {
    return (await this.records(1))[0];
  }

  /** Waits for what Send began, and returns all records that came of it, without the usual second. */
  flushed() {
    return this.run(async () => {
      await chat.sending;
      await firstink.flush();
      return records;
    });
  }
}

/** Checks the named fields. A pair of numbers is a range; `undefined` says that a field is left out. */
export function assertFields(record, expected) {
  for (const [name, wanted] of Object.entries(expected)) {
    const value = name.split(".").reduce((object, key) => object?.[key], record);
    const message = `${name} is ${JSON.stringify(value)}, not ${JSON.stringify(wanted)}, in ${JSON.stringify({ ...record, rhythm: undefined })}`;
    if (Array.isArray(wanted) && typeof wanted[0] === "number")
      assert.ok(value >= wanted[0] && value <= wanted[1], message);
    else assert.deepEqual(value, wanted, message);
  }
}

export function assertRising(record, ...names) {
  names.slice(1).forEach((name, index) => assertFields(record, { [name]: [record[names[index]] ?? NaN, Infinity] }));
}
