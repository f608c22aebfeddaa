import assert from "node:assert/strict";
import { openAsBlob } from "node:fs";
import { appendFile, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { openLog, replay } from "../../dist/ratelab-engine.js";

const POLICY = "rate_limiter: { default: { rate: 2, burst: 1 } }";
const line = (second, address = "192.0.2.1") =>
  `${address} - - [29/Jan/2025:10:00:${second} +0000] "GET /a HTTP/1.1" 200 5\n`;
const LOG = line(11) + line(10) + line(10) + "oops\n" + line(10, "::1");

test("a log gets both readings, and its unreadable lines", async () => {
  const report = await replay(POLICY, new Blob([LOG]));
  const { requests, skipped, accepted, delayed, rejected, rejected_if_spread } = report;
  assert.deepEqual([requests, skipped, accepted, delayed, rejected, rejected_if_spread], [4, 1, 3, 0, 1, 1]);
  assert.equal(report.skipped_lines[0].line, 4);
  assert.equal(report.top_clients[0].name, "192.0.2.1");
});

test("several files, gzip members and UTF-16 are read", async () => {
  const members = new Blob([gzipSync(line(10)), gzipSync(line(11))]);
  const wide = new Blob([Buffer.from(`\ufeff${line(12)}`, "utf16le")]);
  assert.equal((await replay(POLICY, [members, wide])).requests, 3);
});

test("costs are summed by unit, and each route gets a limit that meets the goal", async () => {
  const blob = new Blob(["time,method,path,in,out\n0.1,POST,/chat,400,200\n0.2,POST,/chat,400,200\n0.3,GET,/chat,0,0\n"]);
  const policy = "rate_limiter: { routes: { POST /chat: [{ rate: 5 }, { rate: 1000/h, unit: tokens }] } }";
  assert.equal((await replay(policy, blob, { cost: { tokens: "in" } })).rejected, 0);
  await assert.rejects(replay(policy, blob, { cost: "in" }), /no cost in tokens/);
  assert.equal((await replay("rate_limiter: { default: { rate: 1000/h } }", blob, { cost: ["in", "out"] })).rejected, 1);

  const log = await openLog(blob, { cost: { tokens: ["in", "out"] } });
  const advice = await log.recommendRoutes(policy, { reject_at_most: 0 });
  const { name, requests, rejected, recommended } = advice.find(({ unit }) => unit === "tokens");
  assert.deepEqual([name, requests, rejected, recommended.rejected], ["POST /chat (tokens)", 2, 1, 0]);
  log.close();
});

test("options name the fields", async () => {
  const table = new Blob(["when,who,tokens\n0.5,a,3\n0.75,b,1\n"]);
  assert.equal((await replay(POLICY, table)).rejected, 1);
  const report = await replay(POLICY, table, { time: "when", client: "who", cost: "tokens", path: null });
  assert.deepEqual([report.clients, report.top_clients[0].name, report.rejected_if_spread], [2, "a", null]);
});

test("a doubt rejects with its candidates, and a template is an option", async () => {
  const { setting, candidates } = await replay(POLICY, new Blob(["time,a,b\n1,192.0.2.1,192.0.2.2\n"])).catch((error) => error);
  assert.deepEqual([setting, candidates[1]], ["client", { field: "b", values: ["192.0.2.2"] }]);
  const own = new Blob(["1738144813.5 10.0.0.1 429 192.0.2.1, 192.0.2.2\n"]);
  const { files, refused } = await replay(POLICY, own, { format: "$msec $remote_addr $status $http_x_forwarded_for", hop: -1 });
  assert.deepEqual([files[0].first_rows[0].client, refused], ["192.0.2.2", { with_429: 1, with_503: 0 }]);
});

test("an open log answers again and again, until it is closed", async () => {
  const log = await openLog(new Blob([LOG]));
  assert.deepEqual(await log.replay(POLICY), await replay(POLICY, new Blob([LOG])));
  const compared = await log.compare(POLICY);
  assert.deepEqual([compared.length, compared[1].algorithm, compared[1].delayed], [6, "leaky-bucket", 1]);
  const parts = [];
  const points = await log.recommend({ reject_at_most: 0 }, { onProgress: (_, part) => part && parts.push(part) });
  assert.deepEqual([points[0].rate, points[0].burst], ["2/s", 2]);
  assert.deepEqual(parts, points);
  assert.equal((await log.recommend({ reject_at_most: 0 }, { without: ["192.0.2.1"] }))[0].burst, 1);
  const scenario = "rate_limiter: { default: { limiter: express-rate-limit, options: { windowMs: 900000, limit: 1 } } }";
  assert.equal((await log.recommend({ reject_at_most: 0 }, { scenario })).at(-1).setting, "windowMs: 900000, limit: 3");
  await assert.rejects(log.recommend({ reject_at_most: 0 }, { scenario: "rate_limiter: {}" }), /use recommendRoutes/);
  assert.match(await log.clientsCsv(POLICY), /^192\.0\.2\.1,3,2,0,1,1$/m);
  assert.equal((await log.stretch(POLICY)).focus, 1);
  await assert.rejects(log.recommend({ reject_at_most: 5 }), /goal: must be a share/);
  await assert.rejects(log.recommend({ reject: 0.1 }), /reject_at_most/);
  log.close();
  await assert.rejects(log.replay(POLICY), /closed/);
});

test("a file of many pieces is read in order, and one that has changed rejects", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "ratelab-"));
  const path = join(folder.path, "access.log");
  const lines = Array.from({ length: 150_000 }, (_, index) => line(10, `2001:db8::${(index % 50_000).toString(16)}`).replace("\n", ` "${"-".repeat(200)}"\n`));
  await writeFile(path, lines.with(140_000, "oops\n").join(""));
  const file = await openAsBlob(path);
  const { clients, rejected, skipped_lines } = await replay(POLICY, file);
  assert.deepEqual([clients, rejected, skipped_lines.map(({ line }) => line)], [50_000, 99_999, [140_001]]);
  await appendFile(path, line(11));
  await assert.rejects(replay(POLICY, file), { name: "NotReadableError" });
});

