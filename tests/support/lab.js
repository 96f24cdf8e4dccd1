// Uses the app as a designer or an engineer would.

import { beforeEach } from "node:test";
import zlib from "node:zlib";
import { TAB, evenFrames } from "./browser.js";
import { until } from "./processes.js";
import { inBrowsers } from "./rig.js";

/** Links, written and read from their description in docs/lab.md. */
export const encode = (setup) => `1.${zlib.deflateSync(JSON.stringify(setup)).toString("base64url")}`;
export const decode = (link) => JSON.parse(zlib.inflateSync(Buffer.from(link.split("s=1.")[1], "base64url")));

export const SHORT = { answer: "Keep it cold, and feed it well when you are back home again." };

export const pane = (strategy, settings) => ({
  ...{ strategy, reveal: "raw", smooth_ms: 400, delay_ms: 0, is_warm: false, offset_px: 20 },
  ...{ promise: "text, list 3, text", is_summary: false, is_first_turn: true, quick_ms: 400, ...settings },
});

/** As `inBrowsers`, and `define` also gets the lab that the rig's collector serves. */
export function inLab(title, define, options) {
  inBrowsers(
    title,
    (rig) => {
      const lab = new Lab();
      beforeEach(() => void Object.assign(lab, { browser: rig.browser, url: rig.collector.url }));
      define(lab, rig);
    },
    { width: 1440, height: 1000, ...options },
  );
}

let defaults;

export class Lab {
  constructor(browser, url) {
    Object.assign(this, { browser, url });
  }

  run(action, ...values) {
    return this.browser.run(action, ...values);
  }

  /** Loads the app anew, and waits until it draws frames at an even pace. */
  async goto(hash = "#/lab", selector = ".stage") {
    await this.browser.goto("about:blank");
    await this.browser.goto(`${this.url}/${hash}`);
    await this.shown(selector);
    await this.run(() => {
      [window.pageErrors, window.records] = [[], []];
      addEventListener("error", (event) => window.pageErrors.push(event.message));
      addEventListener("unhandledrejection", (event) => window.pageErrors.push(`${event.reason}`));
      addEventListener("firstink:record", (event) => records.push(event.detail));
    });
    await this.run(evenFrames, 8);
  }

  /** Opens a link to the default set-up with these changes. */
  async open({ scenario, texts, look, ...rest } = {}, page = "#/lab", selector) {
    if (!defaults) {
      await this.goto();
      defaults = decode(await this.copied(".actions .copy button"));
    }
    const setup = {
      ...{ ...defaults, ...rest, scenario: { ...defaults.scenario, reasoning_tokens: 0, ...scenario } },
      ...{ texts: { ...defaults.texts, ...texts }, look: { ...defaults.look, ...look } },
    };
    const hash = `${page}?s=${encode(setup)}`;
    if (page === "#/lab") {
      // The lab plays by itself only the set-up that it was loaded with.
      await this.goto();
      await this.run((hash) => void (location.hash = hash), hash);
      await this.run(evenFrames, 4);
    } else {
      await this.goto(hash, selector);
    }
    return setup;
  }

  /** Sets a media feature, in Chromium. */
  emulate(name, value) {
    return this.browser.devtools("Emulation.setEmulatedMedia", { features: [{ name, value }] });
  }

  /** Makes the page as narrow as a phone's for the rest of a test, in Chromium. */
  onPhone(context, width = 390) {
    context.after(() => this.browser.devtools("Emulation.clearDeviceMetricsOverride"));
    return this.browser.devtools("Emulation.setDeviceMetricsOverride", {
      width,
      height: 844,
      deviceScaleFactor: 1,
      mobile: false,
    });
  }

  shown(selector) {
    return until(selector, () =>
      this.run((selector) => document.querySelector(selector)?.getClientRects().length, selector),
    );
  }

