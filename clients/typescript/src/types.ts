/** What calls return, by the names of the Python API. */

import type { components } from "./schema.js";
import type { CallOptions } from "./transport.js";
import type { Input, Operation } from "./wire.js";

type Schemas = components["schemas"];

export type Annotation = Schemas["Annotation"];
export type Briefing = Schemas["Briefing"];
export type Consolidation = Schemas["Consolidation"];
export type Count = Schemas["Count"];
export type Dispute = Schemas["Dispute"];
export type Erased = Schemas["Erased"];
export type Evidence = Schemas["Evidence"];
export type Forgotten = Schemas["Forgotten"];
export type Hit = Schemas["Hit"];
export type Item = Schemas["StoreItem"];
export type Learning = Schemas["Learning"];
export type NewToken = Schemas["NewToken"];
export type NotebookEntry = Schemas["NotebookEntry"];
export type QueuedInput = Schemas["QueuedInput"];
export type Summary = Schemas["Summary"];
export type TimelineEvent = Schemas["Event"];
export type Token = Schemas["Token"];
export type Toolkit = Schemas["Toolkit"];

export type Kind = Learning["kind"];
export type Role = Token["role"];
export type Status = Summary["status"];

/** An operation's options: all that it takes but `Given`, which the method supplies. */
export type Options<O extends Operation, Given extends keyof Input<O> = never> = Omit<Input<O>, Given> &
  CallOptions;

/** A message of a transcript, in LangChain's form and with its field names. */
export interface Message {
  id: string;
  /** "human", "ai", "tool" or "system". */
  type: string;
  content: string | (string | Record<string, unknown>)[];
  name: string | null;
  tool_calls?: { id: string | null; name: string; args: Record<string, unknown> }[];
  tool_call_id?: string;
  status?: "success" | "error";
}

/** A message in OpenAI's, Anthropic's or LangChain's form, or an item of OpenAI's Responses. */
export type NewMessage = { role: string } | { type?: string | null } | Record<string, unknown>;

export type ThreadEvent =
  | { type: "message"; message: Message }
  | { type: "notes"; notes: string }
  | { type: "status"; summary: Summary };
