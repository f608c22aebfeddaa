/** Prints one row of the benchmark table. */
export function row({ peer = "", target = "", met = null, ...rest }) {
  console.log(JSON.stringify({ ...rest, peer, target, met }));
}

/** The least CPU time, on all of this process's threads, of `runs` runs of `work`, in seconds. */
export async function leastCpu(runs, work) {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(start);
    best = Math.min(best, (user + system) / 1e6);
  }
  return best;
}

/** The shortest of `runs` timings of `work`, in seconds. */
export async function bestOf(runs, work) {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    best = Math.min(best, (performance.now() - start) / 1000);
  }
  return best;
}
