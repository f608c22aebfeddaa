import { readFileSync } from "node:fs";
import { serve } from "../support/server.mjs";
import { expect, expectAccessible, framesRequested, readout, test as base } from "./fixtures.mjs";

const QUIET = 'traffic="none" rate="1/h" burst="10" speed="1"';
const STRICT = (origin) => `default-src 'none'; script-src ${origin} 'wasm-unsafe-eval'; connect-src ${origin}`;

const test = base.extend({
  /** Opens a page on another origin that holds `body` and loads the element. */
  host: async ({ page, site }, use) => {
    const headers = {};
    const host = await serve("tests/data", { reply: (answer) => Object.assign(answer.headers, headers) });
    await use(async (body, { policy, from = site.url } = {}) => {
      if (policy) headers["content-security-policy"] = policy;
      const script = `<script type="module" src="${from}ratelab.js"></script>`;
      host.pages["index.html"] = `<!doctype html><html lang="en"><title>Host</title>${script}<main><h1>Host</h1><h2>Limits</h2>${body}</main>`;
      await page.goto(host.url);
      return page.locator("rate-lab");
    });
    host.close();
  },
});

const stats = (element) => element.evaluate((one) => one.stats);
const set = (element, name, value) => element.evaluate((one, pair) => one.setAttribute(...pair), [name, value]);

test("methods, stats and live attributes", async ({ host }) => {
  const element = await host(`<rate-lab ${QUIET} paused></rate-lab>`);
  await element.evaluate((one) => one.send(12));
  await expect.poll(() => stats(element)).toEqual({ accepted: 10, delayed: 0, rejected: 2, tokens: 0, throughput: 10, limits: [{ remaining: 0, capacity: 10 }] });
  expect(await element.evaluate((one) => (one.send(1_000_000), one.stats.rejected))).toBe(1_000_002);
  await element.evaluate((one) => one.reset());
  await set(element, "burst", "3");
  await expect(readout(element, "Tokens")).toHaveText("3/3");
  await element.evaluate((one) => one.play());
  await expect(element.getByRole("button", { name: "Pause" })).toBeVisible();
  await element.evaluate((one) => one.pause());
  await expect(element.getByRole("button", { name: "Play" })).toBeVisible();
  await set(element, "view", "compare");
  await expect(element.getByRole("group")).toHaveCount(6);
  await expect(element.evaluate((one) => one.send(-1))).rejects.toThrow("send: “-1” must be at least 0");
});

test("children may come and change late, and a plan is a tab", async ({ host, page }) => {
  const element = await host('<rate-lab traffic="none" paused></rate-lab>');
  await expect(readout(element, "Tokens")).toBeVisible();
  await element.evaluate((one) => {
    one.innerHTML = `<rate-limit plan="Free" rate="20/min"></rate-limit><rate-limit plan="<i>Pro" rate="50/min" label="<b>Chat"></rate-limit>
      <rate-limit rate="1000/min" unit="tokens" cost="300"></rate-limit>`;
  });
  await expect(element.getByRole("tab")).toHaveText(["Free", "<i>Pro"]);
  const left = async () => (await stats(element)).limits.map(({ remaining, capacity }) => `${remaining}/${capacity}`).join();
  await element.evaluate((one) => one.send(4));
  expect(await left()).toBe("17/20,100/1000");
  await expect(element.getByText("429 · needs 300 tokens · retry in 12 s")).toBeVisible();
  await expect(element.getByText("1 s here is 5 s")).toBeVisible();
  await set(page.locator("rate-limit").first(), "burst", "many");
  await expect(element.getByRole("alert")).toContainText("number 1: burst: “many”");
  await set(page.locator("rate-limit").first(), "burst", "5");
  await expect.poll(left).toBe("5/5,100/1000");
  await element.getByRole("tab", { name: "Pro" }).click();
  await expect(element.getByText("<b>Chat", { exact: true })).toBeVisible();
  expect([await left(), await element.getAttribute("plan"), (await element.boundingBox()).height]).toEqual(["50/50,1000/1000", "<i>Pro", 420]);
  await expectAccessible(page);
});

test("the manifest lists the attributes that are observed", async ({ host, page }) => {
  await host("");
  const [{ declarations }] = JSON.parse(readFileSync("web/custom-elements.json", "utf8")).modules;
  const observed = await page.evaluate(() => customElements.get("rate-lab").observedAttributes);
  expect(declarations[0].attributes.map(({ name }) => name).sort()).toEqual(observed.sort());
});

test("many share one download, and a bad attribute and a key affect only their own", async ({ host, page }) => {
  const fetched = [];
  page.on("request", (request) => request.url().endsWith(".wasm") && fetched.push(request.url()));
  const elements = await host(`<rate-lab ${QUIET}></rate-lab><rate-lab traffic="none" rate="<i>x" view="big"></rate-lab>`);
  const [good, bad] = [elements.first(), elements.last()];
  await expect(bad.getByRole("alert")).toContainText(/rate: “<i>x” is not a rate[^]*view: “big” is not one of gate, compare/);
  await expect(good.getByRole("alert")).toBeEmpty();
  await page.evaluate(() => addEventListener("keydown", ({ key }) => (document.title += key)));
  await page.keyboard.press("b");
  await good.getByRole("img").click();
  await page.keyboard.press("b");
  await expect(readout(good, "Rejected")).toHaveText("5");
  expect(await stats(bad)).toMatchObject({ accepted: 0 });
  expect(await page.title()).toBe("Hostb");
  expect(fetched).toHaveLength(1);
});

