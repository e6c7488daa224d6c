// Each call against a real server and a real worker. The last test checks that none is left out.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { inspect } from "node:util";
import {
  Client,
  CuadernoError,
  Forbidden,
  InvalidInput,
  type Learning,
  NotFound,
  type Thread,
  type ThreadEvent,
  Unauthorized,
} from "cuaderno-client";

const url = process.env.CUADERNO_URL!;
const token = process.env.CUADERNO_TOKEN!;
const sent: string[] = [];
const client = new Client(url, token, {
  async fetch(target, init) {
    const response = await fetch(target, init);
    if (response.ok) sent.push(`${init.method} ${new URL(target).pathname}`);
    return response;
  },
});
const texts = (found: { text: string }[]) => found.map((each) => each.text);

async function untilRest(thread: Thread, after?: string): Promise<ThreadEvent[]> {
  const events = [];
  for await (const event of thread.events({ after })) events.push(event);
  return events;
}

test("a learning's life", async () => {
  const scope = client.scope("acme", "team", "ana");
  const at = new Date("2026-03-02T10:00:00Z");
  const first: Learning = await scope.remember("region: west", { topic: "deploys", at });
  assert.deepEqual([first.at, first.evidence[0]?.at, first.evidenceCount], [at, at, 1]);
  assert.deepEqual(first.scope, scope.labels);
  assert.deepEqual(
    texts(await scope.recall("region", { kind: "fact", since: "2026-03-01", maxTokens: 500 })),
    ["region: west"],
  );
  assert.deepEqual(await scope.recall("region", { asOf: new Date("2026-01-01") }), []);
  assert.deepEqual(texts(await scope.review({ days: 1 })), ["region: west"]);

  await scope.correct(first.id, "region: east");
  assert.deepEqual(texts(await scope.history(first.id)), ["region: west", "region: east"]);
  const restored = await scope.restore(first.id);
  assert.ok((await scope.confirm(restored.id, { alone: true })).statedAt! > at);

  const shared = await scope.share(restored.id, ["acme", "team"]);
  const team = client.scope("acme", "team");
  assert.deepEqual(texts(await team.learnings({ kind: "fact" })), ["region: west"]);
  assert.ok((await team.forget(shared.id)).versions >= 1);
  assert.deepEqual(await team.learnings(), []);
});

test("a file of notes", async () => {
  const scope = client.scope("acme", "files");
  await scope.learn("- Port: 80", { name: "notes.md" });
  const { replaced } = await scope.learn("- Port: 81", { name: "notes.md" });
  assert.equal(replaced[0]?.evidence[0]?.file, "notes.md");
});

test("a conversation", async () => {
  const scope = client.scope("acme", "chat");
  const thread = scope.thread("lamp");
  await scope.remember("format: short bullets", { kind: "preference" });
  assert.match(await thread.briefing("My lamp"), /short bullets/);
  assert.equal(await thread.briefing("Thanks"), "");
  assert.deepEqual(
    (await thread.briefings()).map((each) => each.learnings.length),
    [1, 0],
  );

  const call = { id: "c1", type: "function", function: { name: "look", arguments: '{"order_id": 1}' } };
  const given = [
    { role: "user", content: "My order ZX-4471 arrived broken" },
    { role: "assistant", content: "", tool_calls: [call] },
    { role: "tool", content: "found", tool_call_id: "c1" },
  ];
  await thread.record(given, { at: "2026-03-02" });
  assert.ok(given.every((each) => !("id" in each)));
  const messages = await thread.messages();
  assert.deepEqual(messages[1]?.tool_calls?.[0]?.args, { order_id: 1 });
  assert.deepEqual(await thread.recorded(["unknown", messages[0]!.id]), [messages[0]!.id]);
  await scope.thread("copy").record(messages);
  assert.deepEqual(await scope.thread("copy").messages(), messages);
  await scope.thread("copy").delete();
  assert.deepEqual(
    (await scope.threads()).map((each) => each.name),
    ["lamp"],
  );

  const [hit] = await scope.search("ZX-4471");
  assert.equal(hit?.messageId, messages[0]?.id);
  assert.match((await scope.around(hit!.ref, { eachWay: 1 }))[0]!.text, /broken/);
  assert.match(await scope.thread("later").recall("ZX-4471"), /arrived broken/);
  for (const each of [thread, scope]) {
    assert.equal(await each.searchable(), true);
    await each.setSearchable(false);
    assert.equal(await each.searchable(), false);
  }

  const note = await thread.annotate("refund & call 客户", { messageId: messages[0]!.id });
  assert.equal((await scope.editAnnotation(note.id, { done: true })).done, true);
  assert.deepEqual(texts(await scope.annotations({ query: "refund & call" })), [note.text]);
  await scope.deleteAnnotation(note.id);
  assert.deepEqual(await thread.annotations(), []);
});

