// Hooks into the browser's methods and constructors. They keep working as before, even if a hook throws.

import { outsideZone } from "./hub.js";

/**
 * Puts a proxy in the place of a function, and returns a function that undoes this. If another tool
 * has wrapped the function since, ours stays in its chain and calls no hook.
 * @type {(holder: any, name: string, traps: (runHook: (hook: () => void) => void) => ProxyHandler<any>) => () => void}
 */
const replace = (holder, name, traps) => {
  const original = holder[name];
  let isOn = true;
  const runHook = (/** @type {() => void} */ hook) => {
    try {
      if (isOn) outsideZone(hook);
    } catch {
      // An error in the kit must not reach the app.
    }
  };
  const proxy = new Proxy(original, traps(runHook));
  holder[name] = proxy;
  return () => {
    isOn = false;
    if (holder[name] == proxy) holder[name] = original;
  };
};

/**
 * Calls `before` ahead of each call of a method.
 * @type {<Target>(holder: Target, name: string, before: (target: Target, ...args: any[]) => void) => () => void}
 */
export function wrapMethod(holder, name, before) {
  return replace(holder, name, (runHook) => ({
    apply(method, target, args) {
      runHook(() => before(target, ...args));
      return Reflect.apply(method, target, args);
    },
  }));
}

/**
 * Calls `after` with each new instance of a class.
 * @type {(realm: object, name: string, after: (instance: any) => void) => () => void}
 */
export function wrapConstructor(realm, name, after) {
  return replace(realm, name, (runHook) => ({
    construct(constructor, args, newTarget) {
      const instance = Reflect.construct(constructor, args, newTarget);
      runHook(() => after(instance));
      return instance;
    },
  }));
}

/**
 * Joins several functions that each undo a hook into one.
 * @param {(() => unknown)[]} undos
 */
export function undoAll(...undos) {
  return () => {
    for (const undo of undos) undo();
  };
}
