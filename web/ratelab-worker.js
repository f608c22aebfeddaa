/**
 * Runs the engine's jobs off the page's thread. src/ui/worker.rs is the other end.
 *
 * In: [id, JobRequest as JSON, files] starts a job, and [id] cancels it. Out: [id, WorkerReply as JSON].
 * @import { WorkerReply } from "./ratelab-types.d.ts"
 */
import { connect } from "./ratelab-engine.js";

/** @type {Map<number, AbortController>} */
const running = new Map();
/** A worker opens one log, and frees it by ending. @type {Awaited<ReturnType<typeof connect>> | undefined} */
let engine;

addEventListener("message", async ({ data: [id, request, files] }) => {
  if (request === undefined) return running.get(id)?.abort();
  const controller = new AbortController();
  const { signal } = controller;
  running.set(id, controller);
  const reply = (/** @type {WorkerReply} */ reply) => postMessage([id, JSON.stringify(reply)]);
  try {
    engine ??= await connect();
    reply({ Done: await engine.run(JSON.parse(request), files, { signal, onProgress: (share, items) => reply({ Progress: [share, items ?? null] }) }) });
  } catch (thrown) {
    const { name, message, setting = null } = /** @type {Error & { setting?: string | null }} */ (thrown);
    reply({ Failed: { name, message, setting } });
  } finally {
    running.delete(id);
  }
});
