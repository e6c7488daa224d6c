/** Requests: the token, deadlines, and trying again where that is safe. */

import {
  type CuadernoError,
  DatabaseUnavailable,
  InvalidInput,
  OutcomeUnknown,
  RateLimited,
  ServerUnavailable,
  UnexpectedAnswer,
} from "./errors.js";
import { routes } from "./schema.js";
import {
  type Input,
  namedError,
  type Operation,
  type Output,
  result,
  type Route,
  spell,
  type Spelled,
} from "./wire.js";

export interface CallOptions {
  /** Stops the call, or its wait for a retry, with the signal's reason. What was sent may still be done. */
  signal?: AbortSignal | undefined;
  /** How long each try waits for its answer, and a stream for its next part. By default 120,000. */
  timeoutMs?: number | undefined;
  /** How often to try again, where that is safe. By default 4. */
  retries?: number | undefined;
}

export interface ClientOptions extends Omit<CallOptions, "signal"> {
  /** In place of the platform's, as for a proxy or for tracing. It sees the token. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

/** The arguments that say whether a call may be sent again. */
interface Fields {
  requestId?: string | null;
  interruptId?: string | null;
  input?: unknown;
  dryRun?: boolean;
}

/** These only read, like GETs and dry runs. */
const READS = new Set<Operation>([
  "learn",
  "recall",
  "threadRecall",
  "recorded",
  "search",
  "searchItems",
  "listNamespaces",
]);
/** These do no more the second time than the first, like all that has a request id. */
const REPEATABLE = new Set<Operation>([
  "putItem",
  "deleteItem",
  "setScopeSearchable",
  "markShown",
  "setThreadSearchable",
  "editAnnotation",
  "record", // Its messages have ids.
  "annotate", // So has the annotation.
]);
/** A failure with one of these codes came before anything was sent. */
const UNSENT = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"]);
const OF_A_PROXY: Record<number, typeof CuadernoError> = {
  413: InvalidInput,
  429: RateLimited,
  502: ServerUnavailable,
  503: ServerUnavailable,
  504: ServerUnavailable,
};
const LONGEST_WAIT_SECONDS = 60;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The errors of requests that never left. */
const unsent = new WeakSet<Error>();

export class Transport {
  readonly #url: string;
  readonly #token: string;
  readonly #options: ClientOptions;
  readonly #headers: Record<string, string>;

