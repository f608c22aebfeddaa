import { expect, readout } from "./fixtures.mjs";

/** No traffic, and no refill to speak of, so that counts depend on the test alone. */
export const QUIET = "#/?traffic=none&rate=1/h&burst=10&speed=1";

export const button = (page, name) => page.getByRole("button", { name, exact: true }).first();
export const field = (page, name) => page.getByLabel(name, { exact: true });
export const panel = (page, name) => page.getByRole("group", { name, exact: true });

export async function open(page, address) {
  await page.goto(address);
  await expect(readout(page, "Accepted")).toBeAttached();
}

export async function enter(page, name, text) {
  await field(page, name).fill(text);
  await field(page, name).press("Enter");
}

export async function expectCounts(scope, counts) {
  for (const [name, value] of Object.entries(counts)) await expect(readout(scope, name)).toHaveText(`${value}`);
}
