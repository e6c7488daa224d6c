// A thread's messages with all that happened between them. It follows the end, unless the person is elsewhere.

import { Component, html, useLayoutEffect, useMemo, useRef, useState } from "../lib/view.js";
import { startNote } from "./annotation.js";
import { Briefing } from "./briefing.js";
import { Button, Empty } from "./controls.js";
import { EventRow, folded } from "./events.js";
import { Message } from "./message.js";

const BLOCK = 50; // The browser lays out only the blocks of messages that are in sight.
const NEAR_THE_END = 80;

function Between({ scope, briefings = [], events = [] }) {
  const rows = [
    ...briefings.map((each) => [
      each.at,
      html`<${Briefing} key=${each.id} scope=${scope} briefing=${each} />`,
    ]),
    ...folded(events).map((each) => [each.at, html`<${EventRow} key=${each.number} event=${each} />`]),
  ];
  return rows.sort(([one], [other]) => new Date(one) - new Date(other)).map(([, row]) => row);
}

class Entry extends Component {
  shouldComponentUpdate(next) {
    const state = (each) => [
      each.message,
      each.call,
      each.isChosen,
      JSON.stringify([each.notes, each.briefings]),
      each.events?.length,
    ];
    const before = state(this.props);
    return state(next).some((value, at) => value !== before[at]);
  }

  render(props) {
    return html`<div class="entry"><${Message} ...${props} /><${Between} ...${props} /></div>`;
  }
}

function arranged({ messages, events, briefings, notes }) {
  const ids = new Set(messages.map((each) => each.id));
  const by = (items, name) => Map.groupBy(items, (each) => (ids.has(each[name]) ? each[name] : null));
  const [eventsAt, briefingsAt, notesAt] = [
    by(events, "after_message"),
    by(briefings, "message_id"),
    by(notes, "message_id"),
  ];
  const around = (id) => ({
    events: eventsAt.get(id),
    briefings: briefingsAt.get(id),
    notes: notesAt.get(id),
  });
  const [calls, blocks] = [new Map(), []];
  messages.forEach((message, at) => {
    for (const call of message.tool_calls ?? []) calls.set(call.id, call); // Some models reuse their ids.
    if (at % BLOCK === 0) blocks.push([]);
    blocks.at(-1).push({ message, call: calls.get(message.tool_call_id), ...around(message.id) });
  });
  return { first: around(null), blocks };
}

/** `chosen` is a message's id, and a change of `visit` goes to it again. `children` come at the end. */
export function Timeline({ scope, name, data, chosen, visit, onLatest, children }) {
  const [element, end, follows, visited] = [useRef(), useRef(), useRef(!chosen), useRef()];
  const [isAway, setAway] = useState(false);
  const { first, blocks } = useMemo(
    () => arranged(data),
    [data.messages, data.events, data.briefings, data.notes],
  );

  const isAtTheEnd = () => {
    const { scrollTop, clientHeight } = element.current;
    return end.current.offsetTop - scrollTop - clientHeight < NEAR_THE_END;
  };
  const toTheEnd = () => (element.current.scrollTop = end.current.offsetTop - 2 * NEAR_THE_END);
  const scrolled = () => {
    follows.current = isAtTheEnd();
    setAway(!follows.current);
  };

  useLayoutEffect(() => {
    const trip = chosen && `${visit} ${chosen}`;
    const target = trip && trip !== visited.current && element.current.querySelector(".message.chosen");
    if (target || !chosen) visited.current = trip;
    const isInUse = element.current.querySelector(".entry:focus-within, .entry .editor");
    if (target) {
      target.scrollIntoView({ block: "center" });
      target.focus({ preventScroll: true });
    } else if (follows.current && !chosen && !isInUse) toTheEnd();
    scrolled();
  }, [blocks, data.summary.status, chosen, visit]);

  function pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
    const message = event.target.closest(".entry")?.firstChild;
    const step =
      { j: 1, k: -1 }[event.key] ?? (event.target === message && { ArrowDown: 1, ArrowUp: -1 }[event.key]);
    if (step) {
      const all = [...element.current.querySelectorAll(".message")];
      all[message ? all.indexOf(message) + step : all.length - 1]?.focus();
    } else if (event.key === "a" && message) startNote(scope, name, message.dataset.id);
    else if (event.key === "Enter" && event.target === message)
      message.querySelector(".more, summary")?.click();
    else return;
    event.preventDefault();
  }
  function goToLatest() {
    onLatest();
    element.current.focus({ preventScroll: true });
    toTheEnd();
  }

  const entry = (each) =>
    html`<${Entry} key=${each.message.id} scope=${scope} thread=${name}
      isChosen=${each.message.id === chosen} ...${each} />`;
  return html`<div class="conversation">
    <section class="timeline" tabindex="0" aria-label="Timeline" ref=${element} onScroll=${scrolled}
      onKeyDown=${pressed}>
      <div><${Between} scope=${scope} ...${first} /></div>
      <div>${blocks.map((block) => html`<div class="block">${block.map(entry)}</div>`)}</div>
      ${!blocks.length && html`<${Empty}>This thread has no messages.<//>`}
      <div ref=${end}>${children}</div>
    </section>
    ${isAway && html`<${Button} kind="latest" onClick=${goToLatest}>↓ Latest<//>`}
  </div>`;
}
