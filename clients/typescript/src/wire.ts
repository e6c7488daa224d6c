/** How calls are spelled in HTTP, and how answers are read, by the tables of the schema. */

import * as errors from "./errors.js";
import { CuadernoError, type ErrorDetails, InvalidInput } from "./errors.js";
import { type components, routes, shapes } from "./schema.js";

type Operations = components["schemas"]["Operations"];
type Timely<T> = {
  [K in keyof T]: K extends "at" | "asOf" | "since" | "until" ? T[K] | Date | string : Frozen<T[K]>;
};
type Frozen<T> = T extends (infer Item)[] ? readonly Item[] : T;

export type Operation = keyof Operations;
/** An operation's path, query and body, as one object. A time is a `Date` or ISO text. */
export type Input<O extends Operation> = string extends keyof Operations[O]["input"]
  ? {}
  : Timely<Operations[O]["input"]>;
export type Output<O extends Operation> = Operations[O]["output"];

export interface Route {
  method: string;
  path: string;
  query?: readonly string[];
  body?: readonly string[];
  returns?: string;
}

export interface Spelled {
  method: string;
  target: string;
  body: string | null;
}

const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camel = (name: string) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** Text as a part of a URL or of a header. */
export function escaped(text: unknown, what: string): string {
  if (typeof text !== "string" || !text) {
    throw new InvalidInput(`${what} must be text that isn't empty, not ${text === "" ? '""' : typeof text}.`);
  }
  if (/\p{Surrogate}/u.test(text)) throw new InvalidInput(`${what} can't hold half a surrogate pair.`);
  return encodeURIComponent(text);
}

/** fetch resolves these, even as %2E, and the request would reach another route. */
const isDots = (text: unknown) => text === "." || text === "..";

export function segment(text: unknown, what: string): string {
  if (isDots(text)) throw new InvalidInput(`${what} can't be "${text}" in a URL.`);
  return escaped(text, what).replaceAll("%40", "@"); // The server takes a hit's ref as it stands.
}

export function spell(operation: Operation, input: object): Spelled {
  const route: Route = routes[operation];
  const left = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const take = (name: string): unknown => {
    const value = left.get(name);
    left.delete(name);
    return value;
  };
  const path = route.path.replace(/{(\w+)}/g, (_, name: string) => {
    const value = take(name);
    // The server takes these two as a thread's name after a "=".
    return name === "name" && isDots(value) ? `=${value}` : segment(value, `The ${name}`);
  });
  const query = (route.query ?? []).flatMap((name) =>
    [take(name) ?? []]
      .flat()
      .map((value) => (value instanceof Date ? value.toISOString() : `${value}`))
      .map((value) => `${snake(name)}=${value === "" ? "" : escaped(value, name)}`),
  );
  const body = route.body?.map((name) => [snake(name), take(name)]);
  // The server would ignore a misspelt `dryRun`.
  if (left.size) throw new InvalidInput(`${operation} has no option ${[...left.keys()].join(", ")}.`);
  return {
    method: route.method,
    target: query.length ? `${path}?${query.join("&")}` : path,
    body: body ? asJson(Object.fromEntries(body)) : null,
  };
}

/** Refuses what JSON would silently turn into null or {}. */
function asJson(body: object): string {
  try {
    return JSON.stringify(body, function (this: Record<string, unknown>, key, value: unknown) {
      const given = this[key];
      const number = given instanceof Date ? given.getTime() : given;
      if (
        (typeof number === "number" && !Number.isFinite(number)) ||
        value instanceof Map ||
        value instanceof Set
      ) {
        throw new TypeError(`${camel(key)} is ${given}`);
      }
      return value;
    });
  } catch (error) {
    throw new InvalidInput(`The arguments can't be sent as JSON: ${(error as Error).message}.`);
  }
}

export function result<O extends Operation>(operation: O, value: unknown): Output<O> {
  return shaped((routes[operation] as Route).returns, value) as Output<O>;
}

/** Results get names in camel case and `Date`s. Users' own JSON has no shape, and stays as it is. */
function shaped(shape: string | undefined, value: unknown): unknown {
  if (shape === undefined || value === null || value === undefined) return value;
  if (Array.isArray(value)) return value.map((each) => shaped(shape, each));
  if (shape === "Date") return new Date(value as string);
  return Object.fromEntries(
    Object.entries(value).map(([name, each]) => [camel(name), shaped(shapes[shape]?.[camel(name)], each)]),
  );
}

/** The error of the class that the server names. */
export function namedError(name: unknown, message: string, details?: ErrorDetails): CuadernoError {
  const [, kind = CuadernoError] = Object.entries(errors).find(([each]) => each === name) ?? [];
  return new kind(message, details);
}
