import { expect } from "./fixtures.mjs";

/** Uses only what Playwright's and Puppeteer's pages have in common, so that it runs in both browsers. */
export async function expectGuideResumes(page, site) {
  const figure = 'figure[aria-label="Several nodes"]';
  const place = () =>
    page.evaluate((figure) => {
      const chosen = document.querySelector(`${figure} [aria-pressed="true"]`);
      return chosen && { variant: chosen.textContent, top: Math.round(chosen.getBoundingClientRect().top) };
    }, figure);
  await page.goto(`${site.url}#/guide/several-nodes`);
  await expect.poll(place).not.toBeNull();
  await page.$eval(`${figure} li:last-child button`, (button) => button.scrollIntoView({ block: "center" }));
  await page.click(`${figure} li:last-child button`);
  await expect.poll(place).toMatchObject({ variant: "One Lua script" });
  const before = await place();

  await page.click(`${figure} a[href^="#/lab"]`);
  await page.waitForSelector(".lab-source");
  await page.evaluate(() => history.back());
  await expect.poll(place).toEqual(before);
  await page.reload();
  await expect.poll(place).toEqual(before);
}
