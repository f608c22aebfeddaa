// A service behind the gate: beside the same scenario without one, and beside SimPy on one M/M/c queue.
import { execFileSync } from "node:child_process";

import init from "../../dist/engine.js";
import { simulate } from "../../dist/ratelab-engine.js";
import { bestOf, row } from "../support/row.mjs";

const print = (input, result, rest) => row({ feature: "service", interface: "engine module", input, result, ...rest });
const words = (rate) => `${(rate / 1e6).toFixed(2)} M requests/s`;
const queue = (seconds) => `rate_limiter: {}\nservice: { workers: 8, time: { mean: 50ms } }\nclients: [{ traffic_rate: 120 }]\nduration: ${seconds}`;

async function rateOf(text) {
  let sent = 0;
  const seconds = await bestOf(5, async () => ({ sent } = await simulate(text)));
  return sent / seconds;
}

// Memory comes first, because wasm's never shrinks.
await simulate(queue(1));
const { memory } = await init();
for (const seconds of [3600, 36_000]) {
  await simulate(queue(seconds));
  print(`M/M/8 for ${seconds / 3600} h`, `${(memory.buffer.byteLength / 1e6).toFixed(1)} MB of wasm memory`);
}

const peer = Number(execFileSync(process.env.SIMPY_PYTHON, ["benches/support/simpy_queue.py", "8", "0.05", "120", "2000"], { encoding: "utf8" }));
const ours = await rateOf(queue(2000));
print("M/M/8 at 75% load, 240,000 requests", `${words(ours)} (${(ours / peer).toFixed(0)}×)`, { peer: `SimPy: ${words(peer)}`, target: "≥ 20×", met: ours >= 20 * peer });

for (const [input, clients, service] of [
  ["1,000 clients, 600 workers", "count: 1000", "{ workers: 600, time: { mean: 50ms } }"],
  ["1 client, 1 worker", "traffic_rate: 15000", "{ workers: 1, time: [10ms, 90ms], queue: 100 }"],
  ["1,000 clients, all passing", "count: 1000, traffic_rate: 8", "{ workers: 500, time: { mean: 50ms } }"],
]) {
  const text = `rate_limiter: { default: { rate: 10, burst: 50 } }\nclients: [{ ${clients} }]\n`;
  const [without, rate] = [await rateOf(text), await rateOf(`${text}service: ${service}`)];
  print(input, `${words(rate)} (${(rate / without).toFixed(2)}×)`, { peer: `no service: ${words(without)}`, target: "≥ 0.5×", met: rate >= without / 2 });
}

for (const [input, text] of [
  ["a concurrency limit", "rate_limiter: { default: { concurrency: 2 } }\nservice: { time: { mean: 100ms } }\nclients: [{ count: 1000, traffic_rate: 10 }]"],
  ["a pool of 10,000, until done", "rate_limiter: {}\nservice: { time: [1s, 3s] }\nclients: [{ in_flight: 10000, requests: 1000000 }]\nduration: done"],
  ["a queue that grows, with timeouts", "rate_limiter: {}\nservice: { workers: 8, time: 50ms }\nclients: [{ count: 100, traffic_rate: 100, timeout: 1s }]"],
]) {
  print(input, words(await rateOf(text)));
}
