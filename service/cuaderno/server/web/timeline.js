// A thread's messages, and what happened between them.

import { api, button, editor, h, when } from "./common.js";

const SPEAKERS = { human: "User", ai: "Agent", system: "System" };
const [TEXT_CHARS, CALL_CHARS, BLOCK_MESSAGES] = [600, 200, 50];

function textOf(message) {
  const blocks = Array.isArray(message.content) ? message.content : [message.content];
  return blocks.map((block) => (typeof block === "string" ? block : (block.text ?? `[${block.type}]`))).join("\n");
}

function callText({ name, args }) {
  const written = Object.entries(args).map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return `${name}(${written.join(", ")})`;
}

// Long ones start cut short, as `brief`.
function clipped(tag, text, limit, brief = text.slice(0, limit)) {
  if (text.length <= limit) return h(tag, {}, text);
  const showAll = () => (element.replaceChildren(text), element.closest(".message").focus({ preventScroll: true }));
  const element = h(tag, {}, `${brief}… `, Object.assign(button("Show all", showAll, ".link"), { tabIndex: -1 }));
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
    Object.assign(this, { path, annotated, rows: new Map(), articles: [], events: [], last: null });
    this.start = h("div.start", { tabIndex: -1 });
    this.element = h("section.timeline", { tabIndex: 0, ariaLabel: "Timeline", onkeydown: (event) => this.key(event) }, this.start);
  }

  async refresh() {
    const { element } = this;
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 80 && !element.querySelector(".editor");
    // Events first: each then follows a message that the next request has.
    const events = [];
    for (let last = this.events.at(-1)?.number ?? 0; last !== null; ) {
      const page = await api("GET", `${this.path}/timeline?limit=1000&after=${last}`);
      events.push(...page.items);
      last = page.next_after;
    }
    const before = this.rows.size;
    const after = (id) => api("GET", `${this.path}/messages?limit=1000${id ? `&after=${encodeURIComponent(id)}` : ""}`);
    for (let next = after(this.last); next; ) {
      const page = await next;
      next = page.next_after !== null && after(page.next_after); // It loads while this one is shown.
      for (const message of page.items) this.add(message);
      this.last = page.items.at(-1)?.id ?? this.last;
    }
    for (const event of events) (this.rows.get(event.after_message) ?? this.start).append(eventRow(event));
    this.events.push(...events);
    if (following && (this.rows.size > before || events.length)) element.scrollTop = element.scrollHeight;
    return events.length > 0;
  }

  // Messages go in blocks, and the browser lays out only the blocks that are in sight.
  add(message) {
    const text = textOf(message);
    const calls = (message.tool_calls ?? []).map(callText).map((call) => clipped("p.call", call, CALL_CHARS, call.slice(0, CALL_CHARS).replace(/\s+/g, " ")));
    const speaker = message.type === "tool" ? `Result of ${message.name ?? "a tool"}` : (SPEAKERS[message.type] ?? message.type);
    const add = Object.assign(button("Add note", () => this.annotate(article), ".add"), { tabIndex: -1 });
    const article = h("article.message", { tabIndex: -1 }, h("header", {}, h("span", {}, speaker), add), text && clipped("p.text", text, TEXT_CHARS), calls);
    Object.assign(article.dataset, { id: message.id, type: message.type });
    this.rows.set(message.id, h("div.entry", {}, article));
    if (this.articles.length % BLOCK_MESSAGES === 0) this.element.append(h("div.block"));
    this.element.lastChild.append(this.rows.get(message.id));
    this.articles.push(article);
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
    const article = event.target.closest(".entry")?.firstChild;
    const step = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
    if (step) this.articles[article ? this.articles.indexOf(article) + step : this.articles.length - 1]?.focus();
    else if (event.key === "a" && article) this.annotate(article);
    else if (event.key === "Enter" && event.target === article) article.querySelector(".link")?.click();
    else return;
    event.preventDefault();
  }
}
