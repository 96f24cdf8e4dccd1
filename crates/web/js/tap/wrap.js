// Hooks into the browser's methods and constructors, which work as ever whatever a hook does.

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
      // The chat comes first.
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

/** @type {(...undos: (() => unknown)[]) => () => void} */
export const undoAll =
  (...undos) =>
  () =>
    undos.forEach((undo) => undo());
