import { readFileSync } from "node:fs";
import { expect, expectAccessible, expectFitsPhone, framesRequested, readout, test } from "./fixtures.mjs";
import { clickLabel, openLab } from "./lab-page.mjs";

const read = (path) => readFileSync(path, "utf8");
const STORED = JSON.parse(read("tests/data/stored/lab.json"));
const FLOOD = `rate_limiter:
  default: { rate: 10, burst: 50 }
clients:
  - { name: flood, traffic: steady, traffic_rate: 1000000, requests: 100 }
duration: 2s
`;

test("a scenario plays to its end, with its results and their downloads", async ({ page }) => {
  const lab = await openLab(page);
  await expect(lab.picture).toBeInViewport({ ratio: 1 });
  await lab.write(FLOOD);
  await lab.playToEnd();
  await expect(lab.figure("Accepted")).toHaveText("50");
  await expect(lab.picture).toHaveAccessibleName(/Rejected by the default limit: 50/);
  await expect(lab.main.getByText("Of 100 requests, 50 passed")).toHaveCount(1);
  await expect(lab.main.locator(".lab-limits")).toContainText("one every 100 ms");
  await expect(lab.figure("Rejection rate")).toHaveText("50%");
  await expect(lab.main.locator("tr", { hasText: "flood" }).first().locator("td")).toHaveText(["none", "100", "50", "50", "0", "50%", "2", "0 ms", "0 ms"]);
  expect(await framesRequested(page)).toBe(0);

  expect(JSON.parse((await lab.download(lab.button("JSON"))).text)).toMatchObject({ sent: 100, rejected: 50 });
  expect((await lab.download(lab.button("CSV"))).text).toMatch(/^groups,flood,,100,50,/m);
  expect(await lab.download(lab.button("Download"))).toEqual({ name: "scenario.yaml", text: FLOOD });
});

test("a request is picked by keyboard or pointer, for its response and record", async ({ page }) => {
  const lab = await openLab(page);
  await lab.write(FLOOD);
  await lab.playToEnd();
  const [response, record] = [".response pre", ".record pre"].map((part) => lab.main.locator(part));
  await expect(response).toContainText("HTTP/1.1 429 Too Many Requests\nX-RateLimit-Limit: 50");
  await lab.button("‹ Previous request").press("Enter");
  await expect(response).toContainText("200 OK");
  await expect(record).toContainText('"last_updated": "2026-01-01T00:00:00.000Z"');
  await lab.field("IETF headers").check();
  await expect(response).toContainText('RateLimit-Policy: "default";q=50;w=5');

  await lab.field("Speed").selectOption("1×");
  await lab.write("rate_limiter: { default: { rate: 100 } }\nclients: [{ name: stream, traffic: steady, traffic_rate: 50 }]");
  await expect.poll(() => lab.count("Accepted")).toBeGreaterThan(50);
  await clickLabel(page, "service", { x: -80, y: 0 });
  await expect(lab.main.locator(".lab-caption")).toHaveText(/^Request \d+ at .* from stream to \/: accepted\.$/);
  await expect(lab.button("Play")).toBeVisible();
  expect(await framesRequested(page)).toBe(0);
});

test("a condition is set by a control, and a route that nothing reaches is warned of", async ({ page }) => {
  const lab = await openLab(page);
  await lab.write(FLOOD);
  await lab.button("Limits").click();
  await lab.field("Only when").fill("method: POST");
  await page.keyboard.press("Enter");
  await expect(lab.editor).toHaveValue(/when: \{ method: POST \}/);
  await expect(lab.main.locator(".lab-limits")).toContainText("only when the method is POST");
  await lab.playToEnd();
  await expect(lab.figure("Accepted")).toHaveText("100");

  await lab.write("rate_limiter: { routes: { '~ ^/api': { rate: 1 }, /api/users: { rate: 2 } } }");
  await expect(lab.main.getByText("No request reaches the route “/api/users”")).toBeVisible();
});

test("an error is shown at its line, and the last good scenario runs on", async ({ page }) => {
  const lab = await openLab(page);
  const bomb = "a: &a [x, x, x, x, x, x, x, x]\n" + [..."bcdefghi"].map((name, at) => `${name}: &${name} [${Array(8).fill(`*${"abcdefgh"[at]}`)}]`).join("\n");
  for (const [text, message] of [
    [bomb, /1 MB/],
    ["rate_limiter:\n\tdefault: { rate: 1 }", /Line 2: .*tab/i],
    ["rate_limiter:\n  default:\n    rate: 1\n    rate: 2", /Line 4: .*rate/],
    ["rate_limiter: { default: { rate: 1 } }\nclients: [{ count: 100001 }]", /Line 2: .*100,000/],
    ["rate_limiter:\n  default:\n    brust: 5", /Line 3: .*burst/],
  ]) {
    await lab.editor.fill(text);
    await expect(lab.alert).toHaveText(message);
    await expect(lab.editor).toHaveValue(text);
  }
  await expect(lab.main.locator(".wrong")).toHaveText("brust: 5");
  await lab.button("Go to the line").click();
  expect(await lab.editor.evaluate((area) => area.value.slice(area.selectionStart))).toBe("    brust: 5");
  const before = await lab.count("Accepted");
  await expect.poll(() => lab.count("Accepted")).toBeGreaterThan(before);
  await lab.editor.fill(FLOOD);
  await expect(lab.alert).toHaveCount(0);
});

