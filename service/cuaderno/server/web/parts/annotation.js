// A private note on a message: writing one, and its card.

import { draftKey, startDraft, useDraft } from "../lib/drafts.js";
import { cut, moment } from "../lib/format.js";
import { inScope, newId, threadPath } from "../lib/http.js";
import { useAction } from "../lib/loading.js";
import { threadLink } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Button, Clipped, Problem, ask } from "./controls.js";
import { Editor, Field } from "./editor.js";

const ORIGINS = { web: "the web page", cli: "the command line", api: "the API", agent: "an agent" };

export const noteKey = (scope, thread, messageId) => draftKey("annotate", scope, thread, messageId);
export const startNote = (scope, thread, messageId) =>
  startDraft(noteKey(scope, thread, messageId), `A note in ${thread}`, { text: "" }, newId());

export function NewAnnotation({ scope, thread, messageId }) {
  const draft = useDraft(noteKey(scope, thread, messageId));
  const [api, id] = [inScope(scope), draft.extra];
  // With its id, a note whose answer was lost is not added twice. Its text may have changed since.
  const save = ({ text }) =>
    api
      .post(`${threadPath(thread)}/annotations`, { text, id, message_id: messageId, origin: "web" })
      .catch((error) =>
        error.status === 409 ? api.patch(`/annotations/${id}`, { text }) : Promise.reject(error),
      );
  return (
    draft.fields &&
    html`<${Editor} draft=${draft} save=${save}>
      <${Field} draft=${draft} label="A private note. No model sees it." />
    <//>`
  );
}

/** In its own thread, `jump` goes to the message. Elsewhere a link does. */
export function AnnotationCard({ scope, note, jump }) {
  const [api, path] = [inScope(scope), `/annotations/${note.id}`];
  const draft = useDraft(draftKey("annotation", scope, note.id));
  const { run, isBusy, error } = useAction();
  const remove = async () => {
    if (await ask("Delete this annotation?", cut(note.text, 200), "Delete")) run(() => api.delete(path));
  };
  const excerpt = note.excerpt || "An empty message";
  return html`<article class="card stack annotation ${note.done ? "done" : ""}" tabindex="-1">
    ${!jump && html`<b>${note.thread}</b>`}
    ${
      jump
        ? html`<${Button} kind="excerpt" onClick=${jump}>${excerpt}<//>`
        : html`<a class="excerpt" href=${threadLink(scope, note.thread, { message: note.message_id })}>
          ${excerpt}
        </a>`
    }
    ${
      draft.fields
        ? html`<${Editor} draft=${draft} save=${({ text }) => api.patch(path, { text })}>
          <${Field} draft=${draft} label="Annotation" />
        <//>`
        : html`<${Clipped} text=${note.text} />`
    }
    <p class="hint">From ${ORIGINS[note.origin]} · ${moment(note.created_at)}</p>
    <div class="row actions" hidden=${Boolean(draft.fields)}>
      <${Button} isBusy=${isBusy} onClick=${() => run(() => api.patch(path, { done: !note.done }))}>
        ${note.done ? "Reopen" : "Done"}
      <//>
      <${Button} onClick=${() => draft.start(`A note in ${note.thread}`, { text: note.text })}>Edit<//>
      <${Button} isBusy=${isBusy} onClick=${remove}>Delete<//>
    </div>
    <${Problem} error=${error} />
  </article>`;
}
