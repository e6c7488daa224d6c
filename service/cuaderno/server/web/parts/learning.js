// A learning's card: what it says, whose it is, and all that a person can do to it.

import { draftKey, useDraft } from "../lib/drafts.js";
import { capital, counted, cut, day, scopeName } from "../lib/format.js";
import { inScope, newId } from "../lib/http.js";
import { useAction, useLoad } from "../lib/loading.js";
import { learningLink, threadLink } from "../lib/route.js";
import { reaches } from "../lib/session.js";
import { html, useRef, useState } from "../lib/view.js";
import { Badge, Button, Chips, Clipped, Fold, Problem, ScopeTag, ask } from "./controls.js";
import { Editor, Field } from "./editor.js";
import { Evidence, History, isLive, periodsOf, versionsOf } from "./evidence.js";
import { useRow } from "./list.js";
import { SourceFields, fieldsOf, replace, textOf, withdraw } from "./wording.js";

export const learningKey = ({ scope, id }) => JSON.stringify([scope, id]);

const whoSaidSo = ({ stated_at: at }) => (at ? `A person said so on ${day(at)}` : "Only agents said so");

/** A correction whose answer was lost is refused when it comes again, though it was saved. */
async function correct(learning, text, verdict) {
  try {
    return await inScope(learning.scope).put(`/learnings/${learning.id}`, { text, verdict });
  } catch (error) {
    const versions = error.status === 422 ? await versionsOf(learning.scope, learning.id) : [];
    const saved = versions.find((each) => isLive(each) && each.text === text);
    if (saved) return saved;
    throw error;
  }
}

function Correction({ draft, learning, here, onSaved }) {
  const isInherited = learning.scope.length < here.length;
  const canChoose = isInherited && reaches(learning.scope) && learning.kind !== "episode";
  const places = [
    ["here", `Only for ${scopeName(here)}`],
    ["there", `For all of ${scopeName(learning.scope)}`],
  ];
  async function save(fields) {
    if (!draft.isChanged) return;
    const [text, verdict] = [textOf(fields), fields.verdict];
    if (!text) throw new Error("Write what holds instead.");
    const saved =
      fields.place === "here"
        ? await replace(here, learning.id, { text, verdict, kind: learning.kind, topic: learning.topic })
        : await correct(learning, text, verdict);
    onSaved(saved);
  }
  return html`<${Editor} draft=${draft} save=${save}>
    ${
      draft.fields.verdict
        ? html`<${SourceFields} draft=${draft} />`
        : html`<${Field} draft=${draft} label="Correction" />`
    }
    ${
      canChoose &&
      html`<${Chips} label="For whom" options=${places} value=${draft.fields.place}
      onChange=${(place) => draft.change({ place })} />`
    }
    ${
      isInherited &&
      !reaches(learning.scope) &&
      html`<p class="hint">Your correction takes its place in ${scopeName(here)} alone.</p>`
    }
  <//>`;
}

function Forgotten({ result: { versions, standing, threads }, scope }) {
  const thread = (name, at) => html`${at > 0 && ", "}<a href=${threadLink(scope, name)}>${name}</a>`;
  const stands = (each) => html`<li><a href=${learningLink(scope, each.id)}>${cut(each.text, 300)}</a></li>`;
  return html`<article class="card stack ended" tabindex="-1" role="status">
    <p>
      <b>${standing.length ? "That version is forgotten." : "Forgotten."}</b>
      ${` ${counted(versions, "version")} went.`}
    </p>
    ${standing.length > 0 && html`<p>This still stands:</p><ul class="evidence">${standing.map(stands)}</ul>`}
    ${
      threads.length > 0 &&
      html`<p class="hint">The text may still be in ${threads.map(thread)}, until you delete them.</p>`
    }
  </article>`;
}

/** For a card that no list keeps fresh. What was read before its latest `outcome` doesn't count. */
function useLatest({ scope, id }, isWanted, here, outcome) {
  const from = scope.length < here.length ? here : scope;
  const names = ["latest", from, id, outcome?.stamp];
  const { data, error, isFresh } = useLoad(isWanted ? names : null, () => versionsOf(from, id));
  if (!isWanted || !isFresh) return {};
  return { learning: data?.find((each) => each.id === id), isForgotten: error?.status === 404 };
}

/**
 * `here` is the scope that it is seen from. After an action, the card shows what the learning has become.
 * As a side of a dispute it has a `choice`, in place of the actions that would settle that unseen.
 * From then on, or from the start if it `follows`, it also shows what other cards do to its learning.
 */
