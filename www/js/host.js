// Loads the dashboard's module when it is first needed.

/** @type {typeof import("../dashboard.js") | undefined} */
let dashboard;

/**
 * @param {HTMLElement} parent
 * @param {boolean} isDemo
 * @returns {Promise<void>}
 */
export function showDashboard(parent, isDemo) {
  return import(new URL("./dashboard.js", import.meta.url).href).then((module) => {
    dashboard = module;
    // The person may have gone to another page meanwhile.
    if (parent.isConnected) dashboard?.mount(parent, isDemo);
  });
}

export function hideDashboard() {
  dashboard?.unmount();
}
