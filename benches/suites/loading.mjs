import { TARGETS, compressing, total } from "../../tests/support/downloads.mjs";
import { withBrowser } from "../support/page.mjs";
import { row } from "../support/row.mjs";

const sizes = new Map();
const pages = { "host.html": '<!doctype html><script type="module" src="ratelab.js"></script><h1>Limits</h1><rate-lab></rate-lab>' };
const LINK = "1.6 Mbit/s, 150 ms, CPU ÷ 4";

async function slowDown(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  const link = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
  await devtools.send("Network.emulateNetworkConditions", link);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
}

/** It moves when its moving layer is painted for the second time. */
function noteFirstMove() {
  const { clearRect } = CanvasRenderingContext2D.prototype;
  const painted = new Set();
  window.moved = new Promise((resolve) => {
    CanvasRenderingContext2D.prototype.clearRect = function (...inputs) {
      if (painted.has(this) && this.canvas.width > 0) resolve(performance.now());
      painted.add(this);
      clearRect.apply(this, inputs);
    };
  });
}

await withBrowser(
  async ({ open }) => {
    const load = async (address, slow) => {
      const page = await open(address, async (page) => {
        await page.addInitScript(noteFirstMove);
        if (slow) await slowDown(page);
      });
      const times = await page.evaluate(async () => {
        const moves = await window.moved;
        return { moves, shows: performance.getEntriesByName("first-contentful-paint")[0]?.startTime };
      });
      await page.close();
      return times;
    };
    const size = (via, input, bytes, budget) =>
      row({ feature: "download", interface: via, input, result: `${(bytes / 1000).toFixed(1)} KB`, target: `≤ ${budget / 1000} KB`, met: bytes <= budget });
    const time = (via, input, millis, most) =>
      row({ feature: "loading", interface: via, input: `${input}; ${LINK}`, result: `${(millis / 1000).toFixed(2)} s`, target: `≤ ${most / 1000} s`, met: millis <= most });

    for (const [via, address, most] of [["page", "#/", 1300], ["element", "host.html", 1100]]) {
      sizes.clear();
      await load(address, false);
      sizes.delete("host.html");
      size(via, "brotli, before it moves", total(sizes), TARGETS[via]);
      const runs = [];
      for (let run = 0; run < 5; run++) runs.push(await load(address, true));
      const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[2];
      if (via === "page") time(via, "frame and text", median("shows"), 600);
      else size(via, "brotli, the loader", sizes.get("ratelab.js"), TARGETS.loader);
      time(via, "moves", median("moves"), most);
    }
  },
  { pages, reply: compressing(sizes) },
);
