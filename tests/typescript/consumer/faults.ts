// A proxy that misbehaves on request, in front of a real server.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { describe, test, type TestContext } from "node:test";
import {
  Client,
  type ClientOptions,
  DatabaseUnavailable,
  RateLimited,
  ServerUnavailable,
} from "cuaderno-client";

const url = process.env.CUADERNO_URL!;
const token = process.env.CUADERNO_TOKEN!;

type Fault = (response: ServerResponse, forward: () => Promise<IncomingMessage>) => unknown;

const pass: Fault = async (response, forward) => {
  const answer = await forward();
  answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
};
/** The server does the work, and its answer is lost. */
const lose: Fault = async (response, forward) => {
  await text(await forward());
  response.destroy();
};
const hang: Fault = () => {};
const refuse =
  (status: number, error?: string, headers = {}): Fault =>
  (response) =>
    response.writeHead(status, headers).end(error ? JSON.stringify({ error, detail: "No." }) : "<html>");
/** The answer stops just before `marker`, with a broken connection or with `ending`. */
const cut =
  (marker: string, ending?: string): Fault =>
  async (response, forward) => {
    const whole = await text(await forward());
    assert.ok(whole.includes(marker));
    response.write(whole.slice(0, whole.indexOf(marker)), () =>
      ending === undefined ? response.socket!.end() : response.end(ending),
    );
  };

