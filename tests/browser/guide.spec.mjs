import { expect, expectAccessible, expectFitsPhone, framesRequested, readout, test } from "./fixtures.mjs";
import { expectGuideResumes } from "./guide-page.mjs";

const LESSONS = 17;
const figure = (page, name) => page.getByRole("figure", { name });
const contents = (page) => page.getByRole("navigation", { name: "Contents" });
const top = async (part) => Math.round((await part.boundingBox()).y);
const pageHeight = (page) => page.evaluate(() => document.documentElement.scrollHeight);

/** Opens a lesson, and gives its figure, in view. */
async function openFigure(page, slug) {
  await page.goto(`#/guide/${slug}`);
  const shown = page.locator(`section:has(#guide-${slug}) figure`);
  await shown.evaluate((part) => part.scrollIntoView());
  await expect(shown.locator("canvas").first()).toBeAttached();
  return shown;
}

async function buildEveryFigure(page) {
  for (const part of await page.locator(".guide .card").all()) {
    await part.evaluate((part) => part.scrollIntoView());
    await expect(part.locator('.stage[aria-label="Loading"]:visible')).toHaveCount(0);
    await expect(part.locator("canvas").first()).toBeAttached();
  }
}

test("each lesson has a question, a figure and an address that scrolls to it", async ({ page }) => {
  await page.goto("#/guide/retry-storms");
  const heading = page.getByRole("heading", { name: "Why do retries fail together?" });
  await expect(heading).toBeFocused();
  await expect.poll(() => top(heading)).toBe(24);
  await expect(page.getByRole("figure")).toHaveCount(LESSONS);

  for (const link of await contents(page).getByRole("link").all()) {
    const address = await link.getAttribute("href");
    await link.click();
    const title = page.locator(`h2:has(a[href="${address}"])`);
    await expect(title).toContainText("?");
    await expect.poll(() => top(title)).toBe(24);
    await expect(link).toHaveAttribute("aria-current", "location");
    expect(new URL(page.url()).hash).toBe(address);
  }
});

test("the address follows the reader, and its link still goes to the lesson's start", async ({ page }) => {
  await page.goto("#/guide");
  await figure(page, "Layered limits").evaluate((part) => part.scrollIntoView());
  await expect(page).toHaveURL(/#\/guide\/layers$/);
  await contents(page).getByRole("link", { name: "Layered limits" }).click();
  await expect.poll(() => top(page.locator("#guide-layers"))).toBe(24);
});

test("an address that names no lesson says so", async ({ page }) => {
  await page.goto("#/guide/<b>nonsense");
  await expect(page.getByRole("alert").filter({ hasText: "is not a lesson" })).toContainText("nonsense");
  await contents(page).getByRole("link", { name: "Why limit" }).click();
  await expect(page.getByText("is not a lesson")).toHaveCount(0);
});

test("a figure plays the trial that is chosen, to the numbers in the prose, and then again", async ({ page }) => {
  const overflow = await openFigure(page, "overflow");
  await expect(page.getByText("50 get through")).toBeVisible();
  await expect(readout(overflow, "Rejected")).toHaveText("50");
  await expect(readout(overflow, "Accepted")).toHaveText("50");
  await expect(readout(overflow, "Accepted")).toHaveText("0");

  const queue = overflow.getByRole("button", { name: "At once, with a queue" });
  await queue.focus();
  await page.keyboard.press("Enter");
  await expect(queue).toHaveAttribute("aria-pressed", "true");
  await expect(readout(overflow, "Delayed")).toHaveText("50");
  await expect(readout(overflow, "Rejected")).toHaveText("0");
});

test("the responses are those of the running trial", async ({ page }) => {
  const responses = await openFigure(page, "reading-a-429");
  await responses.getByRole("button", { name: "Told to wait 0 s" }).click();
  await expect(responses.getByText("429 Too Many Requests")).toContainText("Retry-After: 0");
  await expect(responses.getByText("200 OK")).toContainText("X-RateLimit-Limit: 10");
});

test("the chosen trial opens in the Lab, and Back returns to its lesson", async ({ page }) => {
  const keys = await openFigure(page, "keys");
  await keys.getByRole("button", { name: "One for each user" }).click();
  await keys.getByRole("link", { name: "Open in the Lab" }).click();
  await expect(page.getByRole("textbox", { name: "Scenario" })).toHaveValue(/key: user, rate: 1, burst: 5/);
  await page.goBack();
  await expect(page).toHaveURL(/#\/guide\/keys\?variant=3$/);
  await expect(figure(page, "Choosing a key")).toBeInViewport();

  const classroom = page.getByRole("listitem").filter({ hasText: "one room locked out" });
  await classroom.getByRole("link", { name: "Run it in the Lab" }).click();
  await expect(page.getByRole("textbox", { name: "Scenario" })).toHaveValue(/count: 15/);
});

test("a single limit opens in the gate", async ({ page }) => {
  const rates = await openFigure(page, "rate-and-window");
  await rates.getByRole("button", { name: "rate: 1/2min" }).click();
  await rates.getByRole("link", { name: "Try the limit in the gate" }).click();
  await expect(page.getByRole("textbox", { name: "Refill rate" })).toHaveValue("1/2min");
  await expect(page.locator("#console .limit")).toContainText("one every 2 min");
});

test("a figure is made when it is near, and runs only while it plays in view", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 600 });
  for (const slug of ["burst-and-rate", "several-nodes"]) {
    const shown = await openFigure(page, slug);
    await expect(figure(page, "Monitoring").locator("canvas")).toHaveCount(0);
    await expect.poll(() => framesRequested(page)).toBeGreaterThan(2);
    await shown.getByRole("button", { name: "Pause" }).evaluate((button) => button.click());
    await expect.poll(() => framesRequested(page)).toBe(0);
    await shown.getByRole("button", { name: "Play" }).evaluate((button) => button.click());
    await expect.poll(() => framesRequested(page)).toBeGreaterThan(2);
  }
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await expect.poll(() => framesRequested(page)).toBe(0);
});

