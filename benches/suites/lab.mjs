import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { mainThread, measure, withBrowser } from "../support/page.mjs";
import { row } from "../support/row.mjs";

const ready = (id) => readFileSync(`scenarios/${id}.yaml`, "utf8");
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const clients = (group, rest = "") => `rate_limiter: { default: { rate: 5, burst: 10 } }\nclients: [{ ${group} }]\n${rest}`;

/** These must play in real time. */
const SMOOTH = [
  ["lab", "the opening scenario", ready("api")],
  ["lab", "10,000 clients", ready("crowd")],
  ["lab", "100,000 clients at 1/s", clients("count: 100000, traffic_rate: 1")],
  ["cluster", "64 nodes, 10,000/s, lua", ready("big-cluster")],
  ["cluster", "64 nodes, 10,000/s, local", ready("big-cluster").replace("store: lua", "store: local")],
  ["cluster", "64 nodes, 10,000/s on one key, cas", clients("traffic_rate: 10000", "cluster: { nodes: 64, store: cas }").replace("rate: 5,", "rate: 5000,")],
];

/** These may slow down, but the page must go on answering. */
const HEAVY = [
  ["10,000,000/s", clients("count: 100000, traffic_rate: 100")],
  ["1,000,000 retries at one instant", clients("traffic_rate: 50, requests: 900, retry: immediate, max_attempts: 1000000")],
  ["2,000 routes", `rate_limiter:\n  routes:\n${lines(2000, (route) => `    /r${route}: { rate: 5 }`)}`],
  ["100 layers", `rate_limiter:\n  layers:\n${lines(100, () => "    - { rate: 5000 }")}\nclients: [{ count: 10 }]`],
  ["10,000 routes", `rate_limiter:\n  routes:\n${lines(10000, (route) => `    /r${route}: { rate: 5 }`)}`],
];

const watchLongTasks = () => {
  window.longest = 0;
  new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) window.longest = Math.max(window.longest, task.duration);
  }).observe({ type: "longtask" });
};

await withBrowser(async ({ open }) => {
  const started = async (text, query = "") => {
    const page = await open(`#/lab?s=1.${deflateSync(text).toString("base64url")}${query}`, (page) => page.addInitScript(watchLongTasks));
    await page.locator(".lab-flow canvas").first().waitFor();
    await page.waitForTimeout(2500);
    // A scenario that is refused leaves another one playing.
    assert.equal((await page.getByRole("alert").allTextContents()).join(""), "");
    return page;
  };
  const clock = (page) => page.locator(".lab-transport p").textContent();

  for (const [feature, input, scenario] of SMOOTH) {
    const page = await started(scenario);
    // The clock shows whole seconds, so the pace is taken from one tick to another.
    const tick = async () => {
      const before = await clock(page);
      const changed = (before) => parseInt(document.querySelector(".lab-transport p").textContent) > parseInt(before);
      await page.waitForFunction(changed, before);
      return [parseInt(await clock(page)), performance.now() / 1000];
    };
    const from = await tick();
    const { fps, text } = await measure(page, 6);
    const to = await tick();
    const pace = (to[0] - from[0]) / (to[1] - from[1]);
    await page.close();
    const result = `${text}, ${pace.toFixed(2)}× real time`;
    row({ feature, interface: "page", input, result, target: "60 frames/s, real time", met: fps >= 58 && pace > 0.95 });
  }

  for (const [input, scenario] of HEAVY) {
    const page = await started(scenario);
    const longest = () => page.evaluate(() => [window.longest, (window.longest = 0)][0]);
    const opening = await longest();
    const { text } = await measure(page);
    const playing = await longest();
    await page.close();
    const stall = (millis) => (millis ? `${millis.toFixed(0)} ms` : "under 50 ms");
    const result = `${text}; longest stall ${stall(playing)}, and ${stall(opening)} to open`;
    row({ feature: "lab", interface: "page", input, result, target: "no stall over 200 ms in play", met: playing < 200 });
  }

  const paused = await started(ready("crowd"), "&paused");
  const idle = await mainThread(paused, () => paused.waitForTimeout(3000));
  row({ feature: "lab", interface: "page", input: "paused", result: `${idle.toFixed(2)} ms/s`, target: "< 1 ms/s", met: idle < 1 });
});
