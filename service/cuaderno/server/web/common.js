// Building elements and calling the API. Strings become text nodes, and never markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export class Refusal extends Error {}

export async function api(method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { authorization: `Bearer ${sessionStorage.token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.status === 401) signOut();
  if (!response.ok) throw new Refusal((await response.json()).detail);
  return response.status === 204 ? null : response.json();
}

export async function everything(path, most = Infinity) {
  const items = [];
  for (let offset = 0; offset !== null && offset < most; ) {
    const page = await api("GET", `${path}${path.includes("?") ? "&" : "?"}limit=${Math.min(1000, most - offset)}&offset=${offset}`);
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

export function signOut() {
  sessionStorage.removeItem("token");
  dispatchEvent(new Event("hashchange"));
}

let hiding;
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => (element.textContent = ""), 7000);
}

export const explained = (error) => (error instanceof Refusal ? error.message : "The server can't be reached.");
export const report = (error) => toast(explained(error));
export const button = (label, action, kind = "") =>
  h(`button${kind}`, { type: "button", onclick: async (event) => Promise.resolve(action(event)).catch(report) }, label);
export const badge = (text) => h(`span.badge.${text}`, {}, text);
export const when = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const empty = (text) => h("p.empty", {}, text);
export const threadLink = (name) => `#/threads/${encodeURIComponent(name)}`;

// Calls `refresh` now and then every so often, while `element` is on the page and the page is in sight.
export async function poll(element, refresh, milliseconds) {
  while (element.isConnected) {
    if (!document.hidden) await refresh().catch(report);
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

// A text box that saves with Ctrl or Cmd+Enter. If saving is refused, the text stays.
export function editor({ label, value = "", rows = 3, save, close }) {
  const area = h("textarea", { value, rows, ariaLabel: label, placeholder: label });
  const problem = h("p.problem", { role: "alert" });
  const submit = async () => {
    if (area.readOnly) return;
    area.readOnly = true;
    try {
      await save(area.value);
      close();
    } catch (error) {
      problem.textContent = explained(error);
    }
    area.readOnly = false;
  };
  area.onkeydown = (event) => {
    event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    if (event.key === "Escape" && (area.value === value || confirm("Discard what you typed?"))) close();
  };
  queueMicrotask(() => area.focus());
  const hint = h("span.hint", {}, "Ctrl or ⌘ + Enter");
  return h("div.editor", {}, area, problem, h("div.row", {}, button("Save", submit, ".primary"), button("Cancel", close), hint));
}

// Puts an editor in place of `element` until it closes.
export function editInPlace(element, options) {
  const opener = document.activeElement;
  const box = editor({ ...options, close: () => (box.replaceWith(element), opener.focus()) });
  element.replaceWith(box);
}
