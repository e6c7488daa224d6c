// Preact with htm's templates, and state that several components share. Strings become text, never markup.

import { useLayoutEffect, useReducer, useRef } from "../vendor/hooks.js";
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export * from "../vendor/hooks.js";
export { Component, createContext, render } from "../vendor/preact.js";

// htm would cache constant elements, and hand one to Preact for several places.
export const html = htm.bind(function (...element) {
  this[0] = 3;
  return h(...element);
});

export class Store {
  #listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  /** Returns the function that stops it. */
  listen(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** The store's value, or a part of it. The component is drawn again when that changes. */
export function useStore(store, pick = (value) => value) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  const shown = useRef();
  shown.current = { pick, value: pick(store.value) };
  useLayoutEffect(() => {
    const check = () => shown.current.pick(store.value) !== shown.current.value && redraw();
    check();
    return store.listen(check);
  }, [store]);
  return shown.current.value;
}
