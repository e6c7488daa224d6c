/** A thread: one task or conversation, with its notebook and its transcript. */

import { InvalidInput } from "./errors.js";
import { follow } from "./events.js";
import { byOffset, type Listing, paged } from "./listing.js";
import type { Scope } from "./scope.js";
import { bind, type Tools } from "./tools.js";
import type { CallOptions, Transport } from "./transport.js";
import type {
  Annotation,
  Briefing,
  Consolidation,
  Message,
  NewMessage,
  NotebookEntry,
  Options,
  QueuedInput,
  Status,
  Summary,
  ThreadEvent,
  TimelineEvent,
} from "./types.js";
import { escaped, type Input, type Operation, type Output } from "./wire.js";

/** The options of an operation on this thread. */
type Own<O extends Operation, Given extends keyof Input<O> = never> = Omit<Options<O, Given>, "name">;

export class Thread {
  readonly scope: Scope;
  readonly name: string;
  readonly #transport: Transport;

  constructor(transport: Transport, scope: Scope, name: string) {
    escaped(name, "A thread's name");
    this.scope = scope;
    this.name = name;
    this.#transport = transport;
  }

  /** Its status, goal, progress and pending interrupts. `NotFound` until the thread has been used. */
  summary(options: CallOptions = {}): Promise<Summary> {
    return this.#call("summary", options);
  }

  async status(options: CallOptions = {}): Promise<Status> {
    return (await this.summary(options)).status;
  }

