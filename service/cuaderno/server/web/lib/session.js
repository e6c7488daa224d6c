// The token. It stays in the tab, and a new tab gets it from those that are open.

import { isSame, isWithin } from "./format.js";
import { reread } from "./route.js";
import { Store } from "./view.js";

const ASKING_MS = 300;
const AGENTS = "That is an agent's token. This page needs a person's.";
const UNKNOWN = "That token is unknown, has expired or was revoked.";
const tabs = new BroadcastChannel("cuaderno");

/** `me` outlasts a token that has ended, so that the view stays as it is behind the form. */
export const session = new Store({ token: null, me: null, starting: true, problem: null });

/** Resolves to why the token won't do, if it won't. Throws if the server can't tell. */
export async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) return UNKNOWN;
  const answer = await fetch("/me", { headers: { authorization: `Bearer ${token}` } });
  if (answer.status === 401) return UNKNOWN;
  if (!answer.ok) throw new Error(answer.statusText);
  const me = await answer.json();
  if (me.role !== "person") return AGENTS;
  sessionStorage.token = token;
  session.set({ token, me });
  tabs.postMessage({ token });
}

export function signOut({ everywhere = true } = {}) {
  if (everywhere) tabs.postMessage({ ended: session.value.token });
  sessionStorage.removeItem("token");
  session.set({ token: null, me: null });
}

export function expire(token) {
  if (session.value.token !== token) return;
  sessionStorage.removeItem("token");
  session.set({ token: null, me: session.value.me });
}

/** The token, as soon as there is one. Null if the person signs out instead. */
export async function signedIn() {
  while (!session.value.token && session.value.me) {
    await new Promise((resolve) => {
      const stop = session.listen(() => resolve(stop()));
    });
  }
  return session.value.token;
}

export function reaches(labels) {
  const { me } = session.value;
  return Boolean(me) && (me.descendants ? isWithin : isSame)(labels, me.scope);
}

async function start() {
  const [, linked] = location.hash.match(/^#token=(.*)/) ?? [];
  if (linked !== undefined) {
    history.replaceState(null, "", "#/");
    reread();
  }
  const token = linked || sessionStorage.token;
  if (!token) {
    tabs.postMessage({ asking: true });
    return setTimeout(() => session.value.starting && session.set({ token: null, me: null }), ASKING_MS);
  }
  sessionStorage.token = token;
  try {
    const problem = await signIn(token);
    if (!problem) return;
    sessionStorage.removeItem("token");
    session.set({ token: null, me: null, problem });
    if (!linked) tabs.postMessage({ asking: true });
  } catch {
    session.set({ ...session.value, problem: "The server can't be reached. Trying again…" });
    setTimeout(start, 1000);
  }
}

tabs.onmessage = ({ data }) => {
  const { token } = session.value;
  if (data.asking && token) tabs.postMessage({ token });
  if (data.token && !token) signIn(data.token).catch(() => {});
  if (data.ended && data.ended === token) signOut({ everywhere: false });
};
addEventListener("hashchange", () => location.hash.startsWith("#token=") && start());
start();
