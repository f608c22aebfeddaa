import { readFileSync } from "node:fs";
import { expect, expectAccessible, expectFitsPhone, framesRequested, readout, test } from "./fixtures.mjs";
import { QUIET, button, enter, expectCounts, field, open, panel } from "./gate-page.mjs";

const TITLES = ["Token Bucket", "Leaky Bucket", "Fixed Window", "Sliding Window Log", "Sliding Window Counter", "GCRA"];

test("it opens playing at 10 and 5 a second, whole on the first screen, and accepts and rejects", async ({ page }) => {
  await open(page, "./");
  await expect(field(page, "Capacity")).toHaveValue("10");
  await expect(field(page, "Refill rate")).toHaveValue("5/s");
  await expect(readout(page, "Accepted")).toHaveText(/^[1-9]/);
  await expect(readout(page, "Rejected")).toHaveText(/^[1-9]/);
  await expect(readout(page, "Tokens")).toHaveText(/^\d+\/10$/);
  await expect(readout(page, "Throughput")).toHaveText(/^\d+\/sec$/);
  await expect(page.locator("#console")).toBeInViewport({ ratio: 1 });
  await expect(page.locator("#console").getByRole("slider", { name: /^Drag/ })).toHaveCount(3);
  const stageHeight = async () => (await page.locator("#console .gate .stage").boundingBox()).height;
  expect(await stageHeight()).toBeGreaterThan(400);
  await page.setViewportSize({ width: 1920, height: 1080 });
  expect(await stageHeight()).toBeGreaterThan(700);
  await expect(page.locator(".panel h3")).toHaveText(TITLES);
});

test("Burst, Send and Reset count exactly, at the gate and in every panel", async ({ page }) => {
  await open(page, QUIET);
  await button(page, "Burst").click();
  await expectCounts(page, { Accepted: 10, Rejected: 5, Tokens: "0/10" });
  await button(page, "Send").click();
  await expectCounts(page, { Rejected: 6 });
  for (const title of TITLES) {
    const counts = title === "Leaky Bucket" ? [11, 5, 1] : [10, 6, 10];
    await expect(panel(page, title).locator(".counts dd")).toHaveText(counts.map(String));
  }
  await expect(page.locator(".difference")).toHaveText("Of 16, the leaky bucket passed 11, and the sliding window log only 10.");
  await button(page, "Reset").click();
  await expectCounts(page, { Accepted: 0, Rejected: 0, Tokens: "10/10" });
});

test("keys act, but not in a field or with a modifier", async ({ page }) => {
  await open(page, QUIET);
  for (const key of ["Alt+b", "Control+b", "Meta+b"]) await page.keyboard.press(key);
  await field(page, "Capacity").press("b");
  await field(page, "Capacity").fill("10");
  await page.locator("h1").first().click();
  await page.keyboard.press("Space");
  await expect(button(page, "Play")).toBeVisible();
  await page.keyboard.press("b");
  await expectCounts(page, { Accepted: 10, Rejected: 5 });
  await page.keyboard.press("r");
  await expectCounts(page, { Accepted: 0 });
  await page.keyboard.press("Space");
  await expect(button(page, "Pause")).toBeVisible();
});

test("controls apply at once, and a copied link starts the same run", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, QUIET);
  await field(page, "Leaky bucket").check();
  await field(page, "Drag: Queue size").fill("3");
  await expect(field(page, "Queue size")).toHaveValue("4");
  await enter(page, "Drain rate", "2/day");
  await expect(page).toHaveURL(/#\/\?algorithm=leaky-bucket&rate=2\/day&burst=4&traffic=none/);
  await button(page, "Burst").click();
  await enter(page, "Queue size", "many");
  await button(page, "Share").click();
  await button(page, "Copy link").click();
  const other = await context.newPage();
  await open(other, await page.evaluate(() => navigator.clipboard.readText()));
  await expect(field(other, "Queue size")).toHaveValue("4");
  await expectCounts(other, { Accepted: 1, Delayed: 4, Rejected: 1 });
});

