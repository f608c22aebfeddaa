import { expect, expectAccessible, expectFitsPhone, test } from "./fixtures.mjs";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const editor = (page) => page.getByRole("textbox", { name: "Scenario" });

test("a spike is charted as goodput and latency, and told in a sentence", async ({ page }) => {
  await page.goto("#/lab?ready=spike&paused");
  await button(page, "Run to the end").click();
  await expect(page.locator(".lab-caption")).toContainText(/timed out, and it did the work for [\d,]+ of those anyway/);
  await expect(page.getByRole("img", { name: /^Goodput over time.* and 0 at the end/ })).toBeVisible();
  await expect(page.getByRole("img", { name: /^The p99 latency over time/ })).toBeVisible();
});

test("a batch says how long it takes, and a range finds its workers and writes them in", async ({ page }) => {
  await page.goto("#/lab?ready=batch&paused");
  await expect(page.locator(".lab-caption")).toContainText("The work was done in 5 h");
  await page.getByLabel("From", { exact: true }).fill("two");
  await button(page, "Try them").click();
  await expect(page.locator(".lab-range [role=alert]")).toContainText("“two” is not a number");
  await page.getByLabel("From", { exact: true }).fill("2");
  await button(page, "Try them").click();
  await expect(page.locator(".lab-range tbody th").last()).toHaveText("32");

  const best = page.locator(".lab-range .best button");
  const workers = await best.textContent();
  expect(Number(workers)).toBeGreaterThanOrEqual(17);
  await best.click();
  await expect(editor(page)).toHaveValue(new RegExp(`in_flight: ${workers},`));
  await expect(best).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator(".lab-caption")).toContainText("The work was done in 2 h");
  await expectAccessible(page);
  await expectFitsPhone(page);

  // The results are of another scenario once anything else changes.
  await editor(page).fill((await editor(page).inputValue()).replace("500/min", "100/min"));
  await expect(page.locator(".lab-range table")).toHaveCount(0);
});

test("a service is added and set by its controls", async ({ page }) => {
  await page.goto("#/lab?ready=small-burst&paused");
  await button(page, "Service").click();
  await button(page, "Add a service").click();
  await page.getByLabel("Time for a request").fill("[10ms, 20ms]");
  await expect(editor(page)).toHaveValue(/workers: 8, time: \[10ms, 20ms\]/);
});
