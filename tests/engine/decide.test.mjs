import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { decide } from "../../dist/ratelab-engine.js";

test("every recorded case gets the same answers in wasm", async () => {
  const read = (name) => readFile(new URL(`../data/${name}.jsonl`, import.meta.url), "utf8");
  const text = (await read("decisions")) + (await read("limiters"));
  const cases = text.trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(cases.length, 68 + 545);
  for (const { name, limit, at_ms, cost, accepted, delay_ms = [] } of cases) {
    const decisions = await decide(limit, at_ms, cost);
    const passed = decisions.map(({ outcome }) => (outcome === "rejected" ? 0 : 1));
    assert.equal(passed.join(""), accepted, name);
    for (const [index, delay] of delay_ms.entries()) {
      if (delay !== null) assert.equal(Math.floor(decisions[index].delay_ms), delay, name);
    }
  }
});

test("a decision gives the delay, what remains and when to retry", async () => {
  const limit = { rate: "4/s", burst: 2, max_wait: "250ms" };
  assert.deepEqual(await decide(limit, new Uint32Array([0, 0, 0, 50]), [1, 2, 3, 1]), [
    { outcome: "accepted", delay_ms: 0, remaining: 1, retry_after_ms: null },
    { outcome: "delayed", delay_ms: 250, remaining: 0, retry_after_ms: null },
    { outcome: "rejected", delay_ms: 0, remaining: 0, retry_after_ms: null },
    { outcome: "rejected", delay_ms: 0, remaining: 0, retry_after_ms: 200 },
  ]);
  assert.deepEqual(await decide(limit, []), []);
});

test("a retry passes exactly when it is told to, and a dry run refuses nothing", async () => {
  for (const start of [0, 0.1, 1_700_000_000_000]) {
    const [, { retry_after_ms }] = await decide({ rate: 3, burst: 1 }, [start, start]);
    const again = await decide({ rate: 3, burst: 1 }, [start, start + 333, start + retry_after_ms]);
    assert.deepEqual(again.map(({ outcome }) => outcome), ["accepted", "rejected", "accepted"]);
  }
  const dry = await decide({ rate: 1, enforce: false }, [0, 0]);
  assert.equal(dry[1].outcome, "accepted");
});

test("bad input rejects with an error that names the cause", async () => {
  const limit = { rate: 1 };
  const cases = [
    [[], /limit must be an object/],
    [["5/s", [0]], /limit must be an object/],
    [[{ rate: NaN }, [0]], /rate: “NaN”/],
    [[{ rate: 0 }, [0]], /above 0/],
    [[{ rate: 1, brust: 2 }, [0]], /did you mean “burst”/],
    [[{ rate: 1, burst: 10n ** 10n }, [0]], /1,000,000,000/],
    [[limit], /atMs must be an array/],
    [[limit, "012"], /atMs must be an array/],
    [[limit, [0, "1"]], /atMs\[1\] must be a number/],
    [[limit, [null]], /atMs\[0\]/],
    [[limit, [-1]], /atMs\[0\]/],
    [[limit, [Infinity]], /atMs\[0\]/],
    [[limit, [2, 1]], /atMs\[1\] is earlier/],
    [[limit, [0], 1], /costs must be an array/],
    [[limit, [0], [1, 1]], /costs has 2 items/],
    [[limit, [0], [0]], /costs\[0\]/],
    [[limit, [0], [1.5]], /costs\[0\]/],
    [[limit, [0], [1e9 + 1]], /1,000,000,000/],
  ];
  for (const [values, message] of cases) {
    await assert.rejects(decide(...values), (error) => error instanceof Error && message.test(error.message));
  }
  assert.equal((await decide(limit, [0]))[0].outcome, "accepted");
});
