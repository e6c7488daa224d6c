/** A Cuaderno server, and the token to use there. */

import { InvalidInput } from "./errors.js";
import { Scope } from "./scope.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";
import type { Role, Token } from "./types.js";

export class Client {
  readonly #transport: Transport;

  /** An undefined `token`, as from a variable that isn't set, is refused here. */
  constructor(url: string | URL, token: string | undefined, options: ClientOptions = {}) {
    this.#transport = new Transport(url, token, options);
  }

  /** The scope with those labels, from the top. With none, the token's own. A last `{ role }` narrows the role. */
  scope(...labels: string[]): Scope;
  scope(...labelsAndRole: [...labels: string[], options: { role: Role }]): Scope;
  scope(...given: unknown[]): Scope {
    // Nothing else passes for options: a user's id that is undefined, or an object, must not give the parent.
    const last = given.at(-1);
    const hasRole = last && typeof last === "object" && Object.keys(last).join() === "role";
    const role = hasRole ? (given.pop() as { role: Role }).role : undefined;
    if (hasRole && role !== "person" && role !== "agent")
      throw new InvalidInput('A role is "person" or "agent".');
    return new Scope(this.#transport, given as string[], role);
  }

  /** The token's own scope, role and reach. */
  me(options: CallOptions = {}): Promise<Token> {
    return this.#transport.call("me", options);
  }

  /** Resolves if the server's process lives, and throws if not. */
  async alive(options: CallOptions = {}): Promise<void> {
    await this.#transport.call("healthz", options);
  }

  /** Resolves if the database answers and the embedder is loaded, and throws the reason if not. */
  async ready(options: CallOptions = {}): Promise<void> {
    await this.#transport.call("readyz", options);
  }
}
