import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { BUDGETS, compressing, total } from "../support/downloads.mjs";
import { serve } from "../support/server.mjs";
import { expect, readout, test } from "./fixtures.mjs";

/** The brotli size of each file that `address` fetches up to its first accepted request. */
async function fetchedBy(page, address) {
  const sizes = new Map();
  const pages = { "host.html": '<!doctype html><script type="module" src="ratelab.js"></script><rate-lab></rate-lab>' };
  const site = await serve("dist", { pages, reply: compressing(sizes) });
  await page.goto(site.url + address);
  await expect(readout(page, "Accepted")).toHaveText(/^[1-9]/);
  site.close();
  sizes.delete("host.html");
  return sizes;
}

test("the gate page fetches only its own download, within its budget", async ({ page }) => {
  const sizes = await fetchedBy(page, "");
  expect([...sizes.keys()].sort()).toEqual(["app.js", "app_bg.wasm", "index.html"]);
  expect(total(sizes)).toBeLessThanOrEqual(BUDGETS.page);
});

for (const name of ["guide", "lab", "replay", "embed"]) {
  test(`the ${name} download is within its budget`, () => {
    const sizes = [`${name}.js`, `${name}_bg.wasm`].map((file) => [file, brotliCompressSync(readFileSync(`dist/${file}`)).length]);
    expect(total(new Map(sizes))).toBeLessThanOrEqual(BUDGETS.otherPage);
  });
}

test("the element and its loader are within their budgets", async ({ page }) => {
  const sizes = await fetchedBy(page, "host.html");
  expect(sizes.get("ratelab.js")).toBeLessThanOrEqual(BUDGETS.loader);
  expect(total(sizes)).toBeLessThanOrEqual(BUDGETS.element);
});
