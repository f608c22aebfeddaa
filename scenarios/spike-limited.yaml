# The same spike, behind a limit
# The limit lets in no more than the service can
# do. Some are turned away, the rest are
# answered in time, and all is well soon after.
rate_limiter:
  default: { key: global, rate: 95, burst: 20 }
service: { workers: 8, time: [60ms, 100ms] }
clients:
  - { name: users, count: 35, traffic_rate: 2,
      timeout: 1s, retry: backoff-jitter,
      max_attempts: 3 }
  - { name: spike, count: 30, traffic_rate: 6,
      start: 10s, requests: 30, timeout: 1s,
      retry: backoff-jitter, max_attempts: 3 }
