// Buttons, badges, dialogs and the other small parts that all views use.

import { ago, counted, moment, scopeName } from "../lib/format.js";
import { isOffline } from "../lib/http.js";
import { useNow } from "../lib/loading.js";
import { Store, html, useEffect, useLayoutEffect, useRef, useState, useStore } from "../lib/view.js";

const TYPING_MS = 200;

/** Whether an input method takes the key. Safari ends the composition first, and leaves only the key's code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** The second click of a double click does nothing, even if another button has come under it. */
export function Button({ onClick, kind, isBusy, children, ...rest }) {
  const click = (event) => {
    if (event.detail <= 1 && !isBusy) onClick(event);
  };
  return html`<button type="button" class=${kind} aria-disabled=${isBusy || null} onClick=${click} ...${rest}>
    ${children}
  </button>`;
}

export const Badge = ({ kind, children }) => html`<span class="badge ${kind}">${children ?? kind}</span>`;
export const ScopeTag = ({ labels, children }) =>
  html`<span class="scope">${children}${scopeName(labels)}</span>`;
export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;
export const Problem = ({ error }) => error && html`<p class="problem" role="alert">${error.message}</p>`;

export function Ago({ at }) {
  return html`<time class="hint" datetime=${at} title=${moment(at)}>${ago(at, useNow(30_000))}</time>`;
}

/** What stands in for data that hasn't come, or says why what is shown is old. */
export function Pending({ of: { data, error } }) {
  const isExplained = useStore(isOffline) && data;
  if (!error) return !data && html`<p class="empty loading">Loading…</p>`;
  return (
    !isExplained &&
    html`<p class="problem" role="alert">${error.message}${error.mayPass && " Trying again…"}</p>`
  );
}

/** A Chinese character takes the room of two. */
function startOf(text, chars, lines) {
  let [start, room] = ["", chars];
  for (const each of text) {
    if ((room -= each >= "\u2e80" ? 2 : 1) < 0) break;
    start += each;
  }
  return start.split("\n", lines).join("\n");
}

/** A long text starts cut short. */
export function Clipped({ text, chars = 600, lines = 12, kind = "text" }) {
  const [isWhole, setWhole] = useState(false);
  const start = startOf(text, chars, lines);
  if (start.length + 20 >= text.length) return html`<p class=${kind} dir="auto">${text}</p>`;
  return html`<p class=${kind} dir="auto">
    ${isWhole ? `${text} ` : `${start.trimEnd()}… `}
    <${Button} kind="link more" onClick=${() => setWhole(!isWhole)}>${isWhole ? "Show less" : "Show all"}<//>
  </p>`;
}

/** Any JSON value, as a person would lay it out. With `isWhole`, no text is cut short. */
export function Value({ value, isWhole }) {
  if (typeof value === "string" && value) {
    if (!isWhole) return html`<${Clipped} text=${value} chars=${300} lines=${6} />`;
    if (startOf(value, 400, 6) === value) return html`<p class="text" dir="auto">${value}</p>`;
    return html`<p class="text long" dir="auto" tabindex="0">${value}</p>
      <p class="hint">${counted(value.length, "character")} in all</p>`;
  }
  const parts = value && typeof value === "object" && !JSON.isRawJSON?.(value) ? Object.entries(value) : [];
  if (!parts.length) return html`<code>${JSON.stringify(value)}</code>`;
  const inner = (each) => html`<${Value} value=${each} isWhole=${isWhole} />`;
  return Array.isArray(value)
    ? html`<ul class="value">${value.map((each) => html`<li>${inner(each)}</li>`)}</ul>`
    : html`<dl class="value">
      ${parts.map(([name, each]) => html`<dt>${name}</dt><dd>${inner(each)}</dd>`)}
    </dl>`;
}

export function Command({ text }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return html`<div class="command">
    <pre>${text}</pre>
    ${navigator.clipboard && html`<${Button} onClick=${copy}>${isCopied ? "Copied" : "Copy"}<//>`}
  </div>`;
}

/** Its content is made only once it is opened. */
export function Fold({ title, kind = "", startsOpen = false, children }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return html`<details class=${kind} open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
    <summary>${title}</summary>
    ${isOpen && children}
  </details>`;
}

/** `options` are pairs of a value and its name, each perhaps with a count. */
export function Chips({ label, options, value = "", onChange }) {
  const chip = ([each, name, count]) => html`
    <button type="button" aria-pressed=${each === value} onClick=${() => onChange(each)}>
      ${name}${count !== undefined && html` <span class="count">${count.toLocaleString()}</span>`}
    </button>`;
  return html`<div class="chips" role="group" aria-label=${label}>${options.map(chip)}</div>`;
}

export function Select({ label, options, value = "", onChange }) {
  const option = ([each, name, count]) => html`
    <option value=${each}>${name}${count !== undefined && ` (${count.toLocaleString()})`}</option>`;
  return html`<select aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
    ${options.map(option)}
  </select>`;
}

/** Calls `onChange` at Enter, and unless it `waitsForEnter`, at each pause in the typing. */
export function SearchBox({ label, value = "", onChange, waitsForEnter, ...rest }) {
  const [input, timer, sent] = [useRef(), useRef(), useRef()];
  useLayoutEffect(() => {
    if (value !== sent.current) input.current.value = sent.current = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const send = () => {
    clearTimeout(timer.current);
    onChange((sent.current = input.current.value.trim()));
  };
  const typed = (event) => {
    clearTimeout(timer.current);
    if (!waitsForEnter && !event.isComposing) timer.current = setTimeout(send, TYPING_MS);
  };
  const pressed = (event) => {
    if (event.key === "Enter" && !isComposing(event)) send();
  };
  return html`<input type="search" ref=${input} aria-label=${label} placeholder=${label} maxlength="1000"
    onInput=${typed} oncompositionend=${typed} onKeyDown=${pressed} ...${rest} />`;
}

/** It is left alone while a date is half typed. */
export function DateBox({ label, value = "", onChange }) {
  const input = useRef();
  useLayoutEffect(() => {
    if (document.activeElement !== input.current) input.current.value = value;
  }, [value]);
  const changed = ({ target }) => void (target.value.startsWith("0") || onChange(target.value));
  return html`<label class="hint check">
    ${label}<input type="date" ref=${input} max="9999-12-31" onChange=${changed} />
  </label>`;
}

/** With no `onClose`, the person can't dismiss it. */
export function Modal({ title, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element.showModal();
    return () => {
      element.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  const closed = () => dialog.current && (onClose ? onClose() : dialog.current.showModal());
  const clicked = (event) => event.target === dialog.current && event.detail === 1 && onClose?.();
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${closed} onClick=${clicked}>
    <div class="stack"><h2>${title}</h2>${children}</div>
  </dialog>`;
}

const asked = new Store(null);

/** Resolves to the name of the choice that the person made, or to null. */
export function ask(title, text, ...choices) {
  asked.value?.resolve(null);
  return new Promise((resolve) => asked.set({ title, text, choices, resolve }));
}

export function Asking() {
  const question = useStore(asked);
  if (!question) return null;
  const answer = (choice) => {
    asked.set(null);
    question.resolve(choice);
  };
  return html`<${Modal} title=${question.title} onClose=${() => answer(null)}>
    <p class="text">${question.text}</p>
    <div class="row end">
      <${Button} onClick=${() => answer(null)}>Go back<//>
      ${question.choices.map(
        (each) => html`<${Button} kind="danger"
        onClick=${() => answer(each)}>${each}<//>`,
      )}
    </div>
  <//>`;
}
