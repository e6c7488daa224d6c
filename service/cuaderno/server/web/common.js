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

export async function everything(path) {
  const items = [];
  for (let offset = 0; offset !== null; ) {
    const page = await api("GET", `${path}${path.includes("?") ? "&" : "?"}limit=1000&offset=${offset}`);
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

export const report = (error) => toast(error instanceof Refusal ? error.message : "The server can't be reached.");
export const button = (label, action, kind = "") =>
  h(`button${kind}`, { type: "button", onclick: async (event) => Promise.resolve(action(event)).catch(report) }, label);
export const badge = (text) => h(`span.badge.${text}`, {}, text);
export const when = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const empty = (text) => h("p.empty", {}, text);
export const threadLink = (name) => `#/threads/${encodeURIComponent(name)}`;

// Calls `refresh` now and then every so often, for as long as `element` is on the page.
export async function poll(element, refresh, milliseconds) {
  while (element.isConnected) {
    await refresh().catch(report);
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
      problem.textContent = error.message;
    }
    area.readOnly = false;
  };
  area.onkeydown = (event) => {
    event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    if (event.key === "Escape") close();
  };
  queueMicrotask(() => area.focus());
  const hint = h("span.hint", {}, "Ctrl or ⌘ + Enter");
  return h("div.editor", {}, area, problem, h("div.row", {}, button("Save", submit, ".primary"), button("Cancel", close), hint));
}

// Puts an editor in place of `element` until it closes.
export function editInPlace(element, options) {
  const box = editor({ ...options, close: () => box.replaceWith(element) });
  element.replaceWith(box);
}
