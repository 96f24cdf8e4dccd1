// Devices that no test browser is.

import assert from "node:assert/strict";
import { test } from "node:test";
import { visitFacts } from "../crates/web/js/facts.js";

test("user agents become coarse labels", () => {
  for (const [userAgent, maxTouchPoints, expected] of [
    ["(Windows NT 10.0) AppleWebKit/537 Chrome/140 Safari/537 Edg/140", 10, "edge desktop"],
    ["(Linux; Android 10; K) AppleWebKit/537 Chrome/140 Mobile Safari/537", 5, "chrome phone"],
    ["(Android 14; Tablet; rv:140) Gecko/140 Firefox/140", 5, "firefox tablet"],
    ["(iPhone) AppleWebKit/605 CriOS/140 Mobile/15E148 Safari/604", 5, "safari phone"],
    ["(Macintosh) AppleWebKit/605 Version/18 Safari/605", 5, "safari tablet"],
    ["(Macintosh) AppleWebKit/605 Version/18 Safari/605", 0, "safari desktop"],
  ]) {
    const value = { userAgent, maxTouchPoints, connection: { effectiveType: "3g" } };
    Object.defineProperty(globalThis, "navigator", { configurable: true, value });
    const { browser, device, connection } = Object.fromEntries(visitFacts().map(({ name, value }) => [name, value]));
    assert.equal(`${browser} ${device} ${connection}`, `${expected} 3g`);
  }
});
