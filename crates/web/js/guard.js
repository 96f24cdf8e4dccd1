/**
 * Wraps a callback so that no failure of the kit becomes an error of the page.
 * @param {(argument: unknown) => void} callback
 * @returns {(argument: unknown) => void}
 */
export function guarded(callback) {
  return (argument) => {
    try {
      callback(argument);
    } catch {
      // The chat comes first.
    }
  };
}
