// Calls of the server, each in a scope. One that finds its token ended waits for the next, and goes on.

import { scopePath } from "./format.js";
import { expire, signedIn } from "./session.js";
import { Store } from "./view.js";

const PAGE = 1000;
const [READ_MS, WRITE_MS] = [30_000, 180_000];

export const isOffline = new Store(false);
let skew = 0;
/** By the server's clock. */
export const now = () => Date.now() + skew;

export class Refusal extends Error {
  /** With a `status` of 0, no answer came. */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }

  get mayPass() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** Keeps every digit of a long number, such as an id among a tool's arguments. */
export function parseJson(text) {
  if (!JSON.rawJSON || !/[:,[\s-]\d{16}/.test(` ${text}`)) return JSON.parse(text);
  const exact = (_, value, { source }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(source) : value;
  return JSON.parse(text, exact);
}

async function request(labels, method, path, body) {
  const token = await signedIn();
  if (!token) throw new Refusal("You are signed out.", 401);
  let answer, text;
  try {
    answer = await fetch(path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        "cuaderno-scope": scopePath(labels),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(method === "GET" ? READ_MS : WRITE_MS),
    });
    text = await answer.text();
  } catch {
    isOffline.set(true);
    throw new Refusal(method === "GET" ? "The server can't be reached." : "No answer came from the server.");
  }
  if (answer.status === 401) {
    expire(token);
    return request(labels, method, path, body);
  }
  const isOurs = answer.status === 204 || answer.headers.get("content-type")?.includes("json");
  isOffline.set(!isOurs && answer.status >= 500);
  if (!isOurs) throw new Refusal(`Something before the server answered ${answer.status}.`, answer.status);
  skew = new Date(answer.headers.get("date") ?? now()) - Date.now();
  const value = text ? parseJson(text) : null;
  if (!answer.ok) throw new Refusal(value.detail, answer.status);
  return value;
}

function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    [value ?? []].flat().map((each) => [key, each]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function inScope(labels) {
  const get = (path, query) => request(labels, "GET", withQuery(path, query));
  return {
    get,
    post: (path, body, query) => request(labels, "POST", withQuery(path, query), body),
    put: (path, body) => request(labels, "PUT", path, body),
    patch: (path, body) => request(labels, "PATCH", path, body),
    delete: (path) => request(labels, "DELETE", path),

    /** The first `most` items of a list, and whether it has more. */
    async list(path, query = {}, most = Infinity) {
      const items = [];
      let next = {};
      while (next && items.length < most) {
        const page = await get(path, { ...query, ...next, limit: Math.min(PAGE, most - items.length) });
        items.push(...page.items);
        const by = "next_after" in page ? "after" : "offset";
        next = page[`next_${by}`] === null ? null : { [by]: page[`next_${by}`] };
      }
      return { items, hasMore: Boolean(next) };
    },
  };
}

/** A browser would resolve "." and ".." as steps of the path, so the server takes them after a "=". */
export const threadPath = (name) =>
  `/threads/${/^\.\.?$/.test(name) ? `=${name}` : encodeURIComponent(name)}`;

/** For a request that the server must know when it comes again. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
