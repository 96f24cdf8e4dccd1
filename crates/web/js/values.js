// JavaScript values by name, for `src/platform/js.rs`. Nothing here throws, so no failure of the
// kit becomes an error of the page, and no getter or hook of the app's can unwind through wasm.

/**
 * @param {any} object
 * @param {string} name
 * @returns {any}
 */
export function field(object, name) {
  try {
    return object?.[name];
  } catch {
    // Unknown, then.
  }
}

/**
 * @param {any} object
 * @param {string} method
 * @param {unknown[]} args
 * @returns {unknown}
 */
export function invoke(object, method, args) {
  try {
    return object?.[method]?.(...args);
  } catch {
    // The chat comes first.
  }
}

/**
 * @param {(argument: unknown) => void} callback
 * @returns {(argument: unknown) => void}
 */
export function guarded(callback) {
  return (argument) => void invoke({ callback }, "callback", [argument]);
}