test("it loads near the viewport, keeps its height, and rests off screen", async ({ host, page }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url().split("/").at(-1)));
  const element = await host('<div style="height: 3000px"></div><rate-lab></rate-lab>');
  expect(await framesRequested(page)).toBe(0);
  expect(fetched).toEqual(["", "ratelab.js"]);
  const { height } = await element.boundingBox();
  await element.scrollIntoViewIfNeeded();
  await expect(readout(element, "Accepted")).toHaveText(/^[1-9]/);
  expect([height, (await element.boundingBox()).height]).toEqual([420, 420]);
  await page.evaluate(() => scrollTo(0, 0));
  await expect.poll(() => framesRequested(page)).toBe(0);
});

test("each view fits every width from 300 px, and passes axe", async ({ host, page }) => {
  const busy = 'algorithm="leaky-bucket" rate="50000" traffic="steady" traffic-rate="100000"';
  const elements = await host(`<rate-lab ${busy}></rate-lab><rate-lab ${busy} view="meter"></rate-lab><rate-lab ${busy} view="compare"></rate-lab>`);
  await page.setViewportSize({ width: 1280, height: 3000 });
  await expect(readout(elements.last(), "Rejected")).toHaveText(/,/);
  await elements.evaluateAll((all) => all.forEach((one) => one.pause()));
  for (const width of [300, 360, 605, 606, 800, 945, 946, 1200]) {
    await page.locator("main").evaluate((main, pixels) => (main.style.width = `${pixels}px`), width);
    const clipped = await page.locator(".widget, .readouts, .panel, .counts").evaluateAll((boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight).map((box) => box.className),
    );
    expect(clipped, `at ${width} px`).toEqual([]);
  }
  await expectAccessible(page);
});

test("it follows the host's dark switch, else the system's, and takes custom colours", async ({ host, page }) => {
  const element = await host("<rate-lab paused></rate-lab>");
  const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(25, 30, 38)"];
  const expectGround = (colour) => expect(element.locator("[part=widget]")).toHaveCSS("background-color", colour);
  const switches = [
    ["body", "data-md-color-scheme", "slate"],
    ["html", "data-theme", "dark"],
    ["body", "data-theme", "dark"],
    ["html", "data-bs-theme", "dark"],
    ["main", "data-bs-theme", "dark"],
    ["html", "style", "color-scheme: dark"],
    ["main", "style", "color-scheme: dark"],
    ...["dark", "coal", "navy", "ayu"].map((name) => ["html", "class", name]),
  ];
  for (const [tag, name, value] of switches) {
    await set(page.locator(tag), name, value);
    await expectGround(DARK);
    await page.locator(tag).evaluate((one, attribute) => one.removeAttribute(attribute), name);
    await expectGround(LIGHT);
  }
  await page.emulateMedia({ colorScheme: "dark" });
  await expectGround(DARK);
  await set(page.locator("html"), "style", "color-scheme: light");
  await expectGround(LIGHT);
  await set(page.locator("html"), "style", "");
  await expectGround(DARK);
  await set(element, "theme", "light");
  await expectGround(LIGHT);

  await page.addStyleTag({ content: "rate-lab { --ratelab-token: #f0f } rate-lab::part(limit) { color: #123 }" });
  await expect(element.locator("[part=limit]")).toHaveCSS("color", "rgb(17, 34, 51)");
  const hasMagenta = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).includes(0xffff00ff);
  };
  await expect.poll(() => element.locator("canvas").last().evaluate(hasMagenta)).toBe(true);
});

test("it runs under a strict CSP, from a host that mislabels wasm", async ({ host }) => {
  const reply = (answer) => answer.name.endsWith(".wasm") && (answer.headers["content-type"] = "text/plain");
  const cdn = await serve("dist", { base: "/v1/", reply });
  const element = await host("<rate-lab></rate-lab>", { from: cdn.url, policy: STRICT(new URL(cdn.url).origin) });
  await expect(readout(element, "Accepted")).toHaveText(/^[1-9]/);
  await expect(element.locator("[part=widget]")).toHaveCSS("display", "flex");
  cdn.close();
});

test("where wasm is blocked it says so, and keeps its fallback content", async ({ host, site }) => {
  const policy = STRICT(new URL(site.url).origin).replace("'wasm-unsafe-eval'", "");
  const element = await host("<rate-lab><p>100 a minute</p></rate-lab>", { policy });
  await expect(element.getByText("Ratelab could not load its WebAssembly")).toBeVisible();
  await expect(element.getByText("100 a minute")).toBeVisible();
});

test("adding and removing it 200 times leaks nothing", async ({ host, page, context, site }) => {
  await host("");
  const devtools = await context.newCDPSession(page);
  const heldAfter = async (times) => {
    const wasmBytes = await page.evaluate(
      async ([times, module]) => {
        for (let time = 0; time < times; time++) {
          const element = document.createElement("rate-lab");
          element.setAttribute("view", ["gate", "compare", "meter"][time % 3]);
          await new Promise((ready) => (element.addEventListener("ready", ready), document.body.append(element)));
          await new Promise(requestAnimationFrame);
          element.remove();
        }
        await new Promise((settled) => setTimeout(settled, 100));
        return (await (await import(module)).default()).memory.buffer.byteLength;
      },
      [times, `${site.url}element.js`],
    );
    for (let pass = 0; pass < 3; pass++) await devtools.send("HeapProfiler.collectGarbage");
    return { wasmBytes, ...(await devtools.send("Memory.getDOMCounters")) };
  };
  const before = await heldAfter(20);
  const after = await heldAfter(200);
  for (const [name, count] of Object.entries(after)) expect(count, name).toBeLessThanOrEqual(before[name]);
  expect(await framesRequested(page)).toBe(0);
});
