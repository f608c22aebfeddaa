"""An M/M/c queue in SimPy. Prints the requests that it simulates in a second, at the best of three runs."""

import random
import sys
import time
from collections.abc import Iterator

import simpy


def run(workers: int, mean: float, rate: float, seconds: float) -> float:
    env = simpy.Environment()
    service = simpy.Resource(env, workers)
    latencies: list[float] = []

    def request() -> Iterator[simpy.Event]:
        sent = env.now
        with service.request() as turn:
            yield turn
            yield env.timeout(random.expovariate(1 / mean))
        latencies.append(env.now - sent)

    def arrivals() -> Iterator[simpy.Event]:
        while True:
            yield env.timeout(random.expovariate(rate))
            env.process(request())

    start = time.perf_counter()
    env.process(arrivals())
    env.run(until=seconds)
    return len(latencies) / (time.perf_counter() - start)


print(max(run(int(sys.argv[1]), *map(float, sys.argv[2:])) for _ in range(3)))
