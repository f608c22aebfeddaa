# A batch job and its workers
# 50,000 jobs, under 500 requests and 200,000
# tokens a minute. Try a range of in_flight to
# find the fewest workers that finish as soon.
rate_limiter:
  default:
    - { rate: 500/min }
    - { rate: 200000/min, unit: tokens }
service: { time: [1s, 5s] }
clients:
  - { name: jobs, in_flight: 8, requests: 50000,
      cost: { tokens: [200, 1000] },
      retry: backoff-jitter, max_attempts: 20 }
duration: done
