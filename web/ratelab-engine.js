/**
 * Ratelab's limiters, simulator and log replay, for a page, a worker or Node. This file loads the
 * wasm and carries values across; ratelab-engine.d.ts describes the functions.
 * @import * as Api from "./ratelab-engine.d.ts"
 */
import init, * as wasm from "./engine.js";

const OUTCOMES = /** @type {const} */ (["accepted", "delayed", "rejected"]);
/** Bytes that are copied into the engine at once. So few stay in the processor's cache. */
const STEP = 1 << 17;

/** Long work lets other tasks run this often, in milliseconds. */
const TURN = 25;
const UNREADABLE =
  "A file could not be read. It may be a folder, or have changed since it was chosen. " +
  "Choose the files in a folder, or a copy of a log that is still being written";

/** @type {Promise<unknown> | undefined} */
let loading;

async function load() {
  const url = new URL("./engine_bg.wasm", import.meta.url);
  if (url.protocol === "file:") {
    // The name is in a variable so that bundlers leave Node's module out of a page.
    const name = "node:fs/promises";
    const fs = await import(/* @vite-ignore */ /* webpackIgnore: true */ name);
    return init({ module_or_path: await fs.readFile(url) });
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not load ${url}: HTTP ${response.status}`);
  // Hosts often serve .wasm as another type, which streaming compilation would refuse.
  const headers = { "Content-Type": "application/wasm" };
  return init({ module_or_path: new Response(response.body, { headers }) });
}

function ready() {
  return (loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  }));
}

/** Unlike a timer, a message is not held back in a hidden tab. */
async function nextTask() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
}

/** The next part of a piece. Browsers give a failure as "network error". @param {ReadableStreamDefaultReader<Uint8Array>} reader */
function read(reader) {
  const chunk = reader.read().catch(() => Promise.reject(new DOMException(UNREADABLE, "NotReadableError")));
  // A failure is thrown when its turn comes, and the job may end before that.
  chunk.catch(() => {});
  return chunk;
}

/** The bytes that a job reads, a step's worth at a time. The next are read meanwhile. @param {wasm.RunningJob} job */
async function* bytesOf(job) {
  for (let piece; (piece = job.next_piece()); ) {
    const reader = piece.stream().getReader();
    for (let next = read(reader), chunk; (chunk = (await next).value); ) {
      next = read(reader);
      for (let at = 0; at < chunk.length; at += STEP) yield chunk.subarray(at, at + STEP);
    }
  }
}

/** @type {typeof Api.connect} */
export async function connect() {
  await ready();
  const engine = new wasm.Engine();
  return { run: (request, files, options) => finish(engine.start(request, files, options), options), close: () => engine.close() };
}

/** Steps a job to its end. @param {wasm.RunningJob} job @param {Api.Control<string>} [options] */
async function finish(job, options) {
  let trapped = false;
  try {
    for (let input = bytesOf(job), due = performance.now() + TURN; ; ) {
      const bytes = (await input.next()).value ?? new Uint8Array();
      options?.signal?.throwIfAborted();
      const found = job.step(bytes);
      if (found === undefined && performance.now() < due) continue;
      options?.onProgress?.(job.progress, job.done ? undefined : found);
      if (job.done) return /** @type {string} */ (found);
      await nextTask();
      due = performance.now() + TURN;
    }
  } catch (error) {
    trapped = error instanceof WebAssembly.RuntimeError;
    throw error;
  } finally {
    // A trap leaves the job borrowed, and the error from freeing it would hide the trap's own.
    if (!trapped) job.free();
  }
}

/** An array crosses in one copy, with NaN for what is no number. @param {unknown} list */
function packed(list) {
  if (!Array.isArray(list)) return list;
  const all = new Float64Array(list.length);
  for (let index = 0; index < all.length; index++) all[index] = typeof list[index] === "number" ? list[index] : NaN;
  return all;
}

/** @type {typeof Api.decide} */
export async function decide(limit, atMs, costs) {
  await ready();
  const decisions = new Array(ArrayBuffer.isView(atMs) || Array.isArray(atMs) ? atMs.length : 0);
  let count = 0;
  wasm.decide(limit, packed(atMs), packed(costs), {
    take(answers) {
      for (let at = 0; at < answers.length; at += 3) {
        const outcome = OUTCOMES[answers[at]];
        const wait = answers[at + 2];
        decisions[count++] = {
          outcome,
          delay_ms: outcome === "delayed" ? wait : 0,
          // As an integer it is stored in the object, and not in another beside it.
          remaining: answers[at + 1] | 0,
          retry_after_ms: outcome === "rejected" && wait >= 0 ? wait : null,
        };
      }
    },
  });
  return decisions;
}

/**
 * Runs a job for a program, which wants objects and not JSON.
 * @param {Api.Connection} engine @param {Api.JobRequest} request @param {Api.Control<any>} [options] @param {Api.Files[]} files
 */
async function call(engine, request, options, ...files) {
  const onProgress = options?.onProgress;
  /** @type {Api.Control<string>} */
  const parsing = { ...options, onProgress: (share, items) => onProgress?.(share, items && JSON.parse(items)[0]) };
  return JSON.parse(await engine.run(request, files.length ? files[0] : [], typeof onProgress === "function" ? parsing : options));
}

/**
 * The engine sorts each form of `cost` into `cost` and `costs` as it reads them.
 * @param {Api.LogOptions} [options]
 */
const fieldsOf = (options) => /** @type {Api.Fields} */ ({ ...options, onProgress: undefined, signal: undefined });

/** @type {typeof Api.simulate} */
export async function simulate(scenario, options) {
  return call(await connect(), { Simulate: { scenario } }, options);
}

/** @type {typeof Api.convert} */
export async function convert(text, options) {
  return call(await connect(), { Convert: { text, part: options?.part } }, options);
}

/** @type {typeof Api.replay} */
export async function replay(scenario, blob, options) {
  return call(await connect(), { ReplayFiles: { scenario, options: fieldsOf(options) } }, options, blob);
}

/** @type {typeof Api.openLog} */
export async function openLog(blob, options) {
  const engine = await connect();
  return {
    summary: await call(engine, { OpenLog: { options: fieldsOf(options) } }, options, blob),
    replay: (scenario, options) => call(engine, { ReplayLog: { scenario } }, options),
    compare: (scenario, options) => call(engine, { Compare: { scenario } }, options),
    compareLimiters: (scenario, options) => call(engine, { CompareLimiters: { scenario } }, options),
    clientsCsv: (scenario, options) => call(engine, { ListClients: { scenario } }, options),
    recommend(goal, options) {
      const { key, scenario, without } = options ?? {};
      return call(engine, { Recommend: { goal, key, without, ...(scenario !== undefined && { scenario }) } }, options);
    },
    recommendRoutes: (scenario, goal, options) => call(engine, { RecommendRoutes: { scenario, goal, without: options?.without } }, options),
    stretch: (scenario, options) => call(engine, { FindExcerpt: { ...options, scenario } }, options),
    close: engine.close,
  };
}
