// The Embed page's real output, pasted on a second origin.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchProject } from "../support/scratch.mjs";
import { serve } from "../support/server.mjs";
import { expect, expectAccessible, expectFitsPhone, readout, test } from "./fixtures.mjs";
import { button, open } from "./gate-page.mjs";

const PAGE = (code) => `<!doctype html><meta charset="utf-8"><body style="width: 720px">${code}`;
const code = (page) => page.getByRole("region", { name: "The code" }).locator("pre");
const limit = (page, number) => page.getByRole("group", { name: `Limit ${number}`, exact: true });

/** Builds the tag for requests and tokens, on the site at `url`. */
async function build(page, url) {
  await open(page, `${url}#/?rate=100/min&burst=20`);
  await button(page, "Share").click();
  await button(page, "Embed").click();
  await expect(code(page)).toContainText('<rate-lab rate="100/min" burst="20">');
  await page.getByRole("link", { name: "Requests and tokens" }).click();
  await expect(code(page)).toContainText('unit="tokens"');
}

test("the builder adds limits and plans, names a typo, and keeps its work through a reload and Back", async ({ page, site }) => {
  await build(page, site.url);
  await button(page, "Add a plan").click();
  await expect(page.getByRole("tab")).toHaveText(["Free", "Pro", "Team"]);
  await limit(page, 5).getByLabel("Rate", { exact: true }).fill("lots");
  await expect(limit(page, 5).getByRole("alert")).toContainText("“lots” is not a rate");
  await expect(code(page)).not.toContainText("lots");
  await limit(page, 5).getByLabel("Rate", { exact: true }).fill("9000/min");
  await expect(page).toHaveURL(/5\.rate=9000/);
  await page.reload();
  await expect(code(page)).toContainText("Team: 9,000 requests a minute");
  await page.getByText("On a phone, or in the dark").click();
  await button(page, "Dark").click();
  await button(page, "Phone").click();
  await expect(page.locator("[part=widget]")).toHaveCSS("background-color", "rgb(25, 30, 38)");
  expect((await page.locator("rate-lab").boundingBox()).width).toBe(360);
  await expectAccessible(page);
  await expectFitsPhone(page);
  await page.goBack();
  await expect(code(page)).toContainText('<rate-lab rate="100/min" burst="20">');
});

test("from the home page, tokens that are typed as published stay tokens, and Back undoes a removal", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "#/");
  await page.getByRole("link", { name: "Show them in your docs" }).click();
  await button(page, "Add a limit").click();
  await limit(page, 2).getByLabel("Rate", { exact: true }).fill("40,000 tokens/min");
  await expect(code(page)).toContainText("100 requests a minute; 40,000 tokens a minute.");
  await limit(page, 2).getByRole("button", { name: "Remove" }).click();
  await expect(page).not.toHaveURL(/tokens/);
  await page.goBack();
  await expect(code(page)).toContainText('unit="tokens"');
  await button(page, "Copy the tag").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(await code(page).textContent());
});

test("with CORS, the tag runs on another origin, and so does the iframe", async ({ page, site }) => {
  await build(page, site.url);
  const pages = { "tag.html": PAGE(await code(page).textContent()) };
  await button(page, "As an iframe").click();
  pages["frame.html"] = PAGE(await code(page).textContent());
  const host = await serve("tests/data", { pages });
  for (const [name, scope] of [["tag.html", page], ["frame.html", page.frameLocator("iframe")]]) {
    await page.goto(host.url + name);
    await expect(scope.getByText("40,000 tokens a minute", { exact: true })).toBeVisible();
    await expect(readout(scope.locator("rate-lab"), "Accepted")).toHaveText(/^[1-9]/);
  }
  host.close();
});

test("without CORS, the tag states the limits and links to them, and the downloaded files run", async ({ page, problems }) => {
  const plain = await serve("dist", { reply: ({ headers }) => delete headers["access-control-allow-origin"] });
  await build(page, plain.url);
  const blocked = await code(page).textContent();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the element’s files").click()]);
  const project = scratchProject({ "blocked.html": PAGE(blocked), "own.html": PAGE(await code(page).textContent()) });
  execFileSync("python3", ["-m", "zipfile", "-e", await download.path(), project.folder]);
  expect(readFileSync(join(project.folder, "ratelab/element_bg.wasm")).equals(readFileSync("dist/element_bg.wasm"))).toBe(true);
  const host = await serve(project.folder);

  await page.goto(`${host.url}blocked.html`);
  await expect(page.getByText("Free: 20 requests a minute; 40,000 tokens a minute.")).toBeVisible();
  await expect.poll(() => problems.join()).toMatch(/CORS.*ERR_FAILED/);
  problems.length = 0;
  await page.getByRole("link", { name: "See it live" }).click();
  await expect(page.getByRole("tab", { name: "Pro" })).toBeVisible();
  await page.goto(`${host.url}own.html`);
  await expect(readout(page, "Accepted")).toHaveText(/^[1-9]/);
  for (const server of [plain, host]) server.close();
});

test("the development server sends the CORS header", () => {
  expect(readFileSync("Trunk.toml", "utf8")).toMatch(/\[serve\][^]*headers = { "Access-Control-Allow-Origin" = "\*" }/);
});

test("the six panels have room for their pictures in an iframe of any height", async ({ page, site }) => {
  site.pages["frame.html"] = PAGE('<iframe src="index.html#/?view=compare&amp;embed=1" width="100%" height="420"></iframe>');
  await page.goto("frame.html");
  const stages = page.frameLocator("iframe").locator(".panel .stage");
  await expect(stages).toHaveCount(6);
  for (const stage of await stages.all()) expect((await stage.boundingBox()).height).toBeGreaterThan(120);
});
