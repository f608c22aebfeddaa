// Two real limiters run here beside Ratelab's rules for them, on seeded settings and traffic and a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";

import { rateLimit } from "express-rate-limit";
import { RateLimiterMemory } from "rate-limiter-flexible";

import { decide, openLog } from "../../dist/ratelab-engine.js";

const START = Date.UTC(2026, 0, 1);

/** Whole numbers below a bound. */
function generator(seed) {
  let state = seed;
  return (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

/** Times that often fall on the edges of a window or a block. */
function times(below, edges) {
  let now = START + below(100_000);
  return Array.from({ length: 150 }, () => (now += [0, 0, 1, 1000, below(edges[0] / 3), edges[below(edges.length)] - below(2)][below(6)]));
}

/** Calls `ask` for each request, at its time. */
async function onFakeClock(context, atMs, make) {
  context.mock.timers.enable({ apis: ["Date", "setTimeout", "setInterval"], now: START });
  const [ask, answers] = [make(), []];
  for (const [index, at] of atMs.entries()) {
    context.mock.timers.tick(at - Date.now());
    answers.push(await ask(index));
  }
  context.mock.timers.reset();
  return answers;
}

test("express-rate-limit decides, counts and sets Retry-After as its rule here does", async (context) => {
  for (let seed = 1; seed <= 60; seed++) {
    const below = generator(seed);
    const options = { windowMs: 50 + below(20_000), limit: 1 + below(8) };
    const atMs = times(below, [options.windowMs]);
    const real = await onFakeClock(context, atMs, () => {
      const middleware = rateLimit({ ...options, validate: false, handler: () => {} });
      return async () => {
        const headers = {};
        let passed = false;
        await middleware({ ip: "192.0.2.1" }, { setHeader: (name, value) => (headers[name] = value) }, () => (passed = true));
        return [passed, Number(headers["X-RateLimit-Remaining"]), Number(headers["Retry-After"] ?? 0)];
      };
    });
    const ours = await decide({ limiter: "express-rate-limit", options }, atMs);
    assert.deepEqual(ours.map((it) => [it.outcome === "accepted", it.remaining, Math.ceil(it.retry_after_ms / 1000)]), real, `seed ${seed}`);
    assert.ok(real.some(([passed]) => !passed), `seed ${seed}`);
  }
});

test("rate-limiter-flexible decides and says when to retry as its rule here does, with costs and blocks", async (context) => {
  for (let seed = 1; seed <= 90; seed++) {
    const below = generator(seed);
    const options = { points: 3 + below(8), duration: 1 + below(20), blockDuration: (seed % 3) * below(20) };
    const atMs = times(below, [1000 * options.duration, 1000 * (options.blockDuration || 1)]);
    const costs = atMs.map(() => 1 + below(3));
    const real = await onFakeClock(context, atMs, () => {
      const limiter = new RateLimiterMemory(options);
      return (index) => limiter.consume("key", costs[index]).then((it) => [it.remainingPoints, null], (it) => [0, it.msBeforeNext]);
    });
    const ours = await decide({ limiter: "rate-limiter-flexible", options }, atMs, costs);
    assert.deepEqual(ours.map((it) => [it.remaining, it.retry_after_ms]), real, `seed ${seed}`);
  }
});

test("a log is replayed in each limiter, and rows come as they are found", async () => {
  const log = await openLog(new Blob(["time,ip\n9.5,a\n9.6,a\n10.5,a\n19.55,a\n"]));
  const found = [];
  const rows = await log.compareLimiters("rate_limiter: { default: { algorithm: fixed-window, limit: 1, window: 10s } }", {
    onProgress: (_, row) => row && found.push(row),
  });
  assert.deepEqual(found, rows);
  const rejected = Object.fromEntries(rows.map((row) => [row.limiter, row.rejected]));
  assert.equal(rows.length, 17);
  assert.deepEqual([rejected["express-rate-limit"], rejected["nestjs-throttler"], rejected.haproxy, rejected.envoy], [2, 3, 3, 2]);
  assert.equal(rows[0].options, "windowMs: 10000, limit: 1");
});
