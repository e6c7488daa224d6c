// A form around a draft. It closes once it is saved, and asks before it throws anything away.

import { useAction } from "../lib/loading.js";
import { html, useLayoutEffect, useRef } from "../lib/view.js";
import { Button, Problem, ask, isComposing } from "./controls.js";

/** `save` gets the draft's fields. If it throws, or resolves to false, the form stays as it is. */
export function Editor({ draft, save, verb = "Save", children }) {
  const { run, isBusy, error } = useAction();
  const form = useRef();

  useLayoutEffect(() => {
    const [element, opener] = [form.current, document.activeElement];
    const home = element.parentElement.closest("[tabindex]");
    if (!draft.isChanged) {
      const first = element.querySelector("textarea, input[type=text]");
      first?.focus({ preventScroll: true });
      first?.setSelectionRange(first.value.length, first.value.length);
      element.scrollIntoView({ block: "nearest" });
    }
    return () => {
      if (!element.contains(document.activeElement) && document.activeElement !== document.body) return;
      (opener.isConnected && opener !== document.body ? opener : home)?.focus({ preventScroll: true });
    };
  }, []);

  const submit = () => run(async () => (await save(draft.fields)) === false || draft.close());
  const cancel = async () => {
    if (!draft.isChanged || (await ask("Discard what you typed?", "It has not been saved.", "Discard"))) {
      draft.close();
    }
  };
  const pressed = (event) => {
    event.stopPropagation();
    if (isComposing(event)) return;
    const sends = event.ctrlKey || event.metaKey || event.target.type === "text";
    if (event.key === "Enter" && sends) submit();
    else if (event.key === "Escape") cancel();
    else return;
    event.preventDefault();
  };
  // What is typed while it is being saved would be dropped with the draft.
  const typing = (event) => void (isBusy && event.preventDefault());

  return html`<div class="editor stack" ref=${form} onKeyDown=${pressed} onBeforeInput=${typing}>
    ${children}
    <${Problem} error=${error} />
    <div class="row">
      <${Button} kind="primary" isBusy=${isBusy} onClick=${submit}>${verb}<//>
      <${Button} isBusy=${isBusy} onClick=${cancel}>Cancel<//>
      <span class="hint keys">Ctrl or ⌘ + Enter</span>
    </div>
  </div>`;
}

/** One of a draft's texts. With `rows={1}` it takes no line break. */
export function Field({ draft, name = "text", label, rows = 3, isLabelled, ...rest }) {
  const shared = {
    "aria-label": label,
    placeholder: isLabelled ? null : label,
    dir: "auto",
    value: draft.fields[name] ?? "",
    onInput: (event) => draft.change({ [name]: event.target.value }),
    ...rest,
  };
  const box =
    rows === 1 ? html`<input type="text" ...${shared} />` : html`<textarea rows=${rows} ...${shared} />`;
  return isLabelled ? html`<label class="field"><span>${label}</span>${box}</label>` : box;
}
