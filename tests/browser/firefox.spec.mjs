import puppeteer from "puppeteer-core";
import { firefoxPath } from "../support/browsers.mjs";
import { expect, test } from "./fixtures.mjs";
import { expectGuideResumes } from "./guide-page.mjs";

test("every page and the element run in Firefox", async ({ site }) => {
  site.pages["element.html"] = '<!doctype html><script type="module" src="ratelab.js"></script><rate-lab></rate-lab>';
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    const expectInPage = (check) => expect.poll(() => page.evaluate(check)).toBe(true);

    await page.goto(site.url);
    await expectInPage(() => document.querySelector("#console .rejected > dd")?.textContent > 0);
    for (const name of ["guide", "lab", "replay"]) {
      await page.click(`nav a[href="#/${name}"]`);
      await expectInPage(() => document.querySelector("#other-pages h1") !== null);
    }
    await expectGuideResumes(page, site);
    await page.goto(`${site.url}element.html`);
    await expectInPage(() => document.querySelector("rate-lab")?.stats?.rejected > 0);
    await page.click("rate-lab >>> button.primary");
    await expectInPage(() => document.querySelector("rate-lab").shadowRoot.querySelector("button.primary").textContent === "Play");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
