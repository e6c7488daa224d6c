export { Client } from "./client.js";
export * from "./errors.js";
export type { Listing } from "./listing.js";
export type { Scope } from "./scope.js";
export type { Store } from "./store.js";
export type { Thread } from "./thread.js";
export type { Tool, Tools } from "./tools.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type * from "./types.js";