test("controls rewrite the text, and leave its comments", async ({ page }) => {
  const lab = await openLab(page, "?ready=page-view");
  await lab.button("Limits").click();
  await lab.field("Burst").fill("lots");
  await expect(lab.alert).toHaveText(/Line 5: .*lots/);
  await lab.field("Burst").fill("25");
  await expect(lab.editor).toHaveValue(read("scenarios/page-view.yaml").replace("burst: 5", "burst: 25"));
  await lab.button("Clients").click();
  await lab.field("When rejected").selectOption("Back off");
  await expect(lab.editor).toHaveValue(/requests: 25\n {4}retry: backoff\n/);
  await lab.playToEnd();
  await expect(lab.figure("Accepted")).toHaveText("25");
  await expect(lab.figure("Rejected")).toHaveText("0");

  await lab.field("Scenario").selectOption("api");
  await lab.button("Limits").click();
  await lab.field("Limit to adjust").selectOption("default");
  await expect(lab.field("Burst")).toHaveValue("10");
  await lab.field("Drag: Burst").press("ArrowRight");
  await lab.editor.press("Control+End");
  await lab.editor.pressSequentially("  - name: more\ncount: 2");
  await expect(lab.editor).toHaveValue(read("scenarios/api.yaml").replace("burst: 10", "burst: 12") + "  - name: more\n    count: 2");
  await lab.field("Scenario").selectOption("layers");
  await expect.poll(() => lab.editor.evaluate((area) => area.scrollTop)).toBe(0);
});

test("a draft survives a reload, a link, and an edit to a ready scenario", async ({ page }) => {
  let lab = await openLab(page);
  await lab.editor.fill("# First");
  await lab.editor.fill("# Mine\nrate_limiter: [");
  await expect(lab.main.getByRole("option", { name: /^Draft/ })).toHaveText(["Draft 1: Mine"]);
  await page.reload();
  await expect(lab.editor).toHaveValue("# Mine\nrate_limiter: [");

  lab = await openLab(page, `?s=${STORED.links[0].s}`);
  await expect(lab.editor).toHaveValue(STORED.links[0].text);
  await lab.field("Scenario").selectOption("jitter");
  await lab.write(FLOOD);
  await lab.field("Scenario").selectOption("Draft 1: Mine");
  await expect(lab.editor).toHaveValue("# Mine\nrate_limiter: [");

  page.once("dialog", (dialog) => dialog.accept());
  await lab.button("Delete").click();
  await expect(lab.editor).toHaveValue(FLOOD);
  await expect(lab.main.getByRole("option", { name: /^Draft/ })).toHaveText(["Draft 2"]);
});

test("drafts that were stored open, and storage that is full is owned up to", async ({ page }) => {
  await page.addInitScript((storage) => {
    Object.assign(localStorage, storage);
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  }, STORED.storage);
  const lab = await openLab(page);
  await expect(lab.editor).toHaveValue(STORED.storage["ratelab.lab.draft.1"]);
  await lab.editor.fill(FLOOD);
  await expect(lab.alert).toContainText("won’t keep the draft");
  page.once("dialog", (dialog) => dialog.dismiss());
  await lab.field("Scenario").selectOption("jitter");
  await expect(lab.editor).toHaveValue(FLOOD);
});