  /** The visible text of each match. */
  texts(selector) {
    return this.run((selector) => [...document.querySelectorAll(selector)].map((it) => it.innerText.trim()), selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  says(selector, pattern) {
    return until(`${pattern} in ${selector}`, async () =>
      (await this.texts(selector)).some((text) => pattern.test(text)),
    );
  }

  /** Sets a control, or chooses the option with these words. */
  set(selector, value) {
    const set = (selector, value) => {
      const control = document.querySelector(selector);
      control.value = [...(control.options ?? [])].find(({ text }) => text === value)?.value ?? value;
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    };
    return this.run(set, selector, value);
  }

  /** What a click on a button puts on the clipboard. */
  async copied(selector) {
    await this.run(() => void (navigator.clipboard.writeText = async (text) => void (window.copied = text)));
    await this.browser.click(selector);
    return this.run(() => window.copied);
  }

  /** The file that a click on a button saves. */
  async saved(selector) {
    await this.run(() => {
      URL.createObjectURL = (blob) => ((window.saved = blob), "");
      HTMLAnchorElement.prototype.click = () => {};
    });
    await this.browser.click(selector);
    return this.run(() => window.saved.text());
  }

  /** Presses Tab until an element has the focus. */
  async tabTo(selector) {
    for (let presses = 0; presses < 200; presses++) {
      if (await this.run((selector) => document.activeElement.matches(selector), selector)) return;
      await this.browser.press(TAB);
    }
    throw new Error(`Tab does not reach ${selector}`);
  }

  /** Waits until the dashboard shows the figures of its address. */
  async settled() {
    await this.run(() => new Promise((resolve) => requestAnimationFrame(resolve)));
    await this.shown(".cards[aria-busy=false] .card");
  }

  /** A trusted drag within an element. Each place is its shares of the width and the height, from the top left. */
  async drag(selector, from, to, pointerType = "mouse") {
    const box = await this.run((selector) => {
      const element = document.querySelector(selector);
      element.scrollIntoView({ block: "center" });
      return element.getBoundingClientRect();
    }, selector);
    const moveTo = ([across, down]) => ({
      type: "pointerMove",
      x: Math.round(box.x + across * box.width),
      y: Math.round(box.y + down * box.height),
    });
    const actions = [moveTo(from), { type: "pointerDown", button: 0 }, moveTo(to), { type: "pointerUp", button: 0 }];
    await this.browser.command("POST", "/actions", {
      actions: [{ type: "pointer", id: pointerType, parameters: { pointerType }, actions }],
    });
  }

  /** Each row of the tables in an element, as its cells' texts with a | between them. */
  rows(selector) {
    const read = (selector) =>
      [...document.querySelectorAll(`${selector} tbody tr`)].map((row) =>
        [...row.cells]
          .map((cell) => cell.innerText.trim())
          .filter(Boolean)
          .join("|"),
      );
    return this.run(read, selector);
  }

  hash() {
    return this.run(() => location.hash);
  }

  /** Drops files, given as names and their texts. */
  drop(files) {
    return this.run((files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, content] of Object.entries(files))
        dataTransfer.items.add(new File([Array.isArray(content) ? Uint8Array.from(content) : content], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, files);
  }

  /** Clicks a button that starts a run, and returns the kit's record of each pane that played. */
  async play(button = ".play", count) {
    await this.run(() => void (records.length = 0));
    await this.browser.click(button);
    return this.records(count);
  }

  async records(count) {
    const all = await this.run(async (count) => {
      count ??= document.querySelectorAll(".stage:has(.ink-turn)").length;
      // The run that the lab opens with may have left a record too.
      const own = () => records.filter(({ surface }) => !/^take-/.test(surface) || document.getElementById(surface));
      while (own().length < count)
        await new Promise((resolve) => addEventListener("firstink:record", resolve, { once: true }));
      return own();
    }, count ?? undefined);
    return all.sort((a, b) => a.surface.localeCompare(b.surface, "en", { numeric: true }));
  }

  /** For each pane, its figures as they are shown: milliseconds or pixels, or else the words. */
  async figures() {
    const shown = await this.run(() =>
      [...document.querySelectorAll(".measured")].map((pane) =>
        [...pane.querySelectorAll("[data-field]")].map((it) => [
          it.dataset.field,
          it.querySelector("strong, dd").textContent,
        ]),
      ),
    );
    const value = (text) => (/^\d/.test(text) ? Math.round(parseFloat(text) * (text.endsWith(" s") ? 1000 : 1)) : text);
    return shown.map((pane) => Object.fromEntries(pane.map(([field, text]) => [field, value(text)])));
  }
}
