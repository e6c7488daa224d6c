/** A scope's toolkit, bound to one thread, in the form that models' SDKs take. */

import { InvalidInput } from "./errors.js";
import type { Thread } from "./thread.js";
import type { CallOptions } from "./transport.js";
import type { Options, Toolkit } from "./types.js";

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: {
    type: "object";
    properties: Record<string, { type: "string" }>;
    required: string[];
    additionalProperties: false;
  };
  /** Takes the model's arguments, as an object or as JSON. A mistake of the model's is answered, not thrown. */
  execute(args: unknown, options?: Pick<CallOptions, "signal">): Promise<string>;
}

export interface Tools {
  /** For the system prompt: when to read and write the notebook. */
  instructions: string;
  tools: Tool[];
}

type Run = (text: string, options: CallOptions) => Promise<string>;

export function bind(toolkit: Toolkit, thread: Thread, language: Options<"toolkit">["language"]): Tools {
  return {
    instructions: toolkit.instructions,
    tools: [
      tool(toolkit.read, (_, options) => thread.notes(options)),
      tool(toolkit.write, (content, options) => thread.writeNotes(content, options)),
      tool(toolkit.recall, (query, options) => thread.recall(query, { ...options, language })),
    ],
  };
}

function tool({ name, description, argument }: Toolkit["read"], run: Run): Tool {
  return {
    name,
    description,
    parameters: {
      type: "object",
      properties: argument ? { [argument]: { type: "string" } } : {},
      required: argument ? [argument] : [],
      additionalProperties: false,
    },
    async execute(args, options) {
      const text = argument ? field(args, argument) : "";
      if (typeof text !== "string") return `${name} takes a JSON object with the text "${argument}".`;
      try {
        return await run(text, { signal: options?.signal });
      } catch (error) {
        if (error instanceof InvalidInput) return error.message;
        throw error;
      }
    },
  };
}

function field(args: unknown, name: string): unknown {
  try {
    return (typeof args === "string" ? JSON.parse(args) : args)?.[name];
  } catch {
    return undefined;
  }
}
