// The script tag. It works from the collector, from a copy on the app's own host, and inlined.

import { outsideZone } from "../../crates/web/js/tap/hub.js";
import { install } from "./loader.js";

const tag = /** @type {HTMLScriptElement} */ (document.currentScript);
const { src, dataset } = tag;
const endpoint = dataset.endpoint ?? (src && new URL(".", src).href);
const isSet = (/** @type {string} */ name) => dataset[name] != null && dataset[name] != "false";

const MODULE = "kit/v1/module.js";

/** The module lies beside this script, or else at the collector. */
const importModule = () => {
  const atCollector = endpoint.replace(/\/(v1\/beacon)?$|$/, `/${MODULE}`);
  const fromCollector = () => import(new URL(atCollector, location.href).href);
  return src && dataset.endpoint ? import(new URL(MODULE, src).href).catch(fromCollector) : fromCollector();
};

/** @type {Parameters<typeof install>[1]} */
async function load() {
  // Firefox ignores an import map that comes after an import, so ours waits until the page is parsed or in use.
  if (document.readyState == "loading") {
    await new Promise((resolve) => {
      for (const type of ["readystatechange", "pointerdown", "keydown"]) {
        document.addEventListener(type, resolve, { once: true });
      }
    });
  }
  return (await importModule()).connect();
}

// The app did not render a tag that the edge has injected, and React fails to hydrate a document that has it.
if (src.includes("/__firstink/")) tag.remove();

const options = { ...dataset, endpoint, labels: { ...dataset }, debug: isSet("debug"), overlay: isSet("overlay") };
window.firstink = outsideZone(() => install(options, load));
