// A headed Chromium, Firefox or WebKitGTK on an Xvfb of its own, driven over W3C WebDriver.
// Headless browsers paint differently and never hide a tab. Set BROWSERS_DEBUG=1 to see their output.

import fs from "node:fs";
import path from "node:path";
import { freePort, scratch, sleep, start, stop, until, which } from "./processes.js";

/** Set ENGINES=firefox,webkit to test only those. */
export const ENGINES = process.env.ENGINES?.split(",") ?? ["chromium", "firefox", "webkit"];

/** WebDriver's codes for keys. */
export const TAB = "\uE004";
export const ENTER = "\uE007";
export const SHIFT = "\uE008";
export const ESCAPE = "\uE00C";
export const LEFT = "\uE012";
export const RIGHT = "\uE014";
export const DOWN = "\uE015";

const OUTPUT = process.env.BROWSERS_DEBUG ? "inherit" : "ignore";

const CHROMIUM_ARGS = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update", "--window-position=0,0"],
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

/** The driver adds these, and with them a hidden tab is not slowed down as a user's is. */
const CHROMIUM_UNWANTED = [
  "disable-background-timer-throttling",
  "disable-backgrounding-occluded-windows",
  "disable-renderer-backgrounding",
];

/** No traffic but the test's own. */
const FIREFOX_PREFS = {
  ...Object.fromEntries(
    [
      "app.normandy.enabled",
      "app.update.enabled",
      "browser.newtabpage.enabled",
      "browser.safebrowsing.downloads.enabled",
      "browser.safebrowsing.malware.enabled",
      "browser.safebrowsing.phishing.enabled",
      "browser.search.update",
      "browser.topsites.contile.enabled",
      "datareporting.healthreport.uploadEnabled",
      "datareporting.policy.dataSubmissionEnabled",
      "dom.push.connection.enabled",
      "extensions.getAddons.cache.enabled",
      "extensions.systemAddon.update.enabled",
      "extensions.update.enabled",
      "media.gmp-manager.updateEnabled",
      "network.captive-portal-service.enabled",
      "network.connectivity-service.enabled",
      "toolkit.telemetry.enabled",
    ].map((name) => [name, false]),
  ),
  "browser.region.network.url": "",
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

/** For each engine: the driver's command line and the session's capabilities. */
const RECIPES = {
  chromium: async ({ port, width, height, args }) => ({
    driver: [which("chromedriver"), `--port=${port}`],
    capabilities: {
      "goog:loggingPrefs": { browser: "ALL" },
      "goog:chromeOptions": {
        binary: which("chromium", "chromium-browser", "google-chrome"),
        args: [...CHROMIUM_ARGS, `--window-size=${width},${height}`, ...args],
        excludeSwitches: CHROMIUM_UNWANTED,
      },
    },
  }),
  firefox: async ({ port, width, height }) => ({
    driver: [which("geckodriver"), "--host=127.0.0.1", `--port=${port}`, `--websocket-port=${await freePort()}`],
    capabilities: {
      "moz:firefoxOptions": {
        binary: which("firefox-esr", "firefox"),
        args: ["--width", `${width}`, "--height", `${height}`],
        prefs: FIREFOX_PREFS,
      },
    },
  }),
  webkit: async ({ port, width, height }) => ({
    driver: [which("WebKitWebDriver"), "--host=127.0.0.1", `--port=${port}`],
    capabilities: { "webkitgtk:browserOptions": { args: ["--automation", `--geometry=${width}x${height}`] } },
  }),
};

/** `args` are for Chromium. */
export async function launch(engine, { width = 1024, height = 768, args = [] } = {}) {
  const port = await freePort();
  const { driver, capabilities } = await RECIPES[engine]({ port, width, height, args });
  const screen = await startScreen(width, height);
  const home = scratch();
  const env = {
    ...process.env,
    HOME: home,
    TMPDIR: home,
    XDG_RUNTIME_DIR: home,
    DISPLAY: screen.display,
    GDK_BACKEND: "x11",
  };
  const driverProcess = await start(driver[0], driver.slice(1), { env, stdio: ["ignore", OUTPUT, OUTPUT] });
  const end = async () => {
    await stop(driverProcess);
    await stop(screen.process);
  };

  const request = (method, route, body) => webdriver(method, `http://127.0.0.1:${port}${route}`, body);
  let session;
  try {
    await until(`${engine}'s driver`, () => request("GET", "/status"));
    session = await request("POST", "/session", {
      capabilities: { alwaysMatch: { ...capabilities, timeouts: { script: 90_000 } } },
    });
  } catch (error) {
    await end();
    throw error;
  }
  const command = (method, route, body) => request(method, `/session/${session.sessionId}${route}`, body);
  const element = async (selector) => {
    const found = await command("POST", "/element", { using: "css selector", value: selector });
    return `/element/${Object.values(found)[0]}`;
  };

  return {
    engine,
    version: session.capabilities.browserVersion,
    framebuffer: screen.framebuffer,
    command,
    goto: (url) => command("POST", "/url", { url }),
    /** A trusted click. */
    click: async (selector) => command("POST", `${await element(selector)}/click`),
    /** Trusted key presses. */
    type: async (selector, text) => command("POST", `${await element(selector)}/value`, { text }),
    /** Trusted key presses, for whatever has the focus. A key such as Shift may be held meanwhile. */
    press(keys, held) {
      const actions = [...keys].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
      if (held) {
        actions.unshift({ type: "keyDown", value: held });
        actions.push({ type: "keyUp", value: held });
      }
      return command("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
    },
    /** Chromium only. */
    devtools: (cmd, params = {}) => command("POST", "/goog/cdp/execute", { cmd, params }),
    screenshot: async (file) => fs.writeFileSync(file, await command("GET", "/screenshot"), "base64"),

    /** Calls a function in the page. Arguments and result travel as JSON. */
    async run(action, ...values) {
      // Firefox's driver gives a script a Date and a Math of its own, unless the page evaluates it.
      const inPage = `(() => { try { return window.eval(${JSON.stringify(`(${action})`)}); } catch { return (${action}); } })()`;
      const script = `const [values, done] = arguments;
        Promise.resolve().then(() => (${engine === "firefox" ? inPage : action})(...JSON.parse(values))).then(
          (value) => done(JSON.stringify({ value })),
          (error) => done(JSON.stringify({ thrown: error + "\\n" + (error?.stack ?? "") })));`;
      const { value, thrown } = JSON.parse(
        await command("POST", "/execute/async", { script, args: [JSON.stringify(values)] }),
      );
      if (thrown) throw new Error(`in ${engine}: ${thrown}`);
      return value;
    },

    /** Hides the page, and returns a function that shows it again. */
    async hide() {
      const first = await command("GET", "/window");
      // In WebKit a new tab is the hidden one.
      if (engine === "webkit") {
        await command("POST", "/window/minimize");
        return () => command("POST", "/window/rect", { width, height });
      }
      await command("POST", "/window", await command("POST", "/window/new", { type: "tab" }));
      return async () => {
        await command("DELETE", "/window");
        await command("POST", "/window", { handle: first });
      };
    },

    async close() {
      await Promise.race([command("DELETE", "").catch(() => {}), sleep(5000, null, { ref: false })]);
      await end();
    },
  };
}

/** Runs in a page, until it draws frames at an even pace. A new WebKit's first ones are up to a second late. */
export async function evenFrames(count) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
  for (let even = 0, last = await frame(), now; even < count; last = now)
    even = (now = await frame()) - last < 60 ? even + 1 : 0;
}

async function webdriver(method, url, body = {}) {
  const init = method === "POST" ? { headers: { "content-type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(url, { method, ...init });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebDriver ${value.error}: ${value.message}`);
  return value;
}

async function startScreen(width, height) {
  // In memory: Xvfb syncs this file after drawing, which on a disk delays frames.
  const dir = scratch(fs.existsSync("/dev/shm") ? "/dev/shm" : undefined);
  const args = [
    "-displayfd",
    "3",
    "-nolisten",
    "tcp",
    "-noreset",
    "-fbdir",
    dir,
    "-screen",
    "0",
    `${width}x${height}x24`,
  ];
  const xvfb = await start(which("Xvfb"), args, { stdio: ["ignore", OUTPUT, OUTPUT, "pipe"] });
  let line = "";
  for await (const chunk of xvfb.stdio[3]) {
    line += chunk;
    if (line.endsWith("\n"))
      return { process: xvfb, display: `:${line.trim()}`, framebuffer: path.join(dir, "Xvfb_screen0") };
  }
  throw new Error("Xvfb ended before it opened a display");
}
