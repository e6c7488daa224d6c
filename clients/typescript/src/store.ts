/** The Store, confined to a scope, with the calls of LangGraph's `BaseStore`. */

import { InvalidInput } from "./errors.js";
import type { CallOptions, Transport } from "./transport.js";
import type { Item, Options } from "./types.js";

export class Store {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async get(
    namespace: readonly string[],
    key: string,
    options: Options<"getItem", "namespace" | "key"> = {},
  ): Promise<Item | null> {
    // The URL joins them with full stops, so the server couldn't tell.
    if (namespace.some((label) => !label || label.includes("."))) {
      throw new InvalidInput("A namespace's labels can't be empty or hold a full stop.");
    }
    return this.#transport.call("getItem", { ...options, namespace: namespace.join("."), key });
  }

  /** `ttl` is in minutes, and `index` names the fields to embed. */
  async put(
    namespace: readonly string[],
    key: string,
    value: Record<string, unknown>,
    options: Options<"putItem", "namespace" | "key" | "value"> = {},
  ): Promise<void> {
    await this.#transport.call("putItem", { ...options, namespace, key, value });
  }

  async delete(namespace: readonly string[], key: string, options: CallOptions = {}): Promise<void> {
    await this.#transport.call("deleteItem", { ...options, namespace, key });
  }

  async search(
    namespacePrefix: readonly string[],
    options: Options<"searchItems", "namespacePrefix"> = {},
  ): Promise<Item[]> {
    return (await this.#transport.call("searchItems", { ...options, namespacePrefix })).items;
  }

  async listNamespaces(options: Options<"listNamespaces"> = {}): Promise<string[][]> {
    return (await this.#transport.call("listNamespaces", options)).namespaces;
  }
}