for (const stored of JSON.parse(readFileSync("tests/data/stored/gate-links.json", "utf8"))) {
  test(`a stored link gives the run that it always did: ${stored.link}`, async ({ page }) => {
    await open(page, `${stored.link}&paused`);
    await expect(page.locator("#console .limit")).toHaveText(stored.limit);
    await expect(page.locator("#console").getByRole("alert")).toBeEmpty();
    await button(page, "Step").evaluate((step) => Array.from({ length: 40 }, () => step.click()));
    await expect(page.locator("#console :is(.accepted, .delayed, .rejected) > dd")).toHaveText(stored["after 40 steps"]);
  });
}

test("a bad value is named, stays as typed, and the run goes on", async ({ page }) => {
  await open(page, "#/?rate=<b>fast</b>&brust=3&traffic=steady");
  const alert = page.locator("#console").getByRole("alert");
  await expect(alert).toContainText("Refill rate (rate): “<b>fast</b>” is not a rate");
  await expect(alert).toContainText("“brust” is not one of");
  await enter(page, "Refill rate", "20");
  await enter(page, "Capacity", "-1");
  await expect(page.locator("#console .headline")).toHaveText("20 a second, up to 10 at once");
  await expect(alert).toHaveText("Capacity (burst): “-1” must be at least 0");
  await expect(field(page, "Capacity")).toHaveValue("-1");
  await expect(field(page, "Capacity")).toHaveAttribute("aria-invalid", "true");
  await expect(readout(page, "Accepted")).not.toHaveText(await readout(page, "Accepted").textContent());
  await expectAccessible(page);
});

test("a request, picked by keyboard or pointer, shows its reason and its response", async ({ page }) => {
  await open(page, "#/?burst=1&traffic=steady&traffic-rate=12.5&paused");
  const inspector = page.locator("#console .inspector");
  await button(page, "Step").click();
  await button(page, "Next request ›").press("Enter");
  await expect(inspector).toContainText("rejected request 2 at 0.08 s: needed 1, had 0.4; a retry passes in 120 ms");
  await expect(inspector.locator(".pseudocode .rejected")).toHaveText("else: rejectretry in 120 ms");
  await expect(inspector).toContainText(/429 Too Many Requests[^]*Retry-After: 1/);
  // The first request is now 80 ms past the gate, on the road.
  const stage = page.locator("#console .gate .stage");
  const { width, height } = await stage.boundingBox();
  await stage.click({ position: { x: width / 2 + 45, y: height * 0.75 } });
  await expect(inspector).toContainText("accepted request 1 at 0 s: needed 1, had 1; 0 left");
});

test("the timeline rewinds to the counts of that time", async ({ page }) => {
  await open(page, "#/?traffic=steady&traffic-rate=10&speed=10");
  await expect(readout(page, "Rejected")).toHaveText(/^[3-9]\d$/);
  await field(page, "Timeline").fill("50");
  await expect(button(page, "Play")).toBeVisible();
  await expectCounts(page, { Accepted: 34, Rejected: 16, Throughput: "4/sec" });
});

test("one click shows the window edge", async ({ page }) => {
  await open(page, "./");
  await button(page, "Window edge").click();
  await expectCounts(panel(page, "Fixed Window"), { "Most in 2 s": "20" });
  await expectCounts(panel(page, "Sliding Window Log"), { "Most in 2 s": "10" });
  await expect(page.locator(".difference")).toContainText("the fixed window passed 20: twice the limit");
});

test("it asks for no frames while paused, and paints nothing that is off screen", async ({ page }) => {
  await open(page, "./");
  expect(await framesRequested(page)).toBeGreaterThan(3);
  const picture = panel(page, "GCRA").getByRole("img");
  const pixels = () => picture.locator("canvas").evaluateAll((all) => all.map((canvas) => canvas.toDataURL()));
  await expect(picture).toHaveAccessibleName(/^GCRA: [1-9]\d* accepted/);
  const [before, words] = [await pixels(), await picture.getAttribute("aria-label")];
  await expect(picture).not.toHaveAccessibleName(words);
  expect(await pixels()).toEqual(before);
  await button(page, "Pause").click();
  await expect.poll(() => framesRequested(page)).toBe(0);
});