test("a notebook, by hand and by a model's tools", async () => {
  const scope = client.scope("acme", "notes");
  const thread = scope.thread("export");
  await thread.writeNotes("## Facts\n- export time: 47 min");
  await thread.addNote("Decisions", "cron: nightly");
  assert.match(await thread.notes(), /47 min/);
  assert.deepEqual(
    (await thread.timeline({ after: 1 })).map((each) => each.kind),
    ["notebook"],
  );
  assert.equal((await thread.finish({ dryRun: true })).promoted.length, 2);
  assert.equal((await thread.consolidate()).promoted.length, 2);
  assert.deepEqual((await thread.finish()).leftOut, []);
  assert.equal(await thread.status(), "finished");
  assert.deepEqual(await scope.summaries(), [await thread.summary()]);
  const [seen] = await scope.learnings();
  assert.deepEqual(
    (await thread.entries()).map((each) => [each.by, each.lasts]),
    [
      ["person", true],
      ["person", true],
    ],
  );
  assert.equal(await thread.messageBehind(seen!.id), null);
  assert.deepEqual(
    (await scope.counts({ asOf: new Date(Date.now() + 60_000) })).map((each) => each.kind),
    ["decision", "fact"],
  );
  assert.deepEqual(await scope.disputes({ descendants: true }), []);
  assert.equal((await scope.summaries({ query: "EXPORT", status: ["finished", "idle"] })).length, 1);
  await scope.thread("reader").markShown([seen!.id]);
  assert.ok((await scope.forget(seen!.id)).threads.includes("reader"));
  await scope.remember("import time: 12 min");

  const toolkit = await scope.toolkit({ language: "es" });
  const { instructions, tools } = await scope.thread("tools").tools({ language: "es" });
  const [read, write, recall] = tools;
  assert.equal(instructions, toolkit.instructions);
  assert.deepEqual(write!.parameters.required, ["contenido"]);
  await write!.execute('{"contenido": "## Hechos\\n- puerto: 81"}');
  for (const mistake of ["{", null, { content: "x" }])
    assert.match(await write!.execute(mistake), /"contenido"/);
  assert.match(await write!.execute({ contenido: `## Hechos\n- ${"x".repeat(9_000)}` }), /8[,.]000/);
  await write!.execute({ contenido: "## Hechos" });
  await write!.execute({ contenido: "" });
  assert.match(await read!.execute({}), /puerto: 81/);
  assert.match(await recall!.execute({ query: "import time" }), /12 min/);
  assert.deepEqual(
    (await scope.thread("tools").timeline()).map((each) => each.role),
    ["agent"],
  );
});

