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

Object.assign(window, {
  firstink: install(
    { ...dataset, endpoint, labels: { ...dataset }, debug: isSet("debug"), consent: dataset.consent != "false" },
    async () => (await fetchPart("module")).connect(),
  ),
});
