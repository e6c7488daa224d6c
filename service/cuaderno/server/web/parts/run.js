// Where a thread's run stands, and what a person can do about it: answer, retry, resume or cancel.

import { counted, python, shellWord } from "../lib/format.js";
import { inScope, newId, threadPath } from "../lib/http.js";
import { useAction, useLoad, useNow } from "../lib/loading.js";
import { html, useRef, useState } from "../lib/view.js";
import { Button, Clipped, Command, Fold, Problem, Value, ask } from "./controls.js";
import { Interrupts } from "./interrupts.js";

const UNTAKEN_MS = 8_000;
export const OPEN = ["waiting", "failed", "stalled", "queued", "running"];
export const isUntaken = (thread, now) =>
  thread.status === "queued" && !thread.error && now - new Date(thread.updated_at) > UNTAKEN_MS;

export function WorkerCommand({ agent }) {
  const option = shellWord(`${agent ?? "NAME"}=MODULE:FACTORY`);
  return html`<${Command} text=${`cuaderno worker --agent ${option}`} />`;
}

/** For a thread that no worker has ever run: the line for the person's own program, or a worker's name. */
function Handover({ thread, answers, queue, isBusy }) {
  const [agent, setAgent] = useState("");
  const input = answers ? `, Command(resume=${python(answers)})` : "";
  const labels = thread.scope.map(python).join(", ");
  const line = `memory.scope(${labels}).thread(${python(thread.name)}).run(agent${input})`;
  return html`<div class="stack handover">
    <p>
      No worker has run this thread, so ${answers ? "your answer is not sent yet" : "none will go on with it"}.
      ${" Run this in the program that has its agent:"}
    </p>
    <${Command} text=${line} />
    <p class="muted">Or, if a worker has that agent, give the name that it has there.</p>
    <div class="row">
      <input type="text" class="grow" aria-label="Agent's name" placeholder="Agent's name"
        value=${agent} onInput=${(event) => setAgent(event.target.value)} />
      <${Button} isBusy=${isBusy || !agent.trim()} onClick=${() => queue(agent.trim())}>
        Hand it to a worker
      <//>
    </div>
  </div>`;
}

export function RunPanel({ thread }) {
  const { status, interrupts } = thread;
  const [api, path] = [inScope(thread.scope), threadPath(thread.name)];
  const { run, isBusy, error } = useAction();
  const [unsent, setUnsent] = useState(null);
  const request = useRef({});
  const now = useNow(2_000);
  const mayHaveQueue = ["queued", "stalled", "failed"].includes(status);
  const names = ["queued", thread.scope, thread.name, status, thread.updated_at];
  const loaded = useLoad(mayHaveQueue ? names : null, () => api.list(`${path}/queued`, {}, 20));
  const queued = (mayHaveQueue && loaded.data?.items) || [];
  const asked = JSON.stringify(interrupts);

  /** Resolves to whether it was sent. */
  async function answer(answers, agent = thread.agent) {
    setUnsent(agent ? null : { asked, answers });
    if (!agent) return false;
    // A node that asks twice does so under one id, so the question itself must still be the one in sight.
    if (JSON.stringify((await api.get(path)).interrupts) !== asked) {
      throw new Error("The thread no longer waits on this question.");
    }
    const what = JSON.stringify([asked, answers, thread.updated_at]);
    if (request.current.what !== what) request.current = { what, id: newId() };
    await api.post(`${path}/answer`, { value: answers, agent, request_id: request.current.id });
    return true;
  }
  const retry = (agent) => run(() => api.post(`${path}/retry`, { agent }));
  const cancel = () =>
    run(async () => {
      const inputs = (await api.list(`${path}/queued`, {}, 100)).items.filter((each) => each.input !== null);
      const text = "The open step is given up and never runs. The transcript and the notebook stay.";
      const choices = ["Cancel the task", ...(inputs.length ? ["Cancel only this turn"] : [])];
      const dropped = inputs.length
        ? ` The queue has ${counted(inputs.length, "input")}, which cancelling the task drops.`
        : "";
      const choice = await ask(`Cancel ${thread.name}?`, text + dropped, ...choices);
      if (choice) await api.post(`${path}/cancel`, null, { keep_queued: choice !== choices[0] });
    });

  if (!OPEN.includes(status)) return html`<${Problem} error=${error} />`;
  const isForAWorker = isUntaken(thread, now) || (status === "stalled" && queued.length > 0);
  const canGoOn =
    status === "failed" ||
    (status === "stalled" && !isForAWorker) ||
    (status === "waiting" && !interrupts.length);
  const account = {
    waiting: !interrupts.length && "It stopped at a breakpoint.",
    failed: "Its run failed.",
    stalled: thread.agent
      ? "Its worker died or left in the middle of a step."
      : "Whatever ran it died or left in the middle of a step, unless a plain invoke is still at work.",
    queued: thread.error ? "Its last try failed. A worker will try again." : "It waits for a worker.",
    running: "It is running.",
  }[status];

  return html`<div class="run stack ${status}" tabindex="-1">
    ${account && html`<p>${account}</p>`}
    ${thread.error && html`<${Clipped} kind="text error" text=${thread.error} chars=${400} lines=${6} />`}
    ${
      status === "failed" &&
      interrupts.length > 0 &&
      html`<p>Retry with the same answer, or give another.</p>`
    }
    ${
      interrupts.length > 0 &&
      html`<${Interrupts} key=${asked} thread=${thread} send=${answer} run=${run} isBusy=${isBusy} />`
    }
    ${
      unsent?.asked === asked &&
      html`<${Handover} thread=${thread} answers=${unsent.answers} isBusy=${isBusy}
      queue=${(agent) => run(() => answer(unsent.answers, agent))} />`
    }
    ${
      canGoOn &&
      !thread.agent &&
      !unsent &&
      html`<${Handover} thread=${thread} queue=${retry} isBusy=${isBusy} />`
    }
    ${
      isForAWorker &&
      html`<p>No worker has taken it. They may all be busy; if none is running, start one:</p>
      <${WorkerCommand} agent=${queued[0]?.agent ?? thread.agent} />`
    }
    ${
      queued.length > 0 &&
      html`<${Fold} title=${`In the queue: ${queued.length}${loaded.data.hasMore ? " and more" : ""}`}>
      ${queued.map((each) => html`<div class="arguments"><${Value} value=${each.input ?? "Go on"} /></div>`)}
    <//>`
    }
    <${Problem} error=${error} />
    <div class="row">
      ${
        canGoOn &&
        thread.agent &&
        html`<${Button} kind="primary" isBusy=${isBusy} onClick=${() => retry()}>
          ${status === "failed" ? "Retry" : "Resume"}
        <//>`
      }
      <${Button} kind="link quiet" isBusy=${isBusy} onClick=${cancel}>Cancel the task…<//>
    </div>
  </div>`;
}
