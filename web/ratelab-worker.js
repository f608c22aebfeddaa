/**
 * Runs the engine's jobs off the page's thread. src/ui/worker.rs is the other end.
 *
 * In: [id, JobRequest as JSON, files] starts a job, and [id] cancels it. Out: [id, WorkerReply as JSON].
 * @import { JobFailure, WorkerReply } from "./ratelab-types.d.ts"
 */
import { connect } from "./ratelab-engine.js";

/** @type {Map<number, AbortController>} */
const running = new Map();
/** A worker opens one log, and frees it by ending. The engine loads before the first job comes. */
let engine = connect();
// A failure is reported to the first job, which tries again.
engine.catch(() => {});

addEventListener("message", async ({ data: [id, request, files] }) => {
  if (request === undefined) return running.get(id)?.abort();
  const controller = new AbortController();
  const { signal } = controller;
  running.set(id, controller);
  const reply = (/** @type {WorkerReply} */ reply) => postMessage([id, JSON.stringify(reply)]);
  try {
    const { run } = await (engine = engine.catch(connect));
    reply({ Done: await run(JSON.parse(request), files, { signal, onProgress: (share, items) => reply({ Progress: [share, items ?? null] }) }) });
  } catch (thrown) {
    const { name, message, setting = null, candidates = [] } = /** @type {Error & Partial<JobFailure>} */ (thrown);
    reply({ Failed: { name, message, setting, candidates } });
  } finally {
    running.delete(id);
  }
});
