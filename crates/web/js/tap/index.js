// Puts the taps in place, in the page and in its frames. The loader bundles this folder, and the Rust
// crate imports it.

import { tapEventSource } from "./eventsource.js";
import { tapFetch } from "./fetch.js";
import { tapGestures } from "./gestures.js";
import { hub, outsideZone, ownRealm } from "./hub.js";
import { tapWebSocket } from "./websocket.js";
import { tapXhr } from "./xhr.js";

/** @import { Listener, Realm, Tap } from "./hub.js" */

/** The taps that `transports` can leave out. */
const TRANSPORTS = { xhr: tapXhr, eventsource: tapEventSource, websocket: tapWebSocket };

/** A frame keeps its `window` when it navigates, so its realm is known by its `Object`. */
const tappedRealms = new WeakSet();

/** @type {(frame: any) => void} */
const tapFrame = (frame) => {
  // A frame of another origin has no `contentDocument`.
  const realm = frame.contentDocument?.defaultView;
  if (!realm) return;
  if (tappedRealms.has(realm.Object)) {
    // `document.open()` keeps the realm and removes its listeners.
    tapGestures(realm);
  } else {
    tappedRealms.add(realm.Object);
    hub.taps?.forEach((_, tap) => tap(realm));
  }
};

const onLoad = (/** @type {Event} */ { target }) => tapFrame(target);

/** @type {Tap} */
const tapFrames = ({ document }) => {
  document.querySelectorAll("iframe").forEach(tapFrame);
  outsideZone(() => document.addEventListener("load", onLoad, true));
  return () => document.removeEventListener("load", onLoad, true);
};

/** @type {(wanted: Tap[]) => void} */
const setTaps = (wanted) => {
  const taps = (hub.taps ??= new Map());
  for (const [tap, undo] of taps) {
    if (wanted.includes(tap)) continue;
    const isRemoved = undo() !== false;
    if (isRemoved) taps.delete(tap);
  }
  for (const tap of wanted) {
    try {
      if (!taps.has(tap)) taps.set(tap, tap(ownRealm));
    } catch {
      // A worker has no document, and a service worker no XMLHttpRequest.
    }
  }
};

/**
 * Sends every message to `listener`. A further call can change the transports.
 * @param {Listener} listener
 * @param {unknown} [transports] as text, it names those that are tapped beside fetch; by default all are
 */
export function listen(listener, transports) {
  const isNamed = (/** @type {string} */ name) => transports == null || `${transports}`.toLowerCase().includes(name);
  const named = Object.entries(TRANSPORTS).flatMap(([name, tap]) => (isNamed(name) ? tap : []));
  hub.listeners.add(listener);
  setTaps([tapFetch, tapGestures, ...named, tapFrames]);
}

/**
 * Removes a listener, and restores the page if it was the last.
 * @param {Listener} listener
 */
export function unlisten(listener) {
  hub.listeners.delete(listener);
  if (!hub.listeners.size) setTaps([]);
}
