// Real limiters: the table of all seventeen beside one replay, express-rate-limit's rule beside its
// own MemoryStore, and converting nginx configuration.
import { MemoryStore } from "express-rate-limit";

import { convert, openLog } from "../../dist/ratelab-engine.js";
import { FORMATS, generate } from "../support/logs.mjs";
import { bestOf, row } from "../support/row.mjs";

const report = (feature, input, result, rest) => row({ feature, interface: "engine module", input, result, ...rest });
const ms = (seconds) => `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;

for (const lines of [1000, 1_000_000]) {
  const log = await openLog(new Blob([...generate(FORMATS.CSV, lines, lines / 20)]));
  for (const limit of ["rate: 1, burst: 5", "algorithm: fixed-window, limit: 100, window: 15min"]) {
    const policy = `rate_limiter: { default: { ${limit} } }`;
    const [one, all] = [await bestOf(5, () => log.replay(policy)), await bestOf(3, () => log.compareLimiters(policy))];
    const target = lines > 1000 ? { target: "≤ 20× one replay", met: all <= 20 * one } : {};
    report("seventeen limiters", `${lines.toLocaleString("en")} requests, ${limit}`, `${ms(all)} (${(all / one).toFixed(1)}×)`, { peer: `one replay: ${ms(one)}`, ...target });
  }
  for (const limiter of ["none", "express-rate-limit", "nginx", "drf"]) {
    const scenario = `rate_limiter: { default: { limiter: ${limiter}, rate: 1, burst: 5 } }`;
    const seconds = await bestOf(3, () => log.recommend({ reject_at_most: 0.001 }, { scenario }));
    report("recommend", `${lines.toLocaleString("en")} requests, the whole frontier, limiter: ${limiter}`, ms(seconds));
  }
  log.close();
}

// The times are finer than a second, so that the log is replayed once.
const options = { windowMs: 900_000, limit: 5 };
const keys = Array.from({ length: 1_000_000 }, (_, index) => Math.imul(index, 2654435761) >>> 0).map((hash) => `client-${hash % 100_000}`);
const text = `time,client\n${keys.map((key, index) => `${(1.7e9 + index / 2000).toFixed(4)},${key}\n`).join("")}`;
const log = await openLog(new Blob([text]));
const policy = `rate_limiter: { default: { limiter: express-rate-limit, options: ${JSON.stringify(options)} } }`;
const ours = await bestOf(7, () => log.replay(policy));
const peer = await bestOf(7, async () => {
  const store = new MemoryStore();
  store.init(options);
  for (const key of keys) await store.increment(key);
  store.shutdown();
});
const each = (seconds) => `${((seconds / keys.length) * 1e9).toFixed(0)} ns a request`;
report("express-rate-limit's rule", "100,000 keys, replay of an open log", `${each(ours)} (${(peer / ours).toFixed(1)}×)`, { peer: `MemoryStore: ${each(peer)}`, target: "≥ 2×", met: peer >= 2 * ours });

for (const count of [10, 900]) {
  const locations = Array.from({ length: count }, (_, index) => `location /part${index} { limit_req zone=a burst=${1 + (index % 9)}; }\n`);
  const conf = `limit_req_zone $binary_remote_addr zone=a:1m rate=1r/s;\nserver {\n${locations.join("")}}`;
  report("convert", `${count} nginx locations`, ms(await bestOf(5, () => convert(conf))));
}
