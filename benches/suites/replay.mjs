// `replay` beside DuckDB on one thread, which parses the same file and finds each address's
// busiest second; then the questions that the Replay page asks of a log that is already read.
import { openAsBlob } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { DuckDBInstance } from "@duckdb/node-api";

import init from "../../dist/engine.js";
import { openLog, replay } from "../../dist/ratelab-engine.js";
import { FORMATS, generate } from "../support/logs.mjs";
import { bestOf, leastCpu, row } from "../support/row.mjs";

const POLICY = "rate_limiter: { default: { rate: 1, burst: 5 } }";

const report = (input, result, rest) => row({ feature: "replay", interface: "engine module", input, result, ...rest });
const ms = (seconds) => `${(seconds * 1000).toFixed(0)} ms`;

async function besideDuckDb(name, lines, folder) {
  const file = join(folder, "log");
  await writeFile(file, generate(FORMATS[name], lines, lines / 20));
  const [blob, onDisk] = [new Blob([await readFile(file)]), await openAsBlob(file)];
  const database = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  const busiest = `SELECT max(most) FROM (SELECT ip, max(n) AS most FROM
    (SELECT ip, second, count(*) AS n FROM (${FORMATS[name].query(file)}) GROUP BY ALL) GROUP BY ip)`;
  const peer = await leastCpu(7, () => database.run(busiest));
  for (const [place, source] of [["memory", blob], ["a file", onDisk]]) {
    const ours = await leastCpu(7, () => replay(POLICY, source));
    const target = lines >= 1e5 && source === onDisk ? { target: "≥ 2× DuckDB", met: peer >= 2 * ours } : {};
    const input = `${lines.toLocaleString("en")} lines, ${name}, from ${place}`;
    report(input, `${ms(ours)} of CPU (${(peer / ours).toFixed(1)}×)`, { peer: `DuckDB, from a file: ${ms(peer)}`, ...target });
  }
  return blob;
}

async function another(input, log, limits) {
  const seconds = await bestOf(5, () => log.replay(`rate_limiter: { ${limits} }`));
  report(input, ms(seconds), { target: "≤ 100 ms", met: seconds <= 0.1 });
}

async function manyKeys() {
  let count = 0;
  const line = (user, { iso }, path) => `${iso},c${count++ % 900_000},${path},${user}\n`;
  const log = await openLog(new Blob([...generate({ header: "time,ip,path,user\n", line }, 1e6, 50_000)]));
  for (const key of ["client", "user", "user+endpoint"]) {
    await another(`another limit by ${key}, 900,000 clients`, log, `default: { rate: 1, burst: 5, key: ${key} }`);
  }
  log.close();
}

/** Fifty routes, of which ten are regular expressions that every path is tried against. */
function manyRoutes() {
  const numbers = (count) => Array.from({ length: count }, (_, index) => index);
  const routes = [
    ...numbers(10).map((digit) => `~ ^/products/[0-9]*${digit}7$`),
    ...numbers(34).map((number) => `/products/${number}`),
    ...["/products/{id}", "GET /api/v1/users", "POST /api/v1/users", "/api/*/search", "/static", "/products"],
  ];
  return `rate_limiter: { default: { rate: 1, burst: 5 }, routes: { ${routes.map((route) => `'${route}': { rate: 2 }`)} } }`;
}

async function underManyRoutes(input, run) {
  const [one, many] = [await leastCpu(5, () => run(POLICY)), await leastCpu(5, () => run(manyRoutes()))];
  const result = `${ms(many)} of CPU (${(many / one).toFixed(1)}×)`;
  report(`50 routes, ${input}`, result, { peer: `one limit: ${ms(one)}`, target: "≤ 2× one limit", met: many <= 2 * one });
}

async function questions(blob) {
  const log = await openLog(blob);
  const limit = "default: { rate: 1, burst: 5 }";
  await another("another limit on 1,000,000 requests", log, limit);
  await another("the same under a global layer", log, `${limit}, layers: [{ name: all, key: global, rate: 90 }]`);
  await underManyRoutes("reading 1,000,000 lines", (policy) => replay(policy, blob));
  await underManyRoutes("on the open log", (policy) => log.replay(policy));
  const start = performance.now();
  const times = [];
  await log.recommend({ reject_at_most: 0.001 }, { onProgress: () => times.push((performance.now() - start) / 1000) });
  const result = `first point ${ms(times[0])}, all ${ms(times.at(-1))}`;
  report("frontier of 1,000,000 requests", result, { target: "first point ≤ 1 s", met: times[0] <= 1 });
  log.close();
}

async function tenMillion() {
  const common = { line: (ip, { clf }, path) => `${ip} - - [${clf}] "GET ${path} HTTP/1.1" 200 5\n` };
  const blob = new Blob([...generate(common, 1e7, 1e6)]);
  const seconds = await bestOf(1, () => replay(POLICY, blob));
  await reportMemory("10,000,000 lines, 1,000,000 addresses", seconds);
  const likeThePage = async () => {
    const log = await openLog(blob);
    await log.replay(POLICY);
    await Promise.all([log.compare(POLICY), log.recommend({ reject_at_most: 0.001 })]);
    log.close();
  };
  await reportMemory("the same, with six algorithms and the frontier", await bestOf(1, likeThePage));
}

async function reportMemory(input, seconds) {
  const megabytes = (await init()).memory.buffer.byteLength / 1e6;
  const result = `${megabytes.toFixed(0)} MB of wasm memory, ${seconds.toFixed(1)} s`;
  report(input, result, { target: "≤ 512 MB", met: megabytes <= 512 });
}

const folder = await mkdtemp(join(tmpdir(), "ratelab-"));
try {
  await questions(await besideDuckDb("combined", 1e6, folder));
  await besideDuckDb("combined", 10_000, folder);
  await besideDuckDb("JSON Lines", 500_000, folder);
  await besideDuckDb("CSV", 1e6, folder);
  await tenMillion();
  await manyKeys();
} finally {
  await rm(folder, { recursive: true });
}
