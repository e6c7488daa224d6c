// The address says which view is shown, and how: #/view/name/message?scope=acme/ana&q=words

import { isSame, scopePath } from "./format.js";
import { Store } from "./view.js";

const SCOPES = ["scope", "of"]; // The one that the person picked, and that of what is open, if it is another.

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // Typed by hand, with a bare "%".
  }
}

function read() {
  const [path, ...query] = location.hash.split("?");
  const [, view, name, message] = path.split("/").map(decoded);
  const found = {};
  for (const pair of query.join("?").split("&")) {
    const [, key, value] = pair.match(/^(\w+)=(.+)$/) ?? [];
    if (key) found[key] = SCOPES.includes(key) ? value.split("/").map(decoded) : decoded(value);
  }
  return { ...found, view: view || "attention", name, message };
}

export const route = new Store(read());
export const reread = () => route.set(read());
addEventListener("hashchange", reread);

/** It stays in the scope that the person has picked, unless it names one. */
export function link({ view, name, message, scope = route.value.scope, of, ...options }) {
  const path = [view, name, name && message].filter(Boolean).map(encodeURIComponent).join("/");
  const scopes = Object.entries({ scope, of: of && scope && isSame(of, scope) ? null : of });
  const query = [
    ...scopes.map(([key, labels]) => labels && `${key}=${scopePath(labels)}`),
    ...Object.entries(options).map(([key, value]) => value && `${key}=${encodeURIComponent(value)}`),
  ].filter(Boolean);
  return `#/${path}${query.length ? "?" : ""}${query.join("&")}`;
}

export const threadLink = (of, name, options) => link({ view: "threads", name, of, ...options });
export const learningLink = (of, name) => link({ view: "learnings", name, of });

/** Change the options of this view, with no new step for Back. */
export function amend(changes) {
  history.replaceState(null, "", link({ ...read(), ...changes }));
  reread();
}