  /** What to put before this input, for the model. It counts as shown, and is empty if nothing is new. */
  async briefing(text: string, options: Own<"briefing", "text"> = {}): Promise<string> {
    return (await this.#call("briefing", { ...options, text })).text;
  }

  /** What each turn was told and why, oldest first. */
  briefings(options: Own<"briefings"> = {}): Listing<Briefing> {
    return paged(options.limit, options.after ?? null, async (limit, after) => {
      const page = await this.#call("briefings", { ...options, limit, after });
      return [page.items, page.nextAfter];
    });
  }

  /** What a model's `recall` tool returns for `query`. What it shows counts as shown. */
  async recall(query: string, options: Own<"threadRecall", "query"> = {}): Promise<string> {
    return (await this.#call("threadRecall", { ...options, query })).text;
  }

  /** Say that the thread's model has seen these learnings, so that `finish` can tell a copy of one. */
  async markShown(ids: readonly string[], options: CallOptions = {}): Promise<void> {
    await this.#call("markShown", { ...options, ids });
  }

  /** The notebook's tools and `recall`, for a model to call on this thread. They act as an agent. */
  async tools(options: Options<"toolkit"> = {}): Promise<Tools> {
    return bind(await this.scope.toolkit(options), this.scope.asAgent().thread(this.name), options.language);
  }

  /** Add to the transcript. A message with a known `id` replaces that one, and one with none is given one. */
  async record(messages: readonly NewMessage[], options: Own<"record", "messages"> = {}): Promise<void> {
    if (!Array.isArray(messages) || messages.some((each) => !each || typeof each !== "object")) {
      throw new InvalidInput('record takes an array of messages, such as { role: "user", content: "Hi" }.');
    }
    const named = messages.map((each) => ({ ...each, id: each.id || crypto.randomUUID() }));
    await this.#call("record", { ...options, messages: named });
  }

  /** Those of `ids` that name a message of the transcript. */
  async recorded(ids: readonly string[], options: CallOptions = {}): Promise<string[]> {
    return (await this.#call("recorded", { ...options, ids })).ids;
  }

  /** The whole transcript, or what follows the message whose id is `after`. */
  messages(options: Own<"messages"> = {}): Listing<Message> {
    return paged(options.limit, options.after ?? null, async (limit, after) => {
      const page = await this.#call("messages", { ...options, limit, after });
      return [page.items as unknown as Message[], page.nextAfter];
    });
  }

  /** What happened between the messages. `after` is an event's number. */
  timeline(options: Own<"timeline"> = {}): Listing<TimelineEvent> {
    return paged(options.limit, options.after ?? 0, async (limit, after) => {
      const page = await this.#call("timeline", { ...options, limit, after });
      return [page.items, page.nextAfter];
    });
  }

  /** The notebook, as Markdown. */
  async notes(options: CallOptions = {}): Promise<string> {
    return (await this.#call("notes", options)).content;
  }

  /** The notebook's entries: who wrote each, and whether it will outlive the task. */
  async entries(options: CallOptions = {}): Promise<NotebookEntry[]> {
    return (await this.#call("entries", options)).items;
  }

  /** The id of the message from which this thread's evidence for a learning came, if one is found. */
  async messageBehind(learningId: string, options: CallOptions = {}): Promise<string | null> {
    return (await this.#call("messageBehind", { ...options, id: learningId })).messageId;
  }

  /** Apply what `content` changes in `base`, by default the notebook as it is. Returns the reply for a model. */
  async writeNotes(content: string, options: Own<"writeNotes", "content"> = {}): Promise<string> {
    return (await this.#call("writeNotes", { ...options, content })).reply;
  }

  async addNote(section: string, entry: string, options: CallOptions = {}): Promise<string> {
    return (await this.#call("addNote", { ...options, section, entry })).reply;
  }

  /** Promote what is new in the notebook, and leave the thread open. */
  consolidate(options: Own<"consolidate"> = {}): Promise<Consolidation> {
    return this.#call("consolidate", options);
  }

  /** End the task, and consolidate its notebook. */
  finish(options: Own<"finish"> = {}): Promise<Consolidation> {
    return this.#call("finish", options);
  }

  /** Queue an input, or null to resume, for a worker that has the agent of that name. */
  submit(
    agent: string,
    input: Input<"submit">["input"],
    options: Own<"submit", "agent" | "input"> = {},
  ): Promise<Summary> {
    return this.#call("submit", { ...options, agent, input });
  }

  /** Queue an answer to the pending interrupt, or to `interruptId`. */
  answer(value: unknown, options: Own<"answer", "value"> = {}): Promise<Summary> {
    return this.#call("answer", { ...options, value });
  }

  /** Queue the thread to go on from a failure, a stall or a breakpoint. */
  retry(options: Own<"retry"> = {}): Promise<Summary> {
    return this.#call("retry", options);
  }

  /** The submitted inputs that haven't ended, in the order in which they run. */
  queued(options: Own<"queued"> = {}): Listing<QueuedInput> {
    return byOffset(options, (slice) => this.#call("queued", { ...options, ...slice }));
  }

  /** Give up the open turn and, unless `keepQueued`, what is queued. */
  cancel(options: Own<"cancel"> = {}): Promise<Summary> {
    return this.#call("cancel", options);
  }

  /**
   * Each message from the first, or after the one whose id is `after`, and the notes and the status as they
   * change, until the thread is at rest. After a broken connection it goes on where it was.
   */
  events(
    options: { after?: string | undefined } & CallOptions = {},
  ): AsyncGenerator<ThreadEvent, void, undefined> {
    return follow(this.#transport, this.name, options);
  }

  /** Pin a private note to a message, by default the last. No model ever sees it. */
  annotate(text: string, options: Own<"annotate", "text"> = {}): Promise<Annotation> {
    return this.#call("annotate", { ...options, text, id: options.id ?? crypto.randomUUID() });
  }

  annotations(options: Own<"threadAnnotations"> = {}): Listing<Annotation> {
    return byOffset(options, (slice) => this.#call("threadAnnotations", { ...options, ...slice }));
  }

  async searchable(options: CallOptions = {}): Promise<boolean> {
    return (await this.#call("threadSearchable", options)).searchable;
  }

  /** With false, nothing of this thread is indexed, found or briefed. Its notebook still teaches. */
  async setSearchable(searchable: boolean, options: CallOptions = {}): Promise<void> {
    await this.#call("setThreadSearchable", { ...options, searchable });
  }

  /** Remove the thread, its notebook, transcript, briefings and annotations. What it taught stays. */
  async delete(options: CallOptions = {}): Promise<void> {
    await this.#call("deleteThread", options);
  }

  #call<O extends Operation>(operation: O, given: Omit<Input<O>, "name"> & CallOptions): Promise<Output<O>> {
    return this.#transport.call(operation, { ...given, name: this.name } as Input<O> & CallOptions);
  }
}