  /** Neither message quotes its argument: the two may have been swapped. */
  constructor(url: string | URL, token: string | undefined, options: ClientOptions, headers = {}) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href !== parsed.origin + parsed.pathname) {
      throw new InvalidInput("The URL must be like http://localhost:8000, with no password, query or #.");
    }
    if (typeof token !== "string" || !/^[!-~]+$/.test(token.trim())) {
      throw new InvalidInput("The token is missing, or is not one. `cuaderno token create` makes one.");
    }
    this.#url = parsed.href.replace(/\/+$/, "");
    this.#token = token.trim();
    this.#options = options;
    this.#headers = headers;
    this.#limits({});
  }

  /** The same, with further headers. */
  with(headers: Record<string, string>): Transport {
    return new Transport(this.#url, this.#token, this.#options, { ...this.#headers, ...headers });
  }

  async call<O extends Operation>(operation: O, given: Input<O> & CallOptions): Promise<Output<O>> {
    const { signal, timeoutMs, retries, ...input } = given;
    const { method, body, returns }: Route = routes[operation];
    const fields: Fields = input;
    const resumes = operation === "retry" || (operation === "submit" && fields.input == null);
    // With a made-up id, a second click on "approve" would approve the next interrupt.
    const needsId = !!body?.includes("requestId") && !resumes && operation !== "answer";
    const request = spell(
      operation,
      needsId ? { ...input, requestId: fields.requestId ?? crypto.randomUUID() } : input,
    );
    const reads = method === "GET" || fields.dryRun === true || READS.has(operation);
    const isNamed = operation === "answer" && !!(fields.requestId ?? fields.interruptId);
    const repeatable = needsId || isNamed || REPEATABLE.has(operation);
    let inDoubt = false;
    for (let failures = 0; ; failures++) {
      try {
        const text = await textOf(this.#once(request, given));
        return result(operation, text || returns ? this.parsed(text) : undefined);
      } catch (error) {
        inDoubt ||= !reads && error instanceof DatabaseUnavailable && !unsent.has(error);
        const failure =
          inDoubt && error instanceof ServerUnavailable
            ? new OutcomeUnknown(`${error.message} The change may have been made.`, error)
            : error;
        if (inDoubt && !repeatable) throw failure;
        await this.recover(failure, failures, given);
      }
    }
  }

  /** A long answer, read as fast as its consumer takes it. It is tried again only until its first bytes. */
  async download<O extends Operation>(
    operation: O,
    given: Input<O> & CallOptions,
  ): Promise<ReadableStream<Uint8Array>> {
    for (let failures = 0; ; failures++) {
      try {
        const stopper = new AbortController();
        const chunks = this.stream(operation, given, stopper);
        let first: IteratorResult<Uint8Array> | undefined = await chunks.next();
        return new ReadableStream({
          async pull(controller) {
            const { done, value } = first ?? (await chunks.next());
            first = undefined;
            if (done) controller.close();
            else controller.enqueue(value);
          },
          async cancel() {
            stopper.abort(); // `return` would wait behind a read that is pending.
            await chunks.return(undefined);
          },
        });
      } catch (error) {
        await this.recover(error, failures, given);
      }
    }
  }

  /** One try at a streamed answer. */
  async *stream<O extends Operation>(
    operation: O,
    given: Input<O> & CallOptions,
    stopper?: AbortController,
  ): AsyncGenerator<Uint8Array> {
    const { signal, timeoutMs, retries, ...input } = given;
    yield* this.#once(spell(operation, input), given, stopper);
  }

  /** Waits until the next try is due, or throws `error` if there is to be none. */
  async recover(error: unknown, failures: number, options: CallOptions): Promise<void> {
    if (!(error instanceof RateLimited || error instanceof DatabaseUnavailable)) throw error;
    const asked = error.retryAfter ?? 0;
    if (failures >= this.#limits(options).retries || asked > LONGEST_WAIT_SECONDS) throw error;
    const backoff = Math.min(8_000, 500 * 2 ** failures) * (0.5 + Math.random() / 2);
    await sleep(Math.max(backoff, asked * 1_000 * (1 + Math.random() / 10)), options.signal);
  }

  parsed(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      throw new UnexpectedAnswer(this.#masked(`The answer is not JSON. Is ${this.#url} a Cuaderno server?`));
    }
  }

  /** The body of a successful answer. The deadline runs only while the server is waited for. */
  async *#once(
    { method, target, body }: Spelled,
    options: CallOptions,
    stopper = new AbortController(),
  ): AsyncGenerator<Uint8Array> {
    const { signal } = options;
    const { timeoutMs } = this.#limits(options);
    signal?.throwIfAborted();
    const stop = () => stopper.abort();
    const awaited = async <T>(start: () => Promise<T>): Promise<T> => {
      const timer = setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS));
      try {
        return await start();
      } catch (error) {
        signal?.throwIfAborted();
        throw this.#unavailable(
          stopper.signal.aborted ? new Error(`timed out after ${timeoutMs} ms`) : error,
        );
      } finally {
        clearTimeout(timer);
      }
    };
    const headers = {
      ...this.#headers,
      ...(body && { "content-type": "application/json" }),
      authorization: `Bearer ${this.#token}`,
    };
    const send = this.#options.fetch ?? fetch;
    signal?.addEventListener("abort", stop);
    try {
      // A redirect could take users' text elsewhere, or turn a POST into a GET.
      const init: RequestInit = { method, headers, body, redirect: "manual", signal: stopper.signal };
      const response = await awaited(() => send(this.#url + target, init));
      if (!response.ok) throw this.#refusal(response, await awaited(() => response.text()));
      const reader = response.body?.getReader();
      while (reader) {
        const { done, value } = await awaited(() => reader.read());
        if (done) return;
        yield value;
      }
    } finally {
      signal?.removeEventListener("abort", stop);
      stop();
    }
  }

  #limits(options: CallOptions): { timeoutMs: number; retries: number } {
    const timeoutMs = options.timeoutMs ?? this.#options.timeoutMs ?? 120_000;
    const retries = options.retries ?? this.#options.retries ?? 4;
    if (!(timeoutMs > 0)) throw new InvalidInput("timeoutMs is a number above 0.");
    if (!(retries >= 0)) throw new InvalidInput("retries is a number from 0 up.");
    return { timeoutMs, retries };
  }

  /** It keeps no `cause`, in which a fetch may have put the request's headers. */
  #unavailable(thrown: unknown): ServerUnavailable {
    const outer = thrown as { cause?: unknown } | undefined;
    const { code = "", message } = (outer?.cause ?? outer ?? {}) as { code?: string; message?: string };
    const error = new ServerUnavailable(this.#masked(`No answer from ${this.#url}: ${message || code}.`));
    if (UNSENT.has(code)) unsent.add(error);
    return error;
  }

  /** A stranger's page is never quoted. */
  #refusal({ status, headers }: Response, text: string): CuadernoError {
    const details = { status, retryAfter: seconds(headers.get("retry-after")) };
    try {
      const { detail, error } = JSON.parse(text) as Record<string, unknown>;
      if (typeof detail === "string" && error) return namedError(error, this.#masked(detail), details);
    } catch {
      // It is not JSON.
    }
    const advice =
      status < 400 ? "It redirects: give the client the final URL." : "That answer is not Cuaderno's.";
    const kind = OF_A_PROXY[status] ?? UnexpectedAnswer;
    return new kind(this.#masked(`${this.#url} answered ${status}. ${advice}`), details);
  }

  #masked(text: string): string {
    return text.replaceAll(this.#token, "[token]");
  }
}

async function textOf(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of chunks) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}

/** Retry-After holds seconds or a date. */
function seconds(header: string | null): number | undefined {
  if (!header) return undefined;
  const wait = /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1_000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
}
