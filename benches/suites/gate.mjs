import { mainThread, measure, measureBaseline, withBrowser } from "../support/page.mjs";
import { row } from "../support/row.mjs";

const ELEMENT = (attributes) =>
  `<!doctype html><script type="module" src="ratelab.js"></script><rate-lab ${attributes}></rate-lab>`;
const PLANS = '<rate-lab><rate-limit rate="20/min"></rate-limit><rate-limit rate="40000/min" unit="tokens" cost="500-4000"></rate-limit></rate-lab>';
const pages = {
  "gate.html": ELEMENT('traffic="poisson" traffic-rate="100000"'),
  // Ten small ones, all in view.
  "ten.html": `${ELEMENT("hidden")}<body style="display: grid; grid-template-columns: repeat(5, 1fr); --ratelab-height: 380px">${PLANS.repeat(10)}`,
  "compare.html": ELEMENT('traffic="poisson" traffic-rate="100000" view="compare"'),
};
const HALF_PASSING = (rate) => `rate=${rate / 2}&burst=${rate / 10}&traffic=steady&traffic-rate=${rate}`;

/** Each case: its feature, interface, input, address, what to scroll to, and its share of the baseline. */
const CASES = [
  ["gate", "page", "5/s, the opening traffic", "#/"],
  ["gate", "page", "100,000/s, limit 5/s", "#/?traffic=poisson&traffic-rate=100000"],
  ["gate", "page", "100,000/s, half passing", `#/?${HALF_PASSING(1e5)}`],
  ["comparison", "page", "100,000/s, limit 5/s", "#/?traffic=poisson&traffic-rate=100000", ".panels"],
  ["comparison", "page", "100,000/s, half passing", `#/?${HALF_PASSING(1e5)}`, ".panels"],
  ["over time", "page", "100,000/s, half passing", `#/?${HALF_PASSING(1e5)}&view=over-time`, ".lanes"],
  ["gate", "element", "100,000/s, limit 5/s", "gate.html"],
  ["comparison", "element", "100,000/s, limit 5/s", "compare.html"],
  ["meters", "element", "ten in view, each with two limits", "ten.html", undefined, 2],
];

async function sent(page) {
  const counts = await page.locator("#console :is(.accepted, .rejected) > dd").allTextContents();
  return counts.reduce((sum, count) => sum + Number(count.replaceAll(",", "")), 0);
}

await withBrowser(
  async ({ open }) => {
    const started = async (address, focus) => {
      const page = await open(address);
      await page.locator("canvas").first().waitFor();
      if (focus) await page.locator(focus).evaluate((part) => part.scrollIntoView());
      await page.waitForTimeout(1500);
      return page;
    };

    for (const [feature, via, input, address, focus, most = 1.2] of CASES) {
      // The machine's speed drifts, so this is the median of three pairs, each taken back to back.
      const pairs = [];
      while (pairs.length < 3) {
        const baseline = await measureBaseline(open, 2.5);
        const page = await started(address, focus);
        const ours = await measure(page, 2.5);
        await page.close();
        pairs.push({ ...ours, baseline, ratio: ours.cpu / baseline.cpu });
      }
      const { fps, text, baseline, ratio } = pairs.sort((a, b) => a.ratio - b.ratio)[1];
      const result = `${text} (${ratio.toFixed(2)}×)`;
      const met = fps >= 58 && ratio <= most;
      row({ feature, interface: via, input, result, peer: `baseline: ${baseline.text}`, target: `60 frames/s, ≤ ${most}×`, met });
    }

    for (const [input, query] of [
      ["1,000,000/s, limit 5/s", "traffic=poisson&traffic-rate=1000000"],
      ["1,000,000/s, half passing", HALF_PASSING(1e6)],
    ]) {
      const page = await started(`#/?${query}`);
      const [before, start] = [await sent(page), performance.now()];
      const { text } = await measure(page);
      const pace = ((await sent(page)) - before) / 1000 / (performance.now() - start);
      const pressed = performance.now();
      await page.keyboard.press("Space");
      await page.getByRole("button", { name: "Play" }).first().waitFor();
      const answer = performance.now() - pressed;
      await page.close();
      const result = `${text}, ${pace.toFixed(2)}× real time, answers in ${answer.toFixed(0)} ms`;
      row({ feature: "gate", interface: "page", input, result, target: "real time", met: pace > 0.95 && answer < 200 });
    }

    const paused = await started("#/?paused");
    const idle = await mainThread(paused, () => paused.waitForTimeout(4000));
    row({ feature: "gate", interface: "page", input: "paused", result: `${idle.toFixed(2)} ms/s`, target: "< 1 ms/s", met: idle < 1 });
    await paused.close();

    const memories = (page) =>
      page.addInitScript(() => {
        const instantiate = WebAssembly.instantiateStreaming;
        WebAssembly.instantiateStreaming = async (...inputs) => {
          const made = await instantiate(...inputs);
          window.memory = made.instance.exports.memory;
          return made;
        };
      });
    const hour = await open("#/?traffic=poisson&traffic-rate=1000&rate=500&burst=500&speed=1000", memories);
    const megabytesAt = async (seconds) => {
      await hour.waitForFunction((tenths) => document.querySelector(".timeline input")?.value > tenths, seconds * 10);
      return hour.evaluate(() => window.memory.buffer.byteLength / 1e6);
    };
    const [early, late] = [await megabytesAt(600), await megabytesAt(4200)];
    const result = `${early.toFixed(1)} MB of wasm memory, then ${late.toFixed(1)} MB`;
    row({ feature: "gate", interface: "page", input: "an hour at 1,000/s", result, target: "no growth", met: late <= early * 1.05 });
  },
  { pages },
);
