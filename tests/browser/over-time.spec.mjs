// The view over time, presenting, and saved pictures.
import { readFileSync } from "node:fs";
import { expect, expectAccessible, expectFitsPhone, readout, test } from "./fixtures.mjs";
import { button, enter, field, open } from "./gate-page.mjs";

const EXERCISE = "#/?limit=5&window=10&view=over-time&at=";

/** A point in the row of requests, at a time. */
async function spot(page, seconds) {
  const lanes = page.locator(".lanes");
  await lanes.scrollIntoViewIfNeeded();
  const middle = async (text) => {
    const { x, width } = await lanes.getByText(text, { exact: true }).boundingBox();
    return x + width / 2;
  };
  const [ten, twenty] = [await middle("10 s"), await middle("20 s")];
  return [ten + ((twenty - ten) * (seconds - 10)) / 10, (await lanes.boundingBox()).y + 41];
}

test("a link opens at its exercise, and pointing gives all six reasons", async ({ page }) => {
  await open(page, `${EXERCISE}9x5,10sx5,25`);
  await expect(page.locator(".lanes")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".over-time .difference")).toContainText("the fixed window passed 10: twice the limit");
  await expect(page.locator(".reasons")).toContainText("Sliding Window Log rejected it: needed 1, had room for 0; a retry passes in 9 s");
  await page.mouse.move(...(await spot(page, 25)));
  await expect(page.locator(".reasons")).toContainText("Request 11, at 25 s");
  await expect(page.locator(".reasons li:is(.accepted, .delayed)")).toHaveCount(6);
  await expectAccessible(page);
  await expectFitsPhone(page);
});

test("a typed exercise is explained by its own algorithm, has one answer, and is not lost to a click", async ({ page }) => {
  await open(page, "#/?algorithm=fixed-window&limit=3&window=10&speed=60");
  await button(page, "Type its requests").click();
  await expect(field(page, "Request times")).toBeFocused();
  await page.keyboard.type("t = 7,8,9,10,11,12,17,18,20\n");
  await expect(page.locator(".reasons .shown")).toContainText("Fixed Window accepted it");
  await page.getByText("GCRA rejected it").click();
  await expect(page.locator(".reasons .shown")).toContainText("GCRA");
  await expect(readout(page, "Accepted")).toHaveText("7");
  await enter(page, "Limit", "2");
  await expect(readout(page, "Accepted")).toHaveText("5");

  await button(page, "Place your own").click();
  await expect(field(page, "Request times")).toHaveValue(/7,8,9/);
  await button(page, "Window edge").click();
  await expect(page).not.toHaveURL(/7,8,9/);
  await page.goBack();
  await expect(field(page, "Request times")).toHaveValue(/7,8,9/);
});

test("requests are placed, dragged and removed by pointer", async ({ page }) => {
  await open(page, `${EXERCISE}5`);
  await page.mouse.click(...(await spot(page, 15)));
  await expect(field(page, "Request times")).toHaveValue("5,15");
  await page.mouse.move(...(await spot(page, 5)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(page, 22)), { steps: 8 });
  await page.mouse.up();
  await expect(page).toHaveURL(/at=15,22\b/);
  await page.mouse.dblclick(...(await spot(page, 15)));
  await expect(page).toHaveURL(/at=22&/);
  await page.reload();
  await expect(page.locator(".over-time h3")).toHaveText("The same 1 request, six answers");
});

test("requests are placed, moved and removed by keys, or typed", async ({ page }) => {
  await open(page, "#/?limit=5&window=10");
  await button(page, "Place your own").click();
  for (const key of ["Enter", "Enter", "Enter", "Shift+ArrowRight", "ArrowLeft", "Delete"]) await page.locator(".lanes").press(key);
  await expect(field(page, "Request times")).toHaveValue("0,2.2");
  await enter(page, "Request times", "1, soon");
  await expect(page.locator(".over-time").getByRole("alert")).toContainText("Request times (at): “soon” is not a duration");
  await expect(page.locator(".over-time h3")).toContainText("2 requests");
  await enter(page, "Request times", "1, 9x5");
  await expect(page.locator(".over-time h3")).toContainText("6 requests");
});

test("Present fills the window with one view, and Escape or Back leaves it", async ({ page }) => {
  await open(page, "#/?at=0x12&rate=1/h&burst=10");
  await button(page, "Present").click();
  await expect(page).toHaveURL(/present=1/);
  await expect(field(page, "Capacity")).toBeHidden();
  expect((await page.locator("#console .gate").boundingBox()).height).toBeGreaterThan(640);
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThanOrEqual(800);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(field(page, "Capacity")).toBeVisible();
  await page.locator("#comparison").getByRole("button", { name: "Present" }).click();
  await expect(page.locator(".lanes")).toBeInViewport({ ratio: 1 });
  await expect(page.locator("#console")).toBeHidden();
  await page.goBack();
  await expect(field(page, "Capacity")).toBeVisible();
});

test("a picture is saved as SVG and as PNG", async ({ page }) => {
  await open(page, `${EXERCISE}9x5,10x5`);
  const saved = async (name) => {
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
    return readFileSync(await download.path());
  };
  expect(String(await saved("Save picture as SVG"))).toMatch(/^<svg[^]*The same 10 requests[^]*fill="rgb\(0, 114, 178\)"/);
  const png = await saved("Save as PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2800]);
});