test("a worker's run is followed, answered and retried", async () => {
  const scope = client.scope("acme", "runs");
  const [asking, failing, idle] = [scope.thread("asking"), scope.thread("failing"), scope.thread("idle")];
  await asking.submit("asking", { log: [] });
  await failing.submit("failing", { log: [] });
  const last = (await untilRest(asking)).at(-1);
  assert.ok(last?.type === "status" && last.summary.updatedAt instanceof Date);
  assert.deepEqual(last.summary.interrupts[0]?.value, { "may I": "a" });
  await asking.answer("yes");
  await untilRest(failing);
  assert.match((await failing.summary()).error!, /not yet/);
  await failing.retry();
  await Promise.all([untilRest(asking), untilRest(failing)]);
  assert.deepEqual((await asking.summary()).interrupts[0]?.value, { "may I": "b" });
  await assert.rejects(asking.answer("yes"), /already given to an earlier interrupt/); // A second click.
  await asking.answer("yes", { interruptId: (await asking.summary()).interrupts[0]!.id });
  assert.equal((await failing.summary()).error, null);

  await idle.submit("nobody", { snake_case: 1 }, { requestId: "r1" });
  assert.deepEqual(
    (await idle.queued()).map((each) => [each.requestId, each.input]),
    [["r1", { snake_case: 1 }]],
  );
  await idle.cancel();
  assert.deepEqual(await idle.queued(), []);
});

test("lists page by themselves", async () => {
  const thread = client.scope("acme", "pages").thread("long");
  const ids = Array.from({ length: 450 }, (_, n) => `m ${n}&记`);
  await thread.record(ids.map((id) => ({ role: "system", content: id, id })));
  assert.deepEqual(
    (await thread.messages()).map((each) => each.id),
    ids,
  );
  assert.deepEqual(
    (await thread.messages({ after: ids[9]!, limit: 201 })).map((each) => each.id),
    ids.slice(10, 211),
  );
  const before = sent.length;
  for await (const message of thread.messages()) if (message.id === ids[199]) break;
  assert.equal(sent.length, before + 1);
  const [event] = await untilRest(thread, ids[448]);
  assert.equal(event?.type === "message" && event.message.id, ids[449]);

  const scope = client.scope("acme", "pages");
  for (const n of [1, 2, 3]) await scope.remember(`item ${n}`, { kind: "episode" });
  // A server that gives less than it was asked for.
  const stingy = new Client(url, token, {
    fetch: (to, init) => fetch(to.replace(/limit=\d+/, "limit=1"), init),
  });
  const all = await scope.learnings();
  assert.equal(all.length, 3);
  assert.deepEqual(await stingy.scope(...scope.labels).learnings({ offset: 1 }), all.slice(1));
  await assert.rejects(scope.learnings({ limit: 0 }), InvalidInput);
});

test("any text is a label or a name", async () => {
  const odd: string[] = JSON.parse(await readFile("texts.json", "utf8"));
  const names = client.scope("acme", "names");
  for (const text of odd) {
    await client.scope("acme", "odd", text).remember(`label ${text} end`, { kind: "episode" });
    await names.thread(text).record([{ role: "system", content: text }]);
  }
  for (const thread of await names.threads())
    assert.equal((await thread.messages())[0]?.content, thread.name);
  const children = await client.scope("acme", "odd").scopes();
  assert.deepEqual(children.map((each) => each.labels[2]).sort(), odd.sort());
  assert.equal((await children[0]!.learnings()).length, 1);
  await assert.rejects(names.forget(".."), InvalidInput);
});

test("the Store keeps users' JSON as it is", async () => {
  const { store } = client.scope("acme", "store");
  const value = { snake_case: { created_at: "2026-03-02T10:00:00Z" }, camelCase: [1, null] };
  await store.put(["docs", "a b"], "k&=/", value, { index: false });
  assert.deepEqual((await store.get(["docs", "a b"], "k&=/"))?.value, value);
  assert.deepEqual(
    (await store.search(["docs"])).map((each) => each.key),
    ["k&=/"],
  );
  assert.deepEqual(await store.listNamespaces({ maxDepth: 1 }), [["docs"]]);
  await assert.rejects(store.get(["docs.a b"], "k&=/"), InvalidInput);
  await assert.rejects(store.put(["docs"], "k", { n: NaN }), InvalidInput);
  await store.delete(["docs", "a b"], "k&=/");
  assert.equal(await store.get(["docs", "a b"], "k&=/"), null);
});

