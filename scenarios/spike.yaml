# A spike with no limit
# The spike is over in 5 s, but the service
# stays down: its queue holds only work that
# nobody waits for, and the retries keep it
# full.
rate_limiter: {}
service: { workers: 8, time: [60ms, 100ms] }
clients:
  - { name: users, count: 35, traffic_rate: 2,
      timeout: 1s, retry: backoff-jitter,
      max_attempts: 3 }
  - { name: spike, count: 30, traffic_rate: 6,
      start: 10s, requests: 30, timeout: 1s,
      retry: backoff-jitter, max_attempts: 3 }
