// A thread's messages, and what happened between them.

import { api, button, editor, h, when } from "./common.js";

const SPEAKERS = { human: "User", ai: "Agent", system: "System" };
const LONG = 600;

function textOf(message) {
  const blocks = Array.isArray(message.content) ? message.content : [message.content];
  return blocks.map((block) => (typeof block === "string" ? block : (block.text ?? `[${block.type}]`))).join("\n");
}

function clipped(tag, text) {
  const element = h(tag, {}, text.length > LONG ? `${text.slice(0, LONG)}… ` : text);
  if (text.length > LONG) element.append(button("Show all", () => element.replaceChildren(text), ".link"));
  return element;
}

export const diff = (lines) =>
  h("div.diff", {}, lines.map((line) => h({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line.slice(1))));

function eventRow(event) {
  const label = { compaction: "Context compacted", resume: "Resumed", notebook: `Notebook written by ${event.role === "person" ? "a person" : "the agent"}` };
  const title = `${label[event.kind]} · ${when(event.at)}`;
  if (event.kind !== "notebook") return h(`div.event.${event.kind}`, {}, title);
  const details = h("details.event.notebook", {}, h("summary", {}, title));
  details.addEventListener("toggle", () => details.append(diff(event.diff)), { once: true });
  return details;
}

export class Timeline {
  constructor(path, annotated) {
    Object.assign(this, { path, annotated, rows: new Map(), events: [], last: null });
    this.start = h("div");
    this.element = h("section.timeline", { tabIndex: 0, ariaLabel: "Timeline", onkeydown: (event) => this.key(event) }, this.start);
  }

  async refresh() {
    const { element } = this;
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 80 && !element.querySelector(".editor");
    // Events first: each then follows a message that the next request has.
    const events = [];
    for (let page; (page = await api("GET", `${this.path}/timeline?limit=1000&after=${(events.at(-1) ?? this.events.at(-1))?.number ?? 0}`)).length; ) events.push(...page);
    const before = this.rows.size;
    for (let more = true; more; ) {
      const page = await api("GET", `${this.path}/messages?limit=1000${this.last ? `&after=${encodeURIComponent(this.last)}` : ""}`);
      element.append(...page.items.map((message) => this.row(message)));
      this.last = page.items.at(-1)?.id ?? this.last;
      more = page.next_after !== null;
    }
    for (const event of events) (this.rows.get(event.after_message) ?? this.start).append(eventRow(event));
    this.events.push(...events);
    if (following && (this.rows.size > before || events.length)) element.lastChild.scrollIntoView({ block: "end" });
    return events.length > 0;
  }

  row(message) {
    const text = textOf(message);
    const calls = (message.tool_calls ?? []).map((call) => clipped("p.call", `${call.name}(${JSON.stringify(call.args)})`));
    const speaker = message.type === "tool" ? `Result of ${message.name ?? "a tool"}` : (SPEAKERS[message.type] ?? message.type);
    const add = Object.assign(button("Add note", () => this.annotate(article), ".add"), { tabIndex: -1 });
    const article = h("article.message", { tabIndex: -1 }, h("header", {}, h("span", {}, speaker), add), text && clipped("p.text", text), calls);
    Object.assign(article.dataset, { id: message.id, type: message.type });
    this.rows.set(message.id, h("div.entry", {}, article));
    return this.rows.get(message.id);
  }

  annotate(article) {
    if (article.querySelector(".editor")) return article.querySelector("textarea").focus();
    const save = (text) => api("POST", `${this.path}/annotations`, { text, message_id: article.dataset.id, origin: "web" }).then(this.annotated);
    const box = editor({ label: "A private note. No model sees it.", save, close: () => (box.remove(), article.focus()) });
    article.append(box);
  }

  mark(ids) {
    for (const article of this.element.querySelectorAll(".annotated")) article.classList.remove("annotated");
    for (const id of ids) this.rows.get(id)?.firstChild.classList.add("annotated");
  }

  jump(id) {
    const article = this.rows.get(id)?.firstChild;
    article?.scrollIntoView({ block: "center" });
    article?.focus({ preventScroll: true });
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const entry = event.target.closest(".entry");
    const step = { j: "nextSibling", ArrowDown: "nextSibling", k: "previousSibling", ArrowUp: "previousSibling" }[event.key];
    if (step) (entry ? entry[step] : this.element.lastChild)?.querySelector(".message")?.focus();
    else if (event.key === "a" && entry) this.annotate(entry.firstChild);
    else return;
    event.preventDefault();
  }
}
