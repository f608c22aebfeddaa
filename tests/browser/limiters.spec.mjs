import { readFileSync } from "node:fs";
import { expect, expectAccessible, expectFitsPhone, test } from "./fixtures.mjs";
import { button, enter, expectCounts, field, open } from "./gate-page.mjs";
import { openLab } from "./lab-page.mjs";

const SHOP = readFileSync("tests/data/nginx/shop.conf", "utf8");

function paste(target, text) {
  return target.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

test("the gate takes a real limiter in its own options, through a typo and a reload", async ({ page }) => {
  await open(page, "#/?traffic=none&limit=4&window=1h&paused=1");
  await field(page, "Limiter").selectOption("NestJS Throttler");
  await expect(page.locator("#console .lede")).toContainText("One refusal blocks the key");
  await expect(field(page, "ttl")).toHaveValue("3600000");
  await enter(page, "limit", "two");
  await expect(page.getByRole("alert").first()).toHaveText("limit: “two” is not a whole number");
  await enter(page, "limit", "2");
  await expect(page).toHaveURL(/limiter=nestjs-throttler&options.ttl=3600000&options.limit=2/);
  await page.reload();
  await button(page, "Burst").click();
  await expectCounts(page, { Accepted: 2, Rejected: 1 });
  await expect(page.locator(".console .gate .stage")).toContainText("blocked · opens in");
  await button(page, "Next request ›").click();
  await expect(page.locator(".inspector pre")).toHaveText("HTTP/1.1 429 Too Many Requests\nRetry-After: 3600");
  await expectAccessible(page);
  await expectFitsPhone(page);
  await page.getByRole("radio", { name: "GCRA" }).check();
  await expect(field(page, "Limiter")).toHaveValue("none");
  await expect(field(page, "Burst size")).toHaveValue("2");
});

test("the gate's limit opens in the Lab, which writes a snippet for it", async ({ page }) => {
  await open(page, "#/?limiter=haproxy&options.http_req_rate=10s&options.gt=20");
  await button(page, "Share").click();
  await page.getByRole("link", { name: "Open in the Lab" }).click();
  await button(page, "Export for another limiter").click();
  await expect(page.getByRole("region", { name: "haproxy.cfg" })).toContainText("sc_http_req_rate(0) gt 20");
  await field(page, "Export for").selectOption("Rack::Attack");
  await expect(page.getByRole("region", { name: "rack_attack.rb" })).toContainText("limit: 20, period: 10");
});

test("nginx configuration that is pasted into the Lab is converted, and its original is kept", async ({ page }) => {
  const lab = await openLab(page);
  await paste(lab.editor, SHOP.replace("upstream shop", "include more.conf;\nserver { server_name other; limit_req zone=login; }\nupstream shop"));
  await expect(lab.editor).toHaveValue(/^# From nginx: other/);
  await lab.field("Which one").selectOption({ index: 1 });
  await expect(lab.editor).toHaveValue(/^# From nginx: shop/);
  await page.reload();
  await expect(lab.editor).toHaveValue(/'~ \^\/login':/);
  const notes = page.getByRole("region", { name: "The conversion" });
  await expect(notes.getByRole("listitem").first()).toContainText("“include more.conf” may hide limits");
  await expectAccessible(page);
  await notes.getByText("The original", { exact: true }).click();
  await lab.button("Edit the original").click();
  await lab.editor.fill(SHOP.replace("rate=6r/m", "rate=6r/h"));
  await expect(lab.alert).toContainText("rate: must be whole requests");
  await lab.editor.fill(SHOP);
  await lab.button("Convert it").click();
  await expect(notes).toContainText("Every limit in it is carried over.");
});

test("a key that is pressed while a paste is being converted loses nothing", async ({ page, context }) => {
  const engine = Promise.withResolvers();
  await context.route("**/engine_bg.wasm", (route) => engine.promise.then(() => route.continue()));
  const lab = await openLab(page);
  await paste(lab.editor, SHOP);
  await lab.editor.press("Control+End");
  await lab.editor.press("#");
  engine.resolve();
  await expect(lab.editor).toHaveValue(`${SHOP}#`);
  await lab.button("Convert it").click();
  await expect(lab.editor).toHaveValue(/^# From nginx: shop/);
  await lab.button("Undo").click();
  await expect(lab.editor).toHaveValue(`${SHOP}#`);
});

test("Replay takes a configuration and a log together, and tries the limit in each limiter", async ({ page }) => {
  await page.goto("#/replay");
  await field(page, "Log files").setInputFiles(["conf", "csv"].map((ending) => `tests/data/nginx/shop.${ending}`));
  const refused = readFileSync("tests/data/nginx/shop.csv", "utf8").match(/,(429|503)$/gm).length;
  const table = page.getByRole("region", { name: "This limit in each limiter" });
  await expect(table.getByRole("row", { name: /^nginx/ }).getByRole("cell").first()).toHaveText(`${refused}`);
  await expect(table.getByRole("row", { name: /^Envoy/ })).toContainText("share one");
  await expectAccessible(page);
  await expectFitsPhone(page);
});