test("with reduced motion nothing plays until it is asked to", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const why = await openFigure(page, "why");
  await expect(why.getByRole("img", { name: "visitors: 100% of 200 passed" })).toBeVisible();
  await expect.poll(() => framesRequested(page)).toBe(0);
  await why.getByRole("button", { name: "Play" }).click();
  await expect.poll(() => framesRequested(page)).toBeGreaterThan(2);
});

test("nothing shifts as figures are made and trials are chosen, on a desktop or a phone", async ({ context }) => {
  for (const width of [1280, 360]) {
    const page = await context.newPage();
    await page.setViewportSize({ width, height: 740 });
    await page.goto("#/guide");
    await expect(page.getByRole("figure")).toHaveCount(LESSONS);
    const before = await pageHeight(page);
    await buildEveryFigure(page);
    await page.locator(".guide-trials li:last-child button").evaluateAll((all) => all.forEach((last) => last.click()));
    await expect(page.locator('.guide-trials li:last-child [aria-pressed="true"]')).toHaveCount(LESSONS);
    expect(await pageHeight(page)).toBe(before);
    await expectFitsPhone(page);
    await page.close();
  }
});

test("on a phone, each picture and its controls fit one screen, and choosing moves nothing", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("#/guide");
  await expect(page.getByRole("figure")).toHaveCount(LESSONS);
  for (const shown of await page.getByRole("figure").all()) {
    await shown.locator(".guide-player").evaluate((part) => part.scrollIntoView());
    const before = await page.evaluate(() => scrollY);
    await shown.locator(".guide-choice button").last().click();
    await expect(shown.getByRole("link", { name: "Open in the Lab" })).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => scrollY)).toBe(before);
  }
});

test("a lesson has its own title, and its link carries the variant", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const nodes = await openFigure(page, "several-nodes");
  await nodes.getByRole("button", { name: "One Lua script" }).click();
  await expect(page).toHaveTitle("Several nodes · Guide · Ratelab");
  await page.locator("section:has(#guide-several-nodes)").getByRole("button", { name: "Copy link" }).click();
  const other = await context.newPage();
  await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(other.getByRole("button", { name: "One Lua script" })).toHaveAttribute("aria-pressed", "true");
  await expect(figure(other, "Several nodes").locator("figcaption .chosen")).toContainText("20/s with a burst of 10");
});

test("Back from the Lab and a reload both return to the variant and the place", async ({ page, site }) => {
  await expectGuideResumes(page, site);
});

test("the whole page is accessible", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto("#/guide");
  await expect(page.getByRole("figure")).toHaveCount(LESSONS);
  await buildEveryFigure(page);
  await expectAccessible(page);
});

test("the gate page and the element fetch none of it", async ({ page, request }) => {
  const fetched = new Set(["element_bg.wasm"]);
  page.on("response", (response) => fetched.add(response.url()));
  await page.goto("#/");
  await expect(readout(page, "Accepted")).not.toHaveText("0");
  const holdsProse = async (url) => (await (await request.get(url)).body()).includes("Why turn anyone away?");
  for (const url of fetched) expect(await holdsProse(url), url).toBe(false);
  expect(await holdsProse("guide_bg.wasm")).toBe(true);
});