test("a user's token, export and erasure", async () => {
  const scope = client.scope("acme", "bob");
  const made = await scope.createToken({ role: "agent", name: "bot", days: 1 });
  const bot = new Client(`${url}/`, `${made.secret}\n`);
  assert.deepEqual((await bot.me()).scope, ["acme", "bob"]);
  const kept = await bot.scope().remember("port: 81");
  await assert.rejects(bot.scope().forget(kept.id), Forbidden);
  await assert.rejects(bot.scope("acme", "ana").learnings(), Forbidden);
  await assert.rejects(client.scope("acme", "bob", { role: "agent" }).export(), Forbidden);
  assert.deepEqual(
    (await scope.tokens()).map((each) => each.name),
    ["bot"],
  );
  await scope.revokeToken(made.id);
  await assert.rejects(bot.me(), Unauthorized);

  await writeFile("bob.jsonl", await scope.export());
  const lines = (await readFile("bob.jsonl", "utf8")).trim().split("\n");
  assert.match(lines[1]!, /port: 81/);
  assert.equal(JSON.parse(lines.at(-1)!).type, "end");
  assert.equal((await scope.erase()).learnings, 1);
  await assert.rejects(scope.export(), NotFound);
});

test("mistakes are refused by the compiler, and again when they run", async () => {
  const scope = client.scope("acme", "mistakes");
  // @ts-expect-error
  await assert.rejects(scope.remember("x", { kind: "rumour" }), {
    name: "InvalidInput",
    status: 422,
    message: /kind/,
  });
  // @ts-expect-error
  await assert.rejects(scope.thread("t").finish({ dryrun: true }), /no option dryrun/);
  // @ts-expect-error
  await assert.rejects(scope.thread("t").record("Hi"), InvalidInput);
  for (const user of [undefined, null, "", "\ud800", {}, { id: 1, role: "agent" }, { role: "admin" }]) {
    // @ts-expect-error
    assert.throws(() => client.scope("acme", user), InvalidInput);
  }
  await assert.rejects(scope.recall("x", { since: new Date("soon") }), /since is Invalid Date/);
  await assert.rejects(scope.remember("x".repeat(2_000_000)), { name: "InvalidInput", status: 413 });
  await assert.rejects(
    scope.thread("t").summary(),
    (error) => error instanceof NotFound && error instanceof CuadernoError,
  );
  await assert.rejects(untilRest(scope.thread("t")), NotFound);
});

test("the token shows nowhere", async () => {
  const scope = client.scope("acme");
  const shown: unknown[] = [
    client,
    scope,
    scope.store,
    scope.thread("t"),
    scope.learnings(),
    await scope.thread("t").tools(),
  ];
  const careless = (_: string, init: RequestInit) =>
    Promise.reject(Object.assign(new Error(JSON.stringify(init)), { init }));
  for (const mistake of [
    () => new Client(token, url),
    () => new Client(url.replace("//", `//ana:${token}@`), token),
    () => new Client(url, `${token}\nx`),
    () => new Client(url, undefined),
    () => new Client(url, token, { fetch: careless, retries: 0 }).me(),
    () => scope.thread(token).summary(),
  ]) {
    await assert.rejects(
      async () => mistake(),
      (error) => error instanceof CuadernoError && shown.push(error) > 0,
    );
  }
  const logged =
    inspect(shown, { depth: null, showHidden: true, maxStringLength: null }) + JSON.stringify(shown);
  assert.ok(!logged.includes(token));
});

test("every operation of the schema has been called", async () => {
  await client.alive();
  await client.ready();
  await client.me();
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as { paths: Record<string, object> };
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const wasCalled = (operation: string) =>
    sent.some((each) => each.match(`^${operation.replace(/{\w+}/g, "[^/]+")}$`));
  assert.deepEqual(
    operations.filter((each) => !wasCalled(each)),
    [],
  );
});
