// Reports the clicks and keys with which a person may ask a question.

import { GESTURE, isOurs, outsideZone, post } from "./hub.js";

/** @import { Realm, Tap } from "./hub.js" */

const GESTURES = ["click", "keydown", "submit"];

/** The key code of a key that an input method is handling. */
const IME_KEY_CODE = 229;

const onGesture = (/** @type {Event & Partial<KeyboardEvent>} */ event) => {
  const { type, detail } = event;
  const realm = /** @type {Realm} */ (event.currentTarget);
  // Safari ends a composition before the Enter that confirms it; only its key code tells.
  const isEnter = event.key == "Enter" && !event.shiftKey && !event.isComposing && event.keyCode != IME_KEY_CODE;
  if (event.isTrusted && (type != "keydown" || isEnter) && isOurs(realm)) {
    // A frame's clock starts later than the page's.
    const at = event.timeStamp + (realm.performance.timeOrigin - performance.timeOrigin);
    post(GESTURE, 0, { type, detail, target: event.composedPath()[0] }, at);
  }
};

/** @type {Tap} */
export function tapGestures(realm) {
  outsideZone(() => GESTURES.forEach((type) => realm.addEventListener(type, onGesture, true)));
  return () => GESTURES.forEach((type) => realm.removeEventListener(type, onGesture, true));
}
