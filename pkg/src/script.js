// The script tag. It works from the collector, from a copy on the app's own host, and inlined.

import { install } from "./loader.js";

const { src, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
const endpoint = dataset.endpoint ?? (src && new URL(".", src).href);
const isSet = (/** @type {string} */ name) => dataset[name] != null && dataset[name] != "false";

/** The module lies beside this script, or else at the collector. */
const fetchPart = (/** @type {string} */ name) => {
  const path = `kit/v1/${name}.js`;
  const fromCollector = () => import(new URL(endpoint.replace(/\/(v1\/beacon)?$|$/, `/${path}`), location.href).href);
  return src && dataset.endpoint ? import(new URL(path, src).href).catch(fromCollector) : fromCollector();
};

/** @type {Parameters<typeof install>[1]} */
async function load(configure) {
  // Firefox ignores an import map that comes after an import, so ours wait until the page is parsed or in use.
  if (document.readyState == "loading") {
    await new Promise((go) => {
      for (const type of ["readystatechange", "pointerdown", "keydown"])
        document.addEventListener(type, go, { once: true });
    });
  }
  const names = dataset.transports?.toLowerCase().match(/xhr|eventsource|websocket/g) ?? [];
  const taps = names.map(async (name) => configure({ transports: [(await fetchPart(name))[name]] }));
  const [module] = await Promise.all([fetchPart("module").then((part) => part.connect()), ...taps]);
  return module;
}

window.firstink = install(
  {
    ...dataset,
    endpoint,
    transports: [],
    labels: { ...dataset },
    debug: isSet("debug"),
    overlay: isSet("overlay"),
    consent: dataset.consent != "false",
  },
  load,
);
