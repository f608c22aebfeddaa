// Runs the benchmark suites one after another, and prints one Markdown table. Arguments pick suites by name.
import { execFileSync } from "node:child_process";
import { globSync } from "node:fs";
import { cpus } from "node:os";
import { parse } from "node:path";

const named = (pattern) => globSync(pattern).toSorted().map((file) => parse(file).name);
const suites = [
  ...named("benches/suites/*.mjs").map((name) => [name, process.execPath, [`benches/suites/${name}.mjs`]]),
  ...named("benches/*.rs").map((name) => [name, "cargo", ["bench", "--quiet", "--locked", "--bench", name]]),
];
const wanted = process.argv.slice(2);

const rows = [];
for (const [name, program, inputs] of suites.filter(([name]) => wanted.length === 0 || wanted.includes(name))) {
  console.error(`Measuring ${name} (${program === "cargo" ? "native" : "wasm"})`);
  const output = execFileSync(program, inputs, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  rows.push(...output.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line)));
}

const table = [
  ["Feature", "Interface", "Input", "Result", "Peer", "Target"],
  ...rows.map((row) => {
    const verdict = row.met === null ? "" : row.met ? ": met" : ": MISSED";
    return [row.feature, row.interface, row.input, row.result, row.peer, row.target + verdict];
  }),
];
const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
table.splice(1, 0, widths.map((width) => "-".repeat(width)));
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}\n`);
for (const cells of table) console.log(`| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