test("a link and an iframe carry the scenario, and a damaged link says so", async ({ page, context, site }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const lab = await openLab(page);
  await lab.write(FLOOD);
  await lab.button("Copy link").click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await lab.button("Embed").click();
  const tag = await lab.main.getByText("<iframe").textContent();
  await page.evaluate(() => localStorage.clear());

  const other = await context.newPage();
  await other.goto(link);
  await expect(other.getByLabel("Scenario, in YAML")).toHaveValue(FLOOD);
  await other.goto(link.slice(0, -9));
  await expect(other.getByText("cut short")).toBeVisible();

  const documented = read("docs/lab.md").match(/<div.*<\/div>/s)[0].replace("https://example.com/ratelab/", site.url);
  await other.setContent(tag + documented);
  const [own, ready] = [0, 1].map((index) => other.frameLocator("iframe").nth(index).locator(".lab-embed"));
  await expect(readout(own, "Rejected")).toHaveText("50");
  await expect(own.locator("textarea")).toHaveCount(0);
  await expect(ready.getByRole("button", { name: "Store outage" })).toBeVisible();
  for (const width of [1280, 680, 600, 500, 360]) {
    await other.setViewportSize({ width, height: 1600 });
    for (const frame of [own, ready]) {
      for (const spacing of ["0", "2px"]) {
        await frame.evaluate((card, spacing) => card.querySelectorAll("*").forEach((part) => (part.style.letterSpacing = spacing)), spacing);
        await expect.poll(() => frame.evaluate((card) => card.offsetHeight - innerHeight)).toBe(0);
        expect(await frame.evaluate((card) => card.scrollHeight - card.clientHeight)).toBe(0);
      }
    }
  }
});

test("a file is opened or dropped, and a log or one that is too large is refused", async ({ page }) => {
  const lab = await openLab(page);
  const open = (name, buffer) => lab.main.locator("[type=file]").setInputFiles({ name, mimeType: "text/yaml", buffer });
  const routes = read("tests/data/policies/routes.yaml");
  await open("routes.yaml", Buffer.from("\uFEFF" + routes.replaceAll("\n", "\r\n")));
  await expect(lab.editor).toHaveValue(routes);
  await expect(lab.main.getByText("stand-ins test each limit")).toBeVisible();
  await open("huge.yaml", Buffer.alloc(2 ** 20 + 1, "#"));
  await expect(lab.alert).toHaveText(/huge\.yaml.*1 MB/);
  await open("access.LOG", Buffer.from("192.0.2.1 - -"));
  await expect(lab.alert).toHaveText(/access\.LOG.*goes in Replay/);
  await expect(lab.editor).toHaveValue(routes);

  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "flood.yaml"));
    return data;
  }, FLOOD);
  await lab.picture.dispatchEvent("drop", { dataTransfer });
  await expect(lab.editor).toHaveValue(FLOOD);
});

test("HTML in a name or a body stays text", async ({ page }) => {
  const lab = await openLab(page);
  const html = "<img src=x onerror=alert(1)>";
  await lab.write(`# ${html}
rate_limiter:
  layers: [{ name: "${html}", rate: 1, response: { body: { message: "${html}" } } }]
clients: [{ name: "${html}", traffic: steady, traffic_rate: 9 }]`);
  await expect(lab.main.locator(".response pre")).toContainText(`"message": "${html}"`);
  await expect(lab.main.locator(".record pre")).toContainText(html);
  await expect(lab.main.locator("tbody th").first()).toHaveText(html);
  await lab.button("Export for nginx").click();
  await expect(lab.main.locator(".exports pre")).toContainText("limit_req_zone");
  await expect(lab.main.locator("img")).toHaveCount(0);
});

test("a long run goes to the worker, and can be cancelled", async ({ page }) => {
  const lab = await openLab(page);
  const hourly = (hours) => `rate_limiter: { default: { rate: 1, burst: 1 } }\nclients: [{ traffic: steady, traffic_rate: 2 }]\nduration: ${hours}h`;
  await lab.write(hourly(130_000));
  await lab.button("Run to the end").click();
  await expect.poll(() => lab.main.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
  await lab.button("Cancel").click();
  await expect(lab.main.getByRole("progressbar")).toBeHidden();

  await lab.write(hourly(10));
  await lab.button("Run to the end").click();
  await expect(lab.main.getByRole("heading", { name: "The whole run" })).toBeVisible();
  await expect(lab.main.locator(".lab-summary")).toHaveText("Of 72,000 requests, 36,000 passed and 36,000 (50%) were rejected.");
  await lab.button("Restart").click();
  await expect(lab.main.getByRole("heading", { name: "Results so far" })).toBeVisible();
});

test("it is accessible, fits a phone, and starts paused with reduced motion", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const lab = await openLab(page, "?ready=layers");
  await lab.button("Play").click();
  await expect.poll(() => lab.count("Accepted")).toBeGreaterThan(0);
  for (const name of ["Pause", "Limits", "Embed", "Export for Redis"]) await lab.button(name).click();
  await lab.editor.fill(read("scenarios/layers.yaml").replace("rate_limiter", "ratelimiter"));
  await expect(lab.alert).toContainText(["Line 4", "line 4"]);
  await expectAccessible(page);
  await expectFitsPhone(page);
  await page.getByRole("link", { name: "Gate" }).click();
  await expect(lab.editor).toHaveCount(0);
});
