// What the taps for other transports share.

/**
 * Calls `before` ahead of each call of a method. Returns a function that undoes this; if another
 * tool has wrapped the method since, ours stays in its chain and does nothing.
 * @template {object} Target
 * @param {Target} prototype
 * @param {keyof Target} name
 * @param {(target: Target, ...args: any[]) => void} before
 * @returns {() => void}
 */
export function wrapMethod(prototype, name, before) {
  const original = /** @type {Function} */ (prototype[name]);
  let isOn = true;
  /** @this {Target} */
  function wrapped(/** @type {unknown[]} */ ...args) {
    try {
      if (isOn) before(this, ...args);
    } catch {
      // The chat comes first.
    }
    return original.apply(this, args);
  }
  prototype[name] = /** @type {any} */ (wrapped);
  return () => {
    isOn = false;
    if (prototype[name] == wrapped) prototype[name] = /** @type {any} */ (original);
  };
}

/**
 * A message that the browser has cut out of its stream, framed again for the parser.
 * @type {(data: string, name?: string) => string}
 */
export const asEvent = (data, name = "") => `event:${name}\ndata: ${data.replace(/\r\n?|\n/g, "\ndata: ")}\n\n`;

/** The head of a response that has no headers to read. */
export const STREAM_HEAD = { headers: new Map([["content-type", "text/event-stream"]]) };
