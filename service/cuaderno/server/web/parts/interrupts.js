// What a thread asks of a person: approvals of LangChain's HumanInTheLoopMiddleware, and any other question.

import { discard, draftKey, useDraft } from "../lib/drafts.js";
import { counted } from "../lib/format.js";
import { parseJson } from "../lib/http.js";
import { html } from "../lib/view.js";
import { Button, Clipped, Value } from "./controls.js";
import { Editor, Field } from "./editor.js";

const DECISIONS = ["approve", "edit", "reject", "respond"];
export const DECIDED = {
  approve: "Approved",
  edit: "Approved with changes",
  reject: "Rejected",
  respond: "Answered",
};

/** The decisions that a JSON Schema allows as its `type`. */
function allowedBy(schema) {
  const types = [schema, ...Object.values(schema?.$defs ?? {})].map((each) => each?.properties?.type?.const);
  return DECISIONS.filter((each) => types.includes(each));
}

/** The calls that an interrupt wants approved, or null if it asks something else. */
export function callsIn(value, schema) {
  if (value?.type === "tool_approval") {
    const allowed = allowedBy(schema);
    return [{ ...value, allowed: allowed.length ? allowed : ["approve", "reject"] }];
  }
  const calls = value?.action_requests;
  if (!Array.isArray(calls) || !calls.length || !calls.every((each) => typeof each?.name === "string"))
    return null;
  return calls.map((call, at) => ({
    ...call,
    allowed: value.review_configs?.[at]?.allowed_decisions ?? DECISIONS,
  }));
}

/** Whether this browser has lost digits of a number in it, which an edit would send back wrong. */
const isRounded = (value) =>
  value && typeof value === "object"
    ? Object.values(value).some(isRounded)
    : Number.isInteger(value) && !Number.isSafeInteger(value);

function parsed(text, name) {
  try {
    return parseJson(text);
  } catch {
    throw new Error(`${name} must be JSON, such as 12, true, "text" or ["a", "b"].`);
  }
}

function Approval({ call, names, chosen, choose, isBusy }) {
  const edit = useDraft(draftKey("edit", ...names));
  const reject = useDraft(draftKey("reject", ...names));
  const respond = useDraft(draftKey("respond", ...names));
  const args = Object.entries(call.args ?? {});
  const written = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
  const may = (decision) => call.allowed.includes(decision);
  const mayEdit = may("edit") && args.length > 0 && !isRounded(call.args);

  function saveEdit(fields) {
    const value = ([name, old]) => [
      name,
      typeof old === "string" ? fields[name] : parsed(fields[name], name),
    ];
    return choose({
      type: "edit",
      edited_action: { name: call.name, args: Object.fromEntries(args.map(value)) },
    });
  }
  function saveResponse({ text }) {
    if (!text.trim()) throw new Error("Write the answer.");
    return choose({ type: "respond", message: text });
  }
  const start = (draft, about, fields) => () => draft.start(`${about} ${call.name}`, fields);
  const button = (name, onClick, kind) =>
    html`<${Button} kind=${kind} isBusy=${isBusy} onClick=${onClick}>${name}<//>`;
  const current = chosen?.edited_action?.args ?? call.args ?? {};
  const editable = Object.fromEntries(Object.entries(current).map(([name, value]) => [name, written(value)]));
  const isWriting = Boolean(edit.fields || reject.fields || respond.fields);
  const approving = chosen?.type === "edit" ? "Approve unchanged" : "Approve";
  const worded = (type) => ({ text: (chosen?.type === type && chosen.message) || "" });
  // The middleware's own description only repeats the tool and its arguments.
  const description = String(call.description ?? "").split(`\n\nTool: ${call.name}\nArgs:`)[0];

  return html`<div class="approval stack" tabindex="-1">
    <p>The agent wants to call <code class="tool">${call.name}</code></p>
    ${
      description &&
      description !== "Tool execution requires approval" &&
      html`<${Clipped} text=${description} kind="text muted" />`
    }
    ${
      args.length > 0 &&
      !edit.fields &&
      html`<div class="arguments"><${Value} value=${current} isWhole /></div>`
    }
    ${
      edit.fields &&
      html`<${Editor} draft=${edit} save=${saveEdit} verb="Approve with changes">
      ${args.map(
        ([name]) => html`<${Field} draft=${edit} name=${name} label=${name} isLabelled
        rows=${/\n|.{60}/.test(editable[name]) ? 4 : 1} />`,
      )}
    <//>`
    }
    ${
      reject.fields &&
      html`<${Editor} draft=${reject} verb="Reject the call"
      save=${({ text }) => choose({ type: "reject", ...(text.trim() && { message: text }) })}>
      <${Field} draft=${reject} label="Tell the agent why, if you like" rows=${2} />
    <//>`
    }
    ${
      respond.fields &&
      html`<${Editor} draft=${respond} verb="Send the answer" save=${saveResponse}>
      <${Field} draft=${respond} label="What the agent gets in place of the tool's result" />
    <//>`
    }
    ${chosen?.message && !isWriting && html`<${Clipped} kind="text quote" text=${chosen.message} />`}
    <div class="row" hidden=${isWriting}>
      ${chosen && html`<b>${DECIDED[chosen.type]}, once you send it.</b>`}
      ${may("approve") && button(approving, () => choose({ type: "approve" }, true), chosen ? "" : "primary")}
      ${mayEdit && button("Edit", start(edit, "Arguments for", editable))}
      ${may("reject") && button("Reject", start(reject, "Why you reject", worded("reject")))}
      ${may("respond") && button("Answer in its place", start(respond, "An answer in place of", worded("respond")))}
    </div>
  </div>`;
}

function Question({ value, schema, names, chosen, choose, isBusy }) {
  const draft = useDraft(draftKey("answer", ...names));
  const options = schema?.enum ?? (schema?.type === "boolean" ? [true, false] : null);
  const name = (each) => ({ true: "Yes", false: "No" })[JSON.stringify(each)] ?? String(each);
  function save({ text, isJson }) {
    if (!text.trim()) throw new Error("Write the answer.");
    const answer = isJson ? parsed(text, "The answer") : text;
    if (answer === null) throw new Error("An answer can be anything but null.");
    return choose(answer);
  }
  const start = () =>
    draft.start("An answer", { text: "", isJson: Boolean(schema) && schema.type !== "string" });
  const option = (each) =>
    html`<${Button} isBusy=${isBusy} onClick=${() => choose(each, true)}>${name(each)}<//>`;
  return html`<div class="approval stack" tabindex="-1">
    <p>The agent asks</p>
    <div class="arguments"><${Value} value=${value} isWhole /></div>
    ${chosen !== undefined && html`<p class="outcome">${JSON.stringify(chosen)}, once you send it.</p>`}
    ${
      draft.fields
        ? html`<${Editor} draft=${draft} save=${save} verb="Send the answer">
          <${Field} draft=${draft} label="Your answer" />
          ${
            schema?.properties &&
            html`<p class="hint">An object with ${Object.keys(schema.properties).join(", ")}.</p>`
          }
          <label class="hint check">
            <input type="checkbox" checked=${draft.fields.isJson}
              onChange=${(event) => draft.change({ isJson: event.target.checked })} />
            It is JSON, such as true or 12, and not text
          </label>
        <//>`
        : html`<div class="row">
          ${options?.map(option) ?? html`<${Button} kind="primary" onClick=${start}>Answer<//>`}
        </div>`
    }
  </div>`;
}