test("with reduced motion it starts paused", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await open(page, "./");
  await expect(button(page, "Play")).toBeVisible();
});

test("it passes axe and fits a phone, with each drawer open", async ({ page }) => {
  await open(page, "#/?algorithm=leaky-bucket&traffic=steady&traffic-rate=100000");
  await button(page, "Step").click();
  for (const drawer of ["More", "Share", "Over time"]) {
    await button(page, drawer).click();
    await expectAccessible(page);
    await expectFitsPhone(page);
  }
});


test("after a click, keys drive the run; after Tab, Space presses the button", async ({ page }) => {
  await open(page, QUIET);
  await button(page, "Burst").click();
  await expectCounts(page, { Rejected: 5 });
  await page.keyboard.press("Space");
  await expect(button(page, "Play")).toBeVisible();
  await expectCounts(page, { Rejected: 5 });
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await expectCounts(page, { Accepted: 0 });

  await button(page, "Send").click();
  await field(page, "Traffic pattern").click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("r");
  await expectCounts(page, { Accepted: 0 });
  await expect(field(page, "Traffic pattern")).toHaveValue("none");
});

test("the title, the words and the controls follow the algorithm", async ({ page }) => {
  await open(page, "#/gate?traffic=none&speed=3");
  await expect(field(page, "Playback speed").locator(":checked")).toHaveText("3×");
  await field(page, "Fixed window").check();
  await enter(page, "Limit", "100");
  await enter(page, "Window", "15 min");
  await expect(page.locator("#console h1")).toHaveText("Fixed Window Rate Limiter");
  await expect(page.locator("#console .headline")).toHaveText("100 in each 15 min");
  expect(await page.locator("#console").innerText()).not.toMatch(/Capacity|Refill|tokens/i);
  await field(page, "Token bucket").check();
  await enter(page, "Refill rate", "100 per minute");
  await field(page, "Drag: Refill rate").press("ArrowRight");
  await expect(field(page, "Refill rate")).toHaveValue("120 per minute");
});

test("half of a number is not applied", async ({ page }) => {
  await open(page, QUIET);
  await button(page, "Send").click();
  await expectCounts(page, { Tokens: "9/10" });
  await field(page, "Capacity").selectText();
  await page.keyboard.type("20", { delay: 700 });
  await page.keyboard.press("Enter");
  await expectCounts(page, { Tokens: "9/20" });
});

test("the run and its settings outlast the Gate link, the logo, and a visit to the Guide", async ({ page }) => {
  await open(page, QUIET);
  await button(page, "Burst").click();
  await expectCounts(page, { Rejected: 5 });
  await page.getByRole("link", { name: "Gate", exact: true }).click();
  await page.getByRole("link", { name: "Ratelab" }).click();
  await field(page, "Capacity").fill("12");
  await page.getByRole("link", { name: "Guide" }).click();
  await expect(page.locator("#other-pages h1")).toBeVisible();
  await page.goBack();
  await expect(field(page, "Capacity")).toHaveValue("12");
  await expectCounts(page.locator("#console"), { Accepted: 10, Rejected: 5 });
});

test("a rewind past a change takes the controls back too", async ({ page }) => {
  await open(page, "#/?traffic=steady&speed=4");
  await expect(page.locator("#console .timeline p")).toHaveText(/^[2-9] s/);
  await enter(page, "Capacity", "40");
  await field(page, "Timeline").fill("5");
  await expect(field(page, "Capacity")).toHaveValue("10");
  await expect(field(page, "Playback speed")).toHaveValue("4");
  await button(page, "Play").click();
  await expect(field(page, "Capacity")).toHaveValue("40");
});
