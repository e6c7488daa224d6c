/** A scope: one tenant's, user's or project's threads and learnings. */

import { byOffset, type Listing } from "./listing.js";
import { Store } from "./store.js";
import { Thread } from "./thread.js";
import type { CallOptions, Transport } from "./transport.js";
import type {
  Annotation,
  Consolidation,
  Count,
  Dispute,
  Erased,
  Forgotten,
  Hit,
  Learning,
  NewToken,
  Options,
  Role,
  Summary,
  Token,
  Toolkit,
} from "./types.js";
import { escaped } from "./wire.js";

export class Scope {
  /** Empty for the token's own scope, which `client.me()` names. */
  readonly labels: readonly string[];
  /** Undefined for the token's own role. */
  readonly role: Role | undefined;
  readonly store: Store;
  readonly #transport: Transport;

  constructor(transport: Transport, labels: readonly string[], role: Role | undefined) {
    const path = labels.map((label) => escaped(label, "A label")).join("/");
    this.labels = labels;
    this.role = role;
    this.#transport = transport.with({
      ...(path && { "cuaderno-scope": path }),
      ...(role && { "cuaderno-role": role }),
    });
    this.store = new Store(this.#transport);
  }

  /** The same scope in the agent role, for what a model does. */
  asAgent(): Scope {
    return new Scope(this.#transport, this.labels, "agent");
  }

  /** The thread of that name. Nothing is stored until it is used. */
  thread(name: string): Thread {
    return new Thread(this.#transport, this, name);
  }

  /** This scope's own threads, the most recently changed first. */
  threads(options: Options<"threads", "descendants"> = {}): Listing<Thread> {
    return byOffset(options, async (slice) => {
      const page = await this.#transport.call("threads", { ...options, ...slice });
      return { ...page, items: page.items.map(({ name }) => this.thread(name)) };
    });
  }

  /** The summaries of those threads, and with `descendants` of those of the scopes below. */
  summaries(options: Options<"threads"> = {}): Listing<Summary> {
    return byOffset(options, (slice) => this.#transport.call("threads", { ...options, ...slice }));
  }

  /** Its direct children that hold anything, or have anything under them. */
  scopes(options: Options<"scopes"> = {}): Listing<Scope> {
    return byOffset(options, async (slice) => {
      const page = await this.#transport.call("scopes", { ...options, ...slice });
      return {
        ...page,
        items: page.items.map(({ labels }) => new Scope(this.#transport, labels, this.role)),
      };
    });
  }

  /** Keep `text`, which may end with marks. Returns it, or what it repeats or withdraws. */
  remember(text: string, options: Options<"remember", "text"> = {}): Promise<Learning> {
    return this.#transport.call("remember", { ...options, text });
  }

  /** Learn what lasts in a file of notes. With the same `name` again, the learnings follow its edits. */
  learn(content: string, options: Options<"learn", "content">): Promise<Consolidation> {
    return this.#transport.call("learn", { ...options, content });
  }

  /** The learnings of this scope and its ancestors that best answer `query`, best first. */
  async recall(query: string, options: Options<"recall", "query"> = {}): Promise<Learning[]> {
    return (await this.#transport.call("recall", { ...options, query })).items;
  }

  /** By default this scope's own learnings, replaced and withdrawn ones aside. */
  learnings(options: Options<"learnings"> = {}): Listing<Learning> {
    return byOffset(options, (slice) => this.#transport.call("learnings", { ...options, ...slice }));
  }

  /** How many learnings of each sort this scope and its ancestors have, ended ones too. */
  async counts(options: Options<"counts"> = {}): Promise<Count[]> {
    return (await this.#transport.call("counts", options)).items;
  }

  /** The open disputes, each with all its sides, the newest first. `confirm` settles one. */
  disputes(options: Options<"disputes"> = {}): Listing<Dispute> {
    return byOffset(options, (slice) => this.#transport.call("disputes", { ...options, ...slice }));
  }

  /** A learning's versions, and what it disputes or is disputed by, oldest first. */
  history(id: string, options: Options<"history", "id"> = {}): Listing<Learning> {
    return byOffset(options, (slice) => this.#transport.call("history", { ...options, ...slice, id }));
  }

  /** What is disputed, likely pairs, then what nothing has backed for `days`; each with its `reason`. */
  review(options: Options<"review"> = {}): Listing<Learning> {
    return byOffset(options, (slice) => this.#transport.call("review", { ...options, ...slice }));
  }

  /** Replace a learning with `text`, and keep the old version. A source needs a verdict. */
  correct(id: string, text: string, options: Options<"correct", "id" | "text"> = {}): Promise<Learning> {
    return this.#transport.call("correct", { ...options, id, text });
  }

  /** Say that a learning holds. With `alone`, it replaces the rest of its dispute or pair. */
  confirm(id: string, options: Options<"confirm", "id"> = {}): Promise<Learning> {
    return this.#transport.call("confirm", { ...options, id });
  }

  /** Bring a replaced or withdrawn version back, in place of what replaced it. */
  restore(id: string, options: CallOptions = {}): Promise<Learning> {
    return this.#transport.call("restore", { ...options, id });
  }

  /** Move a learning up to the ancestor with those labels, evidence and all. */
  share(id: string, labels: readonly string[], options: CallOptions = {}): Promise<Learning> {
    return this.#transport.call("share", { ...options, id, scope: labels });
  }

  /** Remove a learning and the versions that it replaced, and take what said them out of `search`. */
  forget(id: string, options: CallOptions = {}): Promise<Forgotten> {
    return this.#transport.call("forget", { ...options, id });
  }

  /** The messages of this scope's own threads that best answer `query`, best first. */
  async search(query: string, options: Options<"search", "query"> = {}): Promise<Hit[]> {
    return (await this.#transport.call("search", { ...options, query })).items;
  }

  /** The message that a hit's `ref` names, between those that were said before and after it. */
  async around(ref: string, options: Options<"around", "ref"> = {}): Promise<Hit[]> {
    return (await this.#transport.call("around", { ...options, ref })).items;
  }

  async searchable(options: CallOptions = {}): Promise<boolean> {
    return (await this.#transport.call("scopeSearchable", options)).searchable;
  }

  /** With false, no conversation of this scope or of one under it is indexed, found or briefed. */
  async setSearchable(searchable: boolean, options: CallOptions = {}): Promise<void> {
    await this.#transport.call("setScopeSearchable", { ...options, searchable });
  }

  /** Those on this scope's own threads; with a `query`, those that have all its words. */
  annotations(options: Options<"annotations"> = {}): Listing<Annotation> {
    return byOffset(options, (slice) => this.#transport.call("annotations", { ...options, ...slice }));
  }

  editAnnotation(id: string, options: Options<"editAnnotation", "id">): Promise<Annotation> {
    return this.#transport.call("editAnnotation", { ...options, id });
  }

  async deleteAnnotation(id: string, options: CallOptions = {}): Promise<void> {
    await this.#transport.call("deleteAnnotation", { ...options, id });
  }

  /** The policy for the system prompt, and the tools' names and descriptions. `thread.tools()` binds them. */
  toolkit(options: Options<"toolkit"> = {}): Promise<Toolkit> {
    return this.#transport.call("toolkit", options);
  }

  /** A token for this scope. Its `secret` is shown only here. */
  createToken(options: Options<"createToken"> = {}): Promise<NewToken> {
    return this.#transport.call("createToken", options);
  }

  tokens(options: Options<"tokens"> = {}): Listing<Token> {
    return byOffset(options, (slice) => this.#transport.call("tokens", { ...options, ...slice }));
  }

  async revokeToken(id: string, options: CallOptions = {}): Promise<void> {
    await this.#transport.call("revokeToken", { ...options, id });
  }

  /** This scope and all under it, as the JSON Lines that `cuaderno import` reads. It errors if it is cut off. */
  export(options: CallOptions = {}): Promise<ReadableStream<Uint8Array>> {
    return this.#transport.download("export", options);
  }

  /** Remove this scope and all under it: tokens, threads, learnings and the Store's items. */
  erase(options: CallOptions = {}): Promise<Erased> {
    return this.#transport.call("erase", options);
  }
}