test("progress ends at 1, and a signal cancels", async () => {
  const shares = [];
  await replay(POLICY, new Blob([LOG]), { onProgress: (share) => shares.push(share) });
  assert.equal(shares.at(-1), 1);
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(replay(POLICY, new Blob([line(10).repeat(200_000)]), options), { name: "AbortError" });
});

test("bad input rejects with an error that names the cause", async () => {
  const blob = new Blob([LOG]);
  const cases = [
    [[{}, blob], /scenarioText must be a string/],
    [["rate_limiter:\n  default: { rate: x }", blob], /line 2/],
    [[POLICY], /must be a Blob/],
    [[POLICY, "access.log"], /must be a Blob/],
    [[POLICY, new Uint8Array(3)], /must be a Blob/],
    [[POLICY, new Blob([])], /empty/],
    [[POLICY, new Blob(["hello"])], /Expected an access log/],
    [[POLICY, new Blob([LOG, "x".repeat(2e6)])], /line 6 is longer than the limit of 1 MB/],
    [[POLICY, blob, "time"], /options must be an object/],
    [[POLICY, blob, { cost: 3 }], /cost: must be a string/],
    [[POLICY, blob, { cots: "n" }], /“cots” is not one of time, client/],
    [[POLICY, blob, { cost: "tokens" }], /“tokens” is not a field/],
    [[POLICY, blob, { signal: true }], /signal must be/],
    [["rate_limiter: { default: { rate: 1, key: tenant } }", blob], /keyed by tenant/],
  ];
  for (const [values, message] of cases) {
    await assert.rejects(replay(...values), (error) => error instanceof Error && message.test(error.message));
  }
});
