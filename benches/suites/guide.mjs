import { mainThread, measure, withBrowser } from "../support/page.mjs";
import { row } from "../support/row.mjs";

const PIXELS_A_SECOND = 1500;
const SCREENS = [["1280×800", { width: 1280, height: 800 }], ["360×740", { width: 360, height: 740 }]];

/** Notes when the download has arrived, and when the Guide's text has first been painted. */
function noteOpening() {
  window.opened = new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector(".guide figure")) return requestAnimationFrame(look);
      const arrived = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("guide_bg.wasm"));
      setTimeout(() => resolve({ shown: performance.now(), arrived: arrived.responseEnd }));
    };
    look();
  });
}

/** Scrolls to the end at a steady pace, and gives the milliseconds between frames. */
async function scrollThrough(pace) {
  const frame = () => new Promise(requestAnimationFrame);
  const [start, end, gaps] = [await frame(), document.documentElement.scrollHeight - innerHeight, []];
  for (let now = start; scrollY < end - 1; ) {
    const next = await frame();
    gaps.push(next - now);
    now = next;
    scrollTo(0, ((now - start) * pace) / 1000);
  }
  return gaps;
}

await withBrowser(async ({ open }) => {
  const report = (input, result, target, met) => row({ feature: "guide", interface: "page", input, result, target, met });
  const opened = async (address, viewport = SCREENS[0][1]) => {
    const page = await open(address, (page) => Promise.all([page.addInitScript(noteOpening), page.setViewportSize(viewport)]));
    return { page, ...(await page.evaluate(() => window.opened)) };
  };

  const runs = [];
  for (let run = 0; run < 5; run++) {
    const { page, shown, arrived } = await opened("#/guide");
    runs.push({ shown, work: shown - arrived });
    await page.close();
  }
  const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[2];
  const opening = `${median("shown").toFixed(0)} ms, ${median("work").toFixed(0)} ms of it after the download`;
  report("opening, with every lesson run", opening, "≤ 500 ms", median("shown") <= 500);

  for (const [screen, viewport] of SCREENS) {
    const { page } = await opened("#/guide", viewport);
    await page.waitForTimeout(1000);
    const gaps = await page.evaluate(scrollThrough, PIXELS_A_SECOND);
    const fps = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap);
    const result = `${fps.toFixed(0)} frames/s, longest ${Math.max(...gaps).toFixed(0)} ms`;
    report(`first scroll to the end, ${PIXELS_A_SECOND} px/s, ${screen}`, result, "60 frames/s", fps >= 58);
    await page.close();
  }

  const { page } = await opened("#/guide");
  await page.getByRole("figure", { name: "When the store is down" }).evaluate((part) => part.scrollIntoView());
  await page.waitForTimeout(1500);
  const { fps, text } = await measure(page);
  report("a cluster's figure playing", text, "60 frames/s", fps >= 58);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page.waitForTimeout(1000);
  const idle = await mainThread(page, () => page.waitForTimeout(3000));
  report("no figure in view", `${idle.toFixed(2)} ms/s`, "< 1 ms/s", idle < 1);
});
