// A million lines through the Replay page, timed in the page from each action to its text.
import { openAsBlob } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { replay } from "../../dist/ratelab-engine.js";
import { FORMATS, generate } from "../support/logs.mjs";
import { withBrowser } from "../support/page.mjs";
import { bestOf, row } from "../support/row.mjs";

const report = (input, millis, most) =>
  row({
    feature: "replay",
    interface: "page",
    input,
    result: `${millis.toFixed(0)} ms`,
    ...(most && { target: `≤ ${most.toLocaleString("en")} ms`, met: millis <= most }),
  });

/** Runs in the page: notes when files are chosen, when parts first show, and the longest task. */
function watch() {
  const seen = (window.seen = { longestTask: 0 });
  addEventListener("change", () => (seen.chosen ??= performance.now()), { capture: true });
  new MutationObserver(() => {
    if (document.querySelector(".sentence")) seen.answer ??= performance.now();
    if (document.querySelector(".points label")) seen.point ??= performance.now();
  }).observe(document.body, { subtree: true, childList: true });
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) seen.longestTask = Math.max(seen.longestTask, duration);
  }).observe({ type: "longtask" });
}

/** Runs in the page: enters a value, and waits for the sentence to change. */
function enter(field, value) {
  const start = performance.now();
  field.value = value;
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return new Promise((done) => {
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => done(performance.now() - start)).observe(document.querySelector(".sentence"), changes);
  });
}

const folder = await mkdtemp(join(tmpdir(), "ratelab-"));
try {
  const file = join(folder, "access.log");
  await writeFile(file, generate(FORMATS.combined, 1e6, 50_000));
  await withBrowser(async ({ open }) => {
    const page = await open("#/replay");
    const settled = () => page.waitForFunction(() => window.seen.point && !document.querySelector("[aria-busy=true]"), null, { polling: 200 });
    await page.getByRole("button", { name: "Choose files" }).waitFor();
    // As long as a person takes to find a file.
    await page.waitForTimeout(1000);
    await page.evaluate(watch);
    await page.locator("input[type=file]").setInputFiles(file);
    await settled();
    const changes = [];
    for (const burst of ["3", "8", "5", "30", "2"]) {
      changes.push(await page.getByRole("textbox", { name: "Burst" }).evaluate(enter, burst));
      await settled();
    }
    const { chosen, answer, point, longestTask } = await page.evaluate(() => window.seen);
    const blob = await openAsBlob(file);
    const engine = 1000 * (await bestOf(5, () => replay("rate_limiter: { default: { rate: 2, burst: 12 } }", blob)));
    row({
      feature: "replay",
      interface: "page",
      input: "1,000,000 lines, from choosing the file to the answer",
      result: `${(answer - chosen).toFixed(0)} ms (${((answer - chosen) / engine).toFixed(1)}×)`,
      peer: `engine module in Node: ${engine.toFixed(0)} ms`,
      target: "≤ 1.5×",
      met: answer - chosen <= 1.5 * engine,
    });
    report("another limit, to the new answer (median)", changes.sort((a, b) => a - b)[2], 100);
    report("from the answer to the frontier's first point", point - answer, 1000);
    // The browser reports no task that is shorter than 50 ms.
    report("the page's longest task meanwhile, at most", Math.max(longestTask, 50), 100);
  });
} finally {
  await rm(folder, { recursive: true });
}
