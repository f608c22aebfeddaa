import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { simulate } from "../../dist/ratelab-engine.js";

test("wasm gives the results that tests/engine_parity.rs holds the native build to", async () => {
  const cases = JSON.parse(await readFile(new URL("parity.json", import.meta.url), "utf8"));
  assert.ok(cases.length > 0);
  for (const { scenario, result } of cases) {
    const report = await simulate(JSON.stringify(scenario));
    assert.deepEqual(Object.fromEntries(Object.keys(result).map((name) => [name, report[name]])), result);
  }
});

test("a long run reports progress, lets timers fire, and can be cancelled", async () => {
  const scenario = `
    rate_limiter: { default: { rate: 10 } }
    clients: [{ count: 1000, traffic_rate: 1000 }]
    duration: 900s`;
  const controller = new AbortController();
  const onProgress = (share) => {
    assert.ok(share > 0 && share < 1);
    setTimeout(() => controller.abort());
  };
  await assert.rejects(simulate(scenario, { signal: controller.signal, onProgress }), { name: "AbortError" });
});

test("a run stops with an error before its logs fill the memory", async () => {
  const log = { algorithm: "sliding-log", limit: 1e9, window: "1h" };
  const scenario = { rate_limiter: { layers: Array(100).fill(log) }, clients: [{ traffic_rate: 1e6 }] };
  await assert.rejects(simulate(JSON.stringify(scenario)), /above the limit of 500 MB/);
});

test("bad input rejects with an error that names the cause and the line", async () => {
  await assert.rejects(simulate(), /scenarioText must be a string/);
  await assert.rejects(simulate(""), /rate_limiter/);
  await assert.rejects(simulate("rate_limiter:\n  default:\n    rat: 5"), { line: 3, message: /line 3.*“rate”/ });
});


test("a trap is reported as itself, and not as a failure to free its job", async (context) => {
  const { RunningJob } = await import("../../dist/engine.js");
  const raise = (error) => () => {
    throw error;
  };
  context.mock.method(RunningJob.prototype, "step", raise(new WebAssembly.RuntimeError("unreachable")));
  context.mock.method(RunningJob.prototype, "free", raise(new Error("it was borrowed")));
  await assert.rejects(simulate("rate_limiter: { default: { rate: 1 } }"), { name: "RuntimeError" });
});