export function LearningCard({ learning: given, here, note, choice, follows, startsOpen }) {
  const [outcome, setOutcome] = useState(null);
  const { run, isBusy, error } = useAction();
  const [row, card] = [useRow(), useRef()];
  const known = outcome?.learning ?? given;
  const latest = useLatest(known, outcome ? !outcome.forgotten : follows || row.isGone, here, outcome);
  const learning = latest.learning ?? known;
  const { id, kind, scope, status } = learning;
  const draft = useDraft(draftKey("correct", scope, id));

  const isInherited = scope.length < here.length;
  const seenFrom = isInherited ? here : scope;
  const mayChange = reaches(scope);
  const api = inScope(scope);
  const ancestors = scope
    .map((_, depth) => scope.slice(0, depth))
    .filter((each) => each.length && reaches(each));

  function became(next, text, undo) {
    row.claim(learningKey(next));
    setOutcome({ learning: next, text, undo, stamp: newId() });
    card.current?.focus({ preventScroll: true });
  }
  const restored = (where, version) => inScope(where).post(`/learnings/${version.id}/restore`);
  // Restoring a disputed learning would put it in force, which it wasn't.
  const undoIn = (where) =>
    status === "current" && (async () => became(await restored(where, learning), "Undone."));
  const restore = (version) =>
    run(async () => became(await restored(version.scope, version), "Restored.", undoIn(version.scope)));
  const confirm = () => run(async () => became(await api.post(`/learnings/${id}/confirm`), "Confirmed."));
  const end = () =>
    run(async () => {
      const text = isInherited ? `Hidden from ${scopeName(here)}.` : "Withdrawn. It stays in the history.";
      became(await withdraw(seenFrom, id), text, undoIn(seenFrom));
    });
  async function share() {
    const choices = ancestors.toReversed().map((each) => [`Share with ${scopeName(each)}`, each]);
    const text = "Everyone there is then briefed with it. Its threads' names and people's quotes stay here.";
    const target = new Map(choices).get(
      await ask("Share this learning?", text, ...choices.map(([name]) => name)),
    );
    if (!target) return;
    run(async () =>
      became(
        await api.post(`/learnings/${id}/share`, { scope: target }),
        `Shared with ${scopeName(target)}.`,
      ),
    );
  }
  async function forget() {
    const whose = isInherited ? `, for all of ${scopeName(scope)}` : "";
    const text = `“${cut(learning.text, 200)}” and its earlier versions go for good${whose}.`;
    if (!(await ask("Forget this learning?", text, "Forget"))) return;
    run(async () => setOutcome({ forgotten: await api.delete(`/learnings/${id}`), learning }));
  }
  const startCorrecting = () => {
    const place = isInherited && kind !== "episode" ? "here" : "there";
    draft.start("A correction", { ...fieldsOf(learning), place });
  };

  if (outcome?.forgotten) return html`<${Forgotten} result=${outcome.forgotten} scope=${scope} />`;
  if (latest.isForgotten && !draft.fields)
    return html`<p class="card muted">A learning that was here has been forgotten.</p>`;
  const action = (name, onClick) => html`<${Button} isBusy=${isBusy} onClick=${onClick}>${name}<//>`;
  const live = isLive(learning);
  const correcting = learning.verdict ? "Change the verdict" : "Correct";
  const isStandIn = !live && learning.evidence_count === 0;
  const isPlain = status === "current" && !choice;
  const reason = (outcome ? null : note) ?? (status !== "current" && learning.reason);
  return html`<article class="card stack learning ${live ? "" : "ended"}" tabindex="-1" ref=${card}>
    <div class="row">
      <${Badge} kind=${kind} />
      ${learning.verdict && html`<${Badge} kind=${learning.verdict} />`}
      ${status !== "current" && html`<${Badge} kind=${status} />`}
      <${ScopeTag} labels=${scope}>${isInherited && "Inherited from "}<//>
      <a class="hint id" href=${learningLink(seenFrom, id)}>#${id.slice(0, 6)}</a>
    </div>
    <${Clipped} kind="text claim" text=${learning.text} chars=${400} />
    ${
      learning.said &&
      !choice &&
      html`<${Clipped} kind="text quote" text=${`“${learning.said}”`} chars=${300} />`
    }
    <p class="hint">
      ${isStandIn ? "Inherited, and hidden in this scope" : whoSaidSo(learning)}
      ${` · ${periodsOf(learning)}`}
      ${learning.topic && ` · Topic: ${cut(learning.topic, 120)}`}
    </p>
    ${reason && html`<p class="reason">${capital(reason)}</p>`}
    ${choice && html`<${Evidence} learning=${learning} />`}
    <${Fold} startsOpen=${startsOpen}
      title=${choice ? "History" : `Evidence (${learning.evidence_count}) and history`}>
      <${History} learning=${learning} scope=${seenFrom} withEvidence=${!choice}
        restore=${mayChange && restore} />
    <//>
    ${
      draft.fields &&
      html`<${Correction} draft=${draft} learning=${learning} here=${here}
      onSaved=${(saved) => saved.id !== id && became(saved, "Corrected.", undoIn(saved.scope))} />`
    }
    <div class="row actions" hidden=${Boolean(draft.fields)}>
      ${choice}
      ${
        status === "disputed" &&
        !choice &&
        html`<a class="button primary" href=${learningLink(seenFrom, id)}>Settle the dispute</a>`
      }
      ${live && (mayChange || kind !== "episode") && action(correcting, startCorrecting)}
      ${isPlain && mayChange && outcome?.text !== "Confirmed." && action("Still holds", confirm)}
      ${isPlain && kind !== "episode" && action(isInherited ? "Doesn't hold here" : "No longer holds", end)}
      ${isPlain && !isInherited && ancestors.length > 0 && action("Share", share)}
      ${!live && mayChange && action("Restore", () => restore(learning))}
      ${mayChange && !choice && !isStandIn && action("Forget", forget)}
    </div>
    <${Problem} error=${error} />
    ${
      outcome?.learning.status === status &&
      html`<p class="outcome" role="status">
      ${outcome.text} ${
        outcome.undo && html`<${Button} kind="link" onClick=${() => run(outcome.undo)}>Undo<//>`
      }
    </p>`
    }
  </article>`;
}
