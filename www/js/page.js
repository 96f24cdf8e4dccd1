// What the app needs of the browser and `web-sys` has only as unstable or in many steps.

/**
 * Stops the animations within an element at this point of their time.
 * @param {Element} element
 * @param {number} ms
 */
export function holdAnimations(element, ms) {
  for (const animation of element.getAnimations({ subtree: true })) {
    animation.pause();
    animation.currentTime = Math.max(0, ms);
  }
}

/**
 * @param {string} name
 * @param {string} text
 */
export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A site on plain HTTP has no `navigator.clipboard`, but the old command works there.
 * @param {string} text
 * @returns {Promise<boolean>} whether it was copied
 */
export function copyText(text) {
  const byCommand = () => {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return isCopied;
  };
  return navigator.clipboard?.writeText(text).then(() => true, byCommand) ?? Promise.resolve(byCommand());
}