/** The test's own scope, directly and through a proxy that gives the next requests these faults. */
async function behind(t: TestContext, faults: Fault[], options: ClientOptions = {}) {
  const seen: string[] = [];
  const proxy = createServer((incoming, response) => {
    const { method, headers } = incoming;
    seen.push(`${method} ${incoming.url}`);
    (faults.shift() ?? pass)(
      response,
      () =>
        new Promise((answered) => incoming.pipe(request(url + incoming.url, { method, headers }, answered))),
    );
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const { port } = proxy.address() as AddressInfo;
  const scope = new Client(`http://127.0.0.1:${port}`, token, options).scope("acme", t.name);
  return { scope, direct: new Client(url, token).scope("acme", t.name), seen, proxy, port };
}

describe("faults", { concurrency: true }, () => {
  test("remember happens once", async (t) => {
    const { scope, direct, seen } = await behind(t, [lose]);
    await scope.remember("The deploy failed", { kind: "episode" });
    assert.deepEqual(
      (await direct.learnings()).map((each) => each.evidenceCount),
      [1],
    );
    assert.equal(seen.length, 2);
  });

  test("record and annotate happen once", async (t) => {
    const { scope, direct, seen } = await behind(t, [lose, pass, lose]);
    await scope.thread("t").record([{ role: "user", content: "Hi" }]);
    await scope.thread("t").annotate("A greeting");
    assert.equal((await direct.thread("t").messages()).length, 1);
    assert.equal((await direct.annotations()).length, 1);
    assert.equal(seen.length, 4);
  });

  test("submit happens once, and twice if it is called twice", async (t) => {
    const { scope, direct } = await behind(t, [lose]);
    await scope.thread("t").submit("nobody", "Go");
    assert.equal((await direct.thread("t").queued()).length, 1);
    await scope.thread("t").submit("nobody", "Go");
    assert.equal((await direct.thread("t").queued()).length, 2);
  });

  test("a lost briefing is told again", async (t) => {
    const { scope, direct } = await behind(t, [lose]);
    await direct.remember("format: short bullets", { kind: "preference" });
    assert.match(await scope.thread("t").briefing("Hi"), /short bullets/);
    assert.equal((await direct.thread("t").briefings()).length, 1);
  });

  test("what may have been done is not sent again", async (t) => {
    const { scope, direct, seen } = await behind(t, [lose, refuse(503, "DatabaseUnavailable"), refuse(504)]);
    await assert.rejects(scope.createToken(), {
      name: "OutcomeUnknown",
      message: /may have been made/,
    });
    await assert.rejects(scope.thread("t").cancel(), DatabaseUnavailable);
    await assert.rejects(scope.erase(), { name: "OutcomeUnknown", status: 504 });
    assert.equal((await direct.tokens()).length, 1);
    assert.equal(seen.length, 3);
  });

  test("what was refused unread is sent again", async (t) => {
    const { scope, direct } = await behind(t, [refuse(429, "RateLimited", { "retry-after": "1" })]);
    await scope.thread("t").addNote("Facts", "port: 81");
    assert.match(await direct.thread("t").notes(), /port: 81/);
  });

  test("what never left is sent when the server is back", async (t) => {
    const { scope, proxy, port, seen } = await behind(t, [], {
      fetch: (target, init) =>
        fetch(target, init).catch(async (error) => {
          await once(proxy.listen(port, "127.0.0.1"), "listening");
          throw error;
        }),
    });
    await once(proxy.close(), "close");
    await scope.createToken();
    assert.deepEqual(seen, ["POST /tokens"]);
  });

  test("reads outlast an outage, up to the retries", async (t) => {
    const busy = refuse(503, "DatabaseBusy");
    const { scope, seen } = await behind(t, [refuse(502), busy, pass, busy, busy]);
    assert.deepEqual(await scope.recall("anything"), []);
    await assert.rejects(scope.learnings({ retries: 1 }), { name: "DatabaseBusy", status: 503 });
    assert.equal(seen.length, 5);
  });

  test("a long Retry-After is left to the caller", async (t) => {
    const date = new Date(Date.now() + 3_600_000).toUTCString();
    const { scope } = await behind(t, [
      refuse(429, "RateLimited", { "retry-after": "61" }),
      refuse(429, "", { "retry-after": date }),
    ]);
    await assert.rejects(scope.learnings(), { name: "RateLimited", retryAfter: 61 });
    await assert.rejects(
      scope.learnings(),
      (error) => error instanceof RateLimited && error.retryAfter! > 3_000,
    );
  });

  test("Retry-After is waited for, until the signal", async (t) => {
    const { scope, seen } = await behind(t, [refuse(429, "RateLimited", { "retry-after": "60" })]);
    await assert.rejects(scope.learnings({ signal: AbortSignal.timeout(1_000) }), { name: "TimeoutError" });
    assert.ok(seen.length <= 1);
  });

  test("a silent server times out, or is given up on", async (t) => {
    const stopper = new AbortController();
    const { scope, seen } = await behind(t, [pass, () => stopper.abort(new Error("Enough")), hang]);
    await scope.learnings({ signal: stopper.signal });
    assert.deepEqual(getEventListeners(stopper.signal, "abort"), []);
    await assert.rejects(scope.learnings({ signal: stopper.signal }), /Enough/);
    await assert.rejects(scope.learnings({ signal: stopper.signal }), /Enough/);
    assert.equal(seen.length, 2);
    await assert.rejects(scope.erase({ timeoutMs: 50 }), {
      name: "OutcomeUnknown",
      message: /timed out after 50 ms/,
    });
  });

  test("another server's answers are explained", async (t) => {
    const { scope, seen } = await behind(t, [refuse(307, "", { location: "/me" }), refuse(200), refuse(404)]);
    for (const message of [/redirects/, /not JSON/, /answered 404/]) {
      await assert.rejects(scope.learnings(), { name: "UnexpectedAnswer", message });
    }
    assert.equal(seen.length, 3);
  });

  test("events go on where they broke off", async (t) => {
    const outage = '\n\nevent: error\ndata: {"error": "DatabaseUnavailable", "detail": "No."}\n\n';
    const { scope, direct, seen } = await behind(t, [
      cut("second"),
      cut("event: status", ""),
      cut("event: notes", outage),
    ]);
    const said = ["一 \u2028\n\ndata: x", "second", "三"];
    await direct.thread("t").record(said.map((content, n) => ({ role: "user", content, id: `号 ${n}%` })));
    const got = [];
    for await (const event of scope.thread("t").events()) {
      got.push(event.type === "message" ? event.message.content : event.type);
    }
    assert.deepEqual(got, [...said, "notes", "status"]);
    assert.equal(seen.length, 4);
  });

  test("leaving a stream closes its connection", async (t) => {
    const closed: Promise<unknown>[] = [];
    const open: Fault = (response) => {
      closed.push(once(response, "close"));
      response.write('event: notes\ndata: {"content": ""}\n\n');
    };
    const { scope } = await behind(t, [open, open]);
    for await (const _ of scope.thread("t").events()) break;
    const reader = (await scope.export()).getReader();
    await reader.read();
    await reader.cancel();
    assert.equal((await Promise.all(closed)).length, 2);
  });

  test("an export that is cut off is an error", async (t) => {
    const { scope, direct, seen } = await behind(t, [refuse(502), cut("port: 81")]);
    await direct.remember("port: 81");
    const stream = await scope.export();
    await assert.rejects(text(stream), ServerUnavailable);
    assert.equal(seen.length, 2);
  });
});
