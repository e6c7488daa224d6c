// Reading from the server and keeping that fresh; acting on it, once at a time.

import { now } from "./http.js";
import { session } from "./session.js";
import { Store, useEffect, useReducer, useRef, useState } from "./view.js";

const RETRY_MS = 1500;
const HIDDEN_MS = 30_000;
const REMEMBERED = 50;

/** What was last read, so that Back shows a view at once, and as it was. */
const cache = new Map();
const actions = new Store(0);
session.listen(() => session.value.me || cache.clear());

function remember(key, data) {
  cache.delete(key);
  cache.set(key, data);
  if (cache.size > REMEMBERED) cache.delete(cache.keys().next().value);
}

/**
 * Calls `read` with what it gave last: now, when `names` change, after any action, after a failure that may
 * pass, and `every` so many milliseconds. A `costly` one is neither cached nor repeated after actions.
 * Until `isFresh`, `data` is from earlier. With null for `names`, nothing is read.
 */
export function useLoad(names, read, { every = 0, costly = false } = {}) {
  const key = names && JSON.stringify([session.value.me?.id, names]);
  const [state, setState] = useState({});
  const latest = useRef();
  latest.current = { read, every };

  useEffect(() => {
    if (!key) return;
    let timer;
    let turn = 0;
    async function refresh() {
      const mine = ++turn;
      clearTimeout(timer);
      const outcome = await latest.current.read(cache.get(key)).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (mine !== turn) return;
      const { data, error } = outcome;
      if (error && !error.mayPass) cache.delete(key);
      if (!error && !costly) remember(key, data);
      setState((old) => (error?.mayPass ? { ...old, error, key, isOld: true } : { ...outcome, key }));
      const { every } = latest.current;
      const wait = error?.mayPass ? RETRY_MS : typeof every === "function" ? every(data) : every;
      if (wait) timer = setTimeout(refresh, document.hidden ? HIDDEN_MS : wait);
    }
    const whenSeen = () => !document.hidden && !costly && refresh();
    const stop = actions.listen(() => costly || refresh());
    document.addEventListener("visibilitychange", whenSeen);
    refresh();
    return () => {
      turn++;
      clearTimeout(timer);
      stop();
      document.removeEventListener("visibilitychange", whenSeen);
    };
  }, [key]);

  if (state.key === key && !state.isOld) return { ...state, isFresh: true };
  return {
    data: cache.get(key) ?? state.data,
    error: state.key === key ? state.error : null,
    isFresh: false,
  };
}

/** `run` does nothing while an earlier one is under way. What it throws becomes `error`. */
export function useAction() {
  const [state, setState] = useState({ isBusy: false, error: null });
  const underWay = useRef(false);
  async function run(work) {
    if (underWay.current) return;
    underWay.current = true;
    setState({ isBusy: true, error: null });
    let error = null;
    try {
      await work();
    } catch (failure) {
      error = failure;
    }
    underWay.current = false;
    setState({ isBusy: false, error });
    actions.set(actions.value + 1);
  }
  return { ...state, run };
}

export function useNow(every) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(redraw, every);
    return () => clearInterval(timer);
  }, [every]);
  return now();
}
