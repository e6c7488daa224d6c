/** Following a thread's server-sent events, across broken connections. */

import { ServerUnavailable } from "./errors.js";
import type { CallOptions, Transport } from "./transport.js";
import type { Message, Status, ThreadEvent } from "./types.js";
import { escaped, namedError, result } from "./wire.js";

const AT_WORK: readonly Status[] = ["queued", "running", "stalled"];

export async function* follow(
  transport: Transport,
  name: string,
  { after, ...options }: { after?: string | undefined } & CallOptions,
): AsyncGenerator<ThreadEvent, void, undefined> {
  let last = after === undefined ? undefined : escaped(after, "after");
  // A new connection sends the notes and the status again.
  const shown = new Map<string, string>();
  for (let failures = 0; ; failures++) {
    try {
      const resumed = last ? transport.with({ "last-event-id": last }) : transport;
      for await (const { event = "", data, id } of parse(resumed.stream("events", { ...options, name }))) {
        options.signal?.throwIfAborted();
        if (data === undefined) continue;
        const value = transport.parsed(data) as Record<string, string>;
        if (event === "error") throw namedError(value.error, `The events ended: ${value.detail}`);
        if (event === "message") {
          [last, failures] = [id, 0];
          yield { type: "message", message: value as unknown as Message };
        } else if (event === "notes" && shown.get(event) !== data) {
          shown.set(event, data);
          yield { type: "notes", notes: value.content ?? "" };
        } else if (event === "status") {
          failures = 0;
          if (shown.get(event) === data) continue;
          shown.set(event, data);
          const summary = result("summary", value);
          yield { type: "status", summary };
          if (!AT_WORK.includes(summary.status)) return;
        }
      }
      throw new ServerUnavailable("The events ended before the thread was at rest.");
    } catch (error) {
      await transport.recover(error, failures, options);
    }
  }
}

/** Each whole event's fields. The server writes one line a field. */
async function* parse(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Partial<Record<string, string>>> {
  const decoder = new TextDecoder();
  let [rest, fields] = ["", {} as Record<string, string>];
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const [, field, value = ""] = /^(event|data|id): ?([^\r]*)/.exec(line) ?? [];
      if (field) fields[field] = value;
      else if (!line.trim()) {
        yield fields;
        fields = {};
      }
    }
  }
}
