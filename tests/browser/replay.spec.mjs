import { appendFile, readFile, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";

import { expect, expectAccessible, expectFitsPhone, framesRequested, readout, test } from "./fixtures.mjs";

const line = (address, clock, path = "/a", extra = "") =>
  `${address} - - [29/Jan/2025:10:${clock} +0000] "GET ${path} HTTP/1.1" 200 5 "-" "curl"${extra}\n`;
const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** Twelve clients who ask once, and one who sends ten requests in one second. */
const QUIET = Array.from({ length: 12 }, (_, index) => line(`192.0.2.${index}`, `00:${10 + index}`)).join("");
const RUSH = line("198.51.100.9", "00:40", "/login").repeat(10);

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const region = (page, name) => page.getByRole("region", { name, exact: true });
const sentence = (page) => region(page, "The answer").getByRole("status");
const alert = (scope) => scope.locator(".alert[data-shown=true]");
const select = (page, name, option) => page.getByRole("combobox", { name, exact: true }).selectOption(option);
const policyEditor = (page) => page.getByLabel("Policy, in YAML");
const choose = (page, ...files) => page.getByLabel("Log files").setInputFiles(files);

async function open(page, query, ...files) {
  await page.goto(`#/replay?${query}`);
  await choose(page, ...files);
}

async function enter(page, name, text) {
  await page.getByRole("textbox", { name, exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return `${saved.suggestedFilename()}\n${await readFile(await saved.path(), "utf8")}`;
}

test("the sample answers at once, is accessible, fits a phone and then rests", async ({ page }) => {
  await page.goto("#/replay");
  await button(page, "Try a generated sample").waitFor();
  await expectAccessible(page);
  await button(page, "Try a generated sample").click();
  await expect(region(page, "The log")).toContainText("Generated sample");
  await expect(sentence(page)).toHaveText(/of 11,202 requests .* would be rejected, from .* of 435 clients\./);
  await button(page, "How it was read").click();
  await button(page, "Pin to compare").click();
  await page.getByRole("radio").nth(2).check();
  await expect(page).toHaveURL(/#\/replay\?rate=10\/s&burst=14&sample=1$/);
  await expect.poll(() => framesRequested(page)).toBe(0);
  await expectAccessible(page);
  await expectFitsPhone(page);

  const answer = await sentence(page).textContent();
  await page.reload();
  await expect(sentence(page)).toHaveText(answer);
});

test("dropped files are read as one log, with both readings and their unreadable lines", async ({ page }) => {
  await page.goto("#/replay?rate=5&burst=2");
  await button(page, "Choose files").waitFor();
  const members = [...gzipSync(RUSH.slice(0, 100)), ...gzipSync(RUSH.slice(100))];
  const dataTransfer = await page.evaluateHandle(
    ([text, bytes]) => {
      const carried = new DataTransfer();
      carried.items.add(new File([new Uint8Array(bytes)], "access.log.1.gz"));
      carried.items.add(new File([text], "access.log"));
      return carried;
    },
    [`${QUIET}not a request\n`, members],
  );
  await page.dispatchEvent("h1:visible", "drop", { dataTransfer });

  await expect(sentence(page)).toHaveText("4–8 of 22 requests (18.2–36.4%) would be rejected, from 1 of 13 clients.");
  await expect(region(page, "The answer")).toContainText("8 rejected as stamped, and 4 with");
  await expect(region(page, "The log")).toContainText("22 requests from 13 clients, 29 Jan 2025, 10:00:10 to 10:00:40 UTC");
  await expect(page.getByRole("row", { name: "2 2025-01-29 10:00:11 192.0.2.1 /a 200 1" })).toBeVisible();
  await button(page, "1 unreadable line").click();
  await expect(page.getByRole("row", { name: /access\.log: 13 .* not a request/ })).toBeVisible();
  await expect(page.getByRole("list", { name: "Clients" })).toContainText("198.51.100.9 8 of 10 rejected");
  await expect(page.getByRole("list", { name: "Paths" })).toHaveText("/login 8 of 10 rejected");
  await expect(page.getByRole("row", { name: "Leaky Bucket 3–7 1 2–6" })).toBeVisible();
  await expect(region(page, "Six algorithms").getByRole("rowheader")).toHaveCount(6);
});

test("a limit can be changed, mistyped and compared with a pinned one", async ({ page }) => {
  await open(page, "rate=1&burst=4", file("a.log", QUIET + RUSH));
  await button(page, "Pin to compare").click();
  await enter(page, "Burst", "9");
  await expect(sentence(page)).toContainText("1 of 22 requests");
  await expect(page.getByRole("table", { name: "5 fewer rejected than with the pinned policy." })).toBeVisible();

  await enter(page, "Rate", "fast");
  await expect(alert(page)).toContainText("rate: “fast” is not a rate");
  await expect(page.getByRole("textbox", { name: "Rate" })).toHaveValue("fast");
  await expect(sentence(page)).toContainText("1 of 22 requests");
  await enter(page, "Rate", "1");

  await select(page, "Algorithm", "fixed-window");
  await enter(page, "Window", "1min");
  await select(page, "Key", "global");
  await expect(sentence(page)).toContainText("13 of 22 requests");
  await expect(page).toHaveURL(/algorithm=fixed-window&limit=9&window=1min&key=global$/);

  await select(page, "Key", "tenant");
  await expect(alert(page)).toContainText("keyed by tenant, but the log has no tenant");
  await expect(sentence(page)).toBeHidden();
  await select(page, "Tenant", "request");
  await expect(sentence(page)).toContainText("4 of 22 requests");
});

test("a download or a pin right after a change is of the new limit, and names it", async ({ page }) => {
  await open(page, "rate=1&burst=4", file("a.log", QUIET + RUSH));
  const burst = page.getByRole("textbox", { name: "Burst" });
  await burst.fill("9");
  expect(await download(page, "Results as CSV")).toMatch(/^replay-token-bucket-1-per-s-burst-9\.csv\n.*\nlog,all,22,0,1,1\npolicy,.*a burst of 9/);
  await burst.fill("8");
  expect(await download(page, "Every client as CSV")).toMatch(/^clients-token-bucket-1-per-s-burst-8\.csv\n.*\n198\.51\.100\.9,10,8,0,2,/);
  await burst.fill("7");
  await button(page, "Pin to compare").click();
  await expect(page.getByRole("row", { name: /^Pinned .*a burst of 7.* 3 1 0$/ })).toBeVisible();
});

test("the answer says what the server refused, and a goal can leave a client out", async ({ page }) => {
  await open(page, "rate=1&burst=4", file("a.log", QUIET + RUSH.replace(" 200 ", " 429 ")));
  await expect(region(page, "The answer")).toContainText("Your server refused 1 with 429; this limit refuses 6.");
  const first = region(page, "Find a limit").getByRole("radio").first();
  await expect(first).toHaveAccessibleName("10/s with a burst of 10: 0 rejected");
  await select(page, "Leave out", "198.51.100.9");
  await expect(first).toHaveAccessibleName("1/s with a burst of 1: 0 rejected");
  await first.check();
  await expect(sentence(page)).toContainText("9 of 22 requests");
  expect(await download(page, "Frontier as CSV")).toMatch(/^frontier-reject-at-most-0.1-percent-requests-by-client-without-198.51.100.9.csv\n/);
  await expectAccessible(page);
  await expectFitsPhone(page);
  await button(page, "Put back 198.51.100.9").click();
  await expect(first).toHaveAccessibleName("10/s with a burst of 10: 0 rejected");
});

test("an unknown format asks for its template, and keeps what was typed", async ({ page }) => {
  await open(page, "rate=1&burst=1", file("own.log", "shop 1738144813.500 192.0.2.1 /a\n".repeat(2)));
  await expect(alert(page)).toContainText(/own\.log: This is in no known format.*log_format/);
  const template = page.getByRole("textbox", { name: "Your log_format or LogFormat" });
  await template.fill("$msec $remote_addr $uri");
  await button(page, "Read with this template").click();
  await expect(alert(page)).toContainText("No line fits the template. Where it has msec, line 1 goes on “shop");
  await expect(template).toHaveValue("$msec $remote_addr $uri");
  await expectAccessible(page);
  await template.fill("log_format own '$host $msec $remote_addr $uri';");
  await button(page, "Read with this template").click();
  await expect(page.getByRole("row", { name: "2 2025-01-29 10:00:13.5 192.0.2.1 /a 1" })).toBeVisible();
  await expect(region(page, "The answer")).toContainText("Time from msec, client from remote_addr, path from uri.");
  await expectFitsPhone(page);
});

test("a file that grew says so where it can be seen", async ({ page }, { outputDir }) => {
  const path = `${outputDir}.log`;
  await writeFile(path, QUIET + RUSH);
  await open(page, "rate=1&burst=4", path);
  await expect(sentence(page)).toContainText("6 of 22");
  await appendFile(path, RUSH);
  await select(page, "Path", "");
  await expect(alert(page)).toContainText("have changed since it was chosen");
  await region(page, "Find a limit").scrollIntoViewIfNeeded();
  await choose(page, file("logs.tar.gz", gzipSync(`${"\0".repeat(257)}ustar`)));
  await expect(alert(page)).toContainText("a tar archive");
  await expect(alert(page)).toBeInViewport();
});

test("the client behind a proxy is found, and other hops and fields can be chosen", async ({ page }) => {
  const proxied = Array.from({ length: 12 }, (_, index) => line("10.0.0.1", "00:10", "/a", ` "192.0.2.${index}, 203.0.113.1"`));
  await open(page, "rate=1&burst=4", file("a.log", proxied.join("")));
  await expect(sentence(page)).toHaveText("None of 12 requests would be rejected.");
  await expect(region(page, "The answer")).toContainText("client from http_x_forwarded_for, or else remote_addr");
  await select(page, "Forwarded address", "-1");
  await expect(page.getByRole("note")).toContainText("203.0.113.1 sends 100% of the requests");
  await select(page, "Client", "remote_addr");
  await expect(page.getByRole("note")).toContainText("10.0.0.1 sends 100% of the requests");
  await select(page, "Forwarded address", "");
  await expect(page.getByRole("note")).toBeHidden();

  await select(page, "Time", "request");
  await expect(alert(page)).toContainText("is not a time");
  await select(page, "Time", "time_local");
  await select(page, "Cost", "body_bytes_sent");
  await expect(sentence(page)).toContainText("12 of 12 requests (100%)");
});

test("a file that can't be read says why, and offers what would help", async ({ page }) => {
  await open(page, "", file("diary.txt", "Dear diary\n"));
  await expect(alert(page)).toContainText(/diary\.txt: This is in no known format.*Expected an access log/);
  await expectAccessible(page);

  await choose(page, file("dates.csv", "time,ip\n01/02/2025 10:00:13,a\n"));
  await button(page, "Month first").click();
  await expect(region(page, "The log")).toContainText("2 Jan 2025");
  await select(page, "Dates", "day-first");
  await expect(region(page, "The log")).toContainText("1 Feb 2025");

  await choose(page, file("trace.csv", "elapsed,ip\n0.5,a\n0.75,b\n"));
  await expect(alert(page)).toContainText("the fields are elapsed, ip");
  await expect(region(page, "The log")).toContainText("dates.csv");
  await button(page, "elapsed 0.5 0.75").click();
  await expect(sentence(page)).toHaveText("None of 2 requests would be rejected.");
});

test("reading shows progress and can be cancelled, which leaves the earlier log", async ({ page }) => {
  await open(page, "rate=1&burst=4", file("small.log", QUIET + RUSH));
  await expect(sentence(page)).toContainText("6 of 22");
  // Forty million lines, in a few megabytes.
  const member = gzipSync(RUSH.repeat(10_000));
  await choose(page, file("huge.log.gz", Buffer.concat(Array(400).fill(member))));
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /^[1-9]/);
  await button(page, "Cancel").click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect.poll(() => page.workers().length).toBe(1);
  await enter(page, "Burst", "9");
  await expect(sentence(page)).toContainText("1 of 22");
});

test("what a log holds stays text, on the page and in a spreadsheet", async ({ page }) => {
  const markup = `<img src=x onerror=alert(1)>${"long".repeat(40)}`;
  const rows = [markup, "=1+1"].map((name) => `1738144813.5\t${name}\t/${name}\n`.repeat(3));
  await open(page, "rate=1&burst=1", file("<b>.tsv", `time\tclient\tpath\n${rows.join("")}<script>x</script>\n`));
  await button(page, "1 unreadable line").click();
  await expect(page.getByRole("list", { name: "Clients" })).toContainText(markup);
  await expect(page.getByRole("note")).toContainText("<img src=x");
  await expect(page.locator(".replay :is(img, script)")).toHaveCount(0);
  expect(await download(page, "Every client as CSV")).toContain("\n'=1+1,3,1,0,2,\n");
  expect(await download(page, "Results as CSV")).toContain("\nclient,'=1+1,3,0,2,\n");
  await expectFitsPhone(page);
});

test("any stretch plays through the gate", async ({ page }) => {
  await open(page, "rate=1&burst=4", file("a.log", QUIET + RUSH));
  const [slider, gate] = [page.getByRole("slider", { name: "Stretch of the log" }), page.getByRole("dialog")];
  await expect(slider).toHaveAttribute("aria-valuetext", /10:00:40 to 10:00:41 UTC: 10 requests, 6 rejected/);
  await button(page, "Play 198.51.100.9").click();
  await gate.getByLabel("Playback speed").selectOption("10");
  await expect(readout(gate, "Rejected")).toHaveText("6");
  await expect(readout(gate, "Accepted")).toHaveText("4");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Play 198.51.100.9")).toBeFocused();

  // Near the right edge of the fourth of 31 bars.
  const { width } = await slider.boundingBox();
  await slider.click({ position: { x: (width * 3.9) / 31, y: 100 } });
  await page.keyboard.press("ArrowRight");
  await button(page, "Play this stretch").click();
  await expect(gate.getByRole("heading")).toHaveText("192.0.2.4 at the gate");
  await expectFitsPhone(page);
  expect(await gate.evaluate((dialog) => dialog.scrollWidth - dialog.clientWidth)).toBe(0);
});

test("a point of the frontier is picked by pointer or keyboard, replayed and exported", async ({ page }) => {
  await open(page, "", file("a.log", QUIET + RUSH));
  const finder = region(page, "Find a limit");
  await enter(page, "Share", "110%");
  await expect(alert(finder)).toContainText("above the limit of 100");
  await enter(page, "Share", "10%");
  await expect(finder.getByRole("radio").first()).toHaveAccessibleName("10/s with a burst of 8: 2 rejected");

  const chart = finder.getByRole("img");
  await chart.scrollIntoViewIfNeeded();
  await expect(chart).toContainText("meets the goal");
  await chart.click({ position: { x: (await chart.boundingBox()).width - 10, y: 100 } });
  await expect(sentence(page)).toContainText("0–2 of 22 requests");
  await finder.getByRole("radio", { checked: true }).press("ArrowDown");
  await expect(page.getByRole("textbox", { name: "Rate" })).toHaveValue("5/s");
  await button(finder, "Export for nginx").click();
  await expect(finder.locator("pre")).toContainText(/rate=5r\/s[^]*burst=7 nodelay/);
  expect(await download(page, "Frontier as CSV")).toContain("\n5/s,8,2,1\n");

  await select(page, "Goal", { label: "Leave this share of clients untouched" });
  await expect(finder.getByRole("radio").first()).toHaveAccessibleName("10/s with a burst of 10: 0 rejected");
});

test("a better setting is found in the limiter that is run, and is exported in its syntax", async ({ page }) => {
  await open(page, "limiter=express-rate-limit&options.windowMs=900000&options.limit=3", file("a.log", QUIET + RUSH));
  await expect(sentence(page)).toContainText("7 of 22 requests");
  await button(page, "Find a better limit").click();
  const finder = region(page, "Find a limit");
  await finder.getByRole("radio", { name: "windowMs: 900000, limit: 10: 0 rejected" }).check();
  await expect(sentence(page)).toContainText("None of 22 requests");
  await button(finder, "Export for another limiter").click();
  await expect(finder.locator("pre")).toContainText(/express-rate-limit[^]*windowMs: 900000,\s+limit: 10,/);
  await page.goBack();
  await expect(sentence(page)).toContainText("7 of 22 requests");
});

test("a route's recommended setting changes only that route, and can be undone", async ({ page }) => {
  await open(page, "", file("a.log", QUIET + RUSH));
  await button(page, "Whole policy").click();
  const policy = "rate_limiter:\n  default: { rate: 100 } # generous\n  routes:\n    /login: { algorithm: fixed-window, limit: 3, window: 1min }\n";
  await policyEditor(page).fill(policy);
  await expect(sentence(page)).toContainText("7 of 22 requests");
  await button(page, "Use this for /login").click();
  await expect(policyEditor(page)).toHaveValue(/# generous[^]*limit: 10, window: (1min|60s)/);
  await expect(sentence(page)).toContainText("None of 22 requests");
  await expectAccessible(page);
  await expectFitsPhone(page);
  await page.keyboard.press("Control+z");
  await expect(policyEditor(page)).toHaveValue(policy);
  await expect(sentence(page)).toContainText("7 of 22 requests");
});

test("a limit opens in the Lab, and the Lab's policy is replayed on the log that is still open", async ({ page }) => {
  await open(page, "rate=7&burst=4", file("a.log", QUIET + RUSH));
  await button(page, "Whole policy").click();
  await expect(policyEditor(page)).toHaveValue(/rate: 7\/s\s+burst: 4/);
  await button(page, "Quick limit").click();

  await page.getByRole("link", { name: "Open in the Lab" }).click();
  const editor = page.locator("textarea");
  await expect(editor).toHaveValue(/rate: 7\/s\s+burst: 4/);
  await editor.fill("rate_limiter:\n  default: { rate: 5 }\n  routes:\n    /login: { rate: 1/min, burst: 3 }\n");
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).toContain("/login");

  await page.getByRole("link", { name: "Replay", exact: true }).click();
  await button(page, "Whole policy").click();
  await expect(sentence(page)).toContainText("7 of 22 requests");
  await expect(page.getByRole("list", { name: "Routes" })).toContainText("/login 7 of 10 rejected");
});

test("a whole policy is edited beside its answer, and outlasts a mistake and a reload", async ({ page }) => {
  const log = file("a.log", QUIET + RUSH + RUSH.replaceAll("GET /login", "POST //login"));
  await open(page, "", log);
  await button(page, "Whole policy").click();
  const policy = "rate_limiter:\n  default: { rate: 100 }\n  routes:\n    POST /login: { limit: 3, window: 1min }\n";
  await policyEditor(page).fill(policy);
  await expect(sentence(page)).toContainText("7 of 32 requests");
  await expect(page.getByRole("row", { name: /^POST \/login 10 7 / })).toBeVisible();
  await expectAccessible(page);
  await expectFitsPhone(page);

  await policyEditor(page).fill(`${policy}  exempt: { ip: 198.51.100.0/99 }`);
  await expect(alert(page)).toContainText(/line 5.*not an address or a range/i);
  await policyEditor(page).fill(`${policy}  exempt: { ip: 198.51.100.0/24 }`);
  await expect(sentence(page)).toContainText("None of 32 requests");
  await page.reload();
  await choose(page, log);
  await expect(policyEditor(page)).toHaveValue(/198\.51\.100\.0\/24/);
  await expect(sentence(page)).toContainText("None of 32 requests");
});

test("a policy that the browser can't store outlasts a visit to the quick limit", async ({ page }) => {
  await open(page, "", file("a.log", QUIET + RUSH));
  await button(page, "Whole policy").click();
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await policyEditor(page).fill("rate_limiter: { routes: { POST /login: { rate: 99 } } }");
  await button(page, "Quick limit").click();
  await button(page, "Whole policy").click();
  await expect(policyEditor(page)).toHaveValue(/rate: 99/);
  await expect(page.getByText("This browser keeps no drafts")).toBeVisible();
  await expect(page.getByText("each request of this log counts as a GET")).toBeVisible();
});

test("a cost in a unit is the sum of the fields that are chosen", async ({ page }) => {
  await open(page, "", file("llm.csv", "time,in,out\n0.1,400,200\n0.2,400,200\n"));
  await button(page, "Whole policy").click();
  await policyEditor(page).fill("rate_limiter: { default: { rate: 1000/h, unit: tokens } }");
  await expect(alert(page)).toContainText("no cost in tokens");
  await select(page, "Cost in tokens", "in");
  await expect(sentence(page)).toContainText("None of 2 requests");
  await select(page, "Cost in tokens", "out");
  await expect(sentence(page)).toContainText("1 of 2 requests");
  await button(page, "Remove in").click();
  await expect(sentence(page)).toContainText("None of 2 requests");
});

test("Back from the Lab finds the goal and the place, and the Lab's policy is the one that it showed", async ({ page }) => {
  await page.addInitScript(() => (localStorage["ratelab.lab.draft.1"] = "rate_limiter: { default: { rate: 1/day, burst: 1 } }"));
  await open(page, "", file("a.log", QUIET + RUSH));
  const finder = region(page, "Find a limit");
  await enter(page, "Share", "10%");
  await finder.getByRole("radio", { name: "10/s with a burst of 8" }).check();
  await expect(page).toHaveURL(/rate=10\/s&burst=8/);
  await finder.getByRole("link", { name: "Open in the Lab" }).click();
  await expect(page.locator("textarea")).toHaveValue(/burst: 8/);

  await page.goBack();
  await expect(finder.getByRole("textbox", { name: "Share" })).toHaveValue("10%");
  await expect(finder).toBeInViewport();
  await button(page, "Whole policy").click();
  await expect(page.getByRole("group", { name: "The limits in words" })).toContainText("a burst of 8");
  await page.getByRole("link", { name: "Edit it in the Lab" }).click();
  await expect(page.locator("textarea")).toHaveValue(/burst: 8/);
});