/**
 * One item is sent as soon as it is decided. Several are decided one by one and sent together, since the
 * thread takes one answer. `send` gets the value for each interrupt's id, and `run` makes an action of it.
 */
export function Interrupts({ thread, send, run, isBusy }) {
  const home = [thread.scope, thread.name];
  const items = thread.interrupts.flatMap(({ id, value, response_schema: schema }) => {
    const calls = callsIn(value, schema);
    return calls?.map((call) => ({ id, call, isBatch: "action_requests" in value })) ?? { id, value, schema };
  });
  const asked = JSON.stringify(thread.interrupts);
  const held = useDraft(draftKey("decisions", ...home, asked));
  const chosen = items.map((_, at) =>
    held.fields?.[at] === undefined ? undefined : parseJson(held.fields[at]),
  );

  async function sendAll(decisions) {
    const answers = {};
    items.forEach(({ id, isBatch }, at) => {
      answers[id] = isBatch
        ? { decisions: [...(answers[id]?.decisions ?? []), decisions[at]] }
        : decisions[at];
    });
    const isSent = await send(answers);
    if (isSent) discard(held.key);
    return isSent;
  }
  const choose = (at) => (decision, isClick) => {
    if (items.length === 1) return isClick ? run(() => sendAll([decision])) : sendAll([decision]);
    held.start(`Decisions for ${thread.name}`, {});
    held.change({ [at]: JSON.stringify(decision) });
  };
  const left = chosen.filter((each) => each === undefined).length;
  const mayApproveAll =
    items.every((each) => each.call?.allowed.includes("approve")) && left === items.length;

  const item = ({ id, call, value, schema }, at) => {
    const shared = {
      names: [...home, id, at, call?.args ?? value],
      chosen: chosen[at],
      choose: choose(at),
      isBusy,
    };
    return call
      ? html`<${Approval} call=${call} ...${shared} />`
      : html`<${Question} value=${value} schema=${schema} ...${shared} />`;
  };
  return html`
    ${items.map(item)}
    ${
      items.length > 1 &&
      html`<div class="row together">
      ${
        left > 0 &&
        html`<span class="muted">${counted(left, "decision")} to go. They are sent together.</span>`
      }
      ${
        mayApproveAll &&
        html`<${Button} isBusy=${isBusy}
          onClick=${() => run(() => sendAll(items.map(() => ({ type: "approve" }))))}>
        Approve all ${items.length}
      <//>`
      }
      ${
        left === 0 &&
        html`<${Button} kind="primary" isBusy=${isBusy} onClick=${() => run(() => sendAll(chosen))}>
        Send ${items.length} decisions
      <//>`
      }
    </div>`
    }`;
}
