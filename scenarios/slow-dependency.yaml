# A slow dependency
# The database has slowed from 50 ms to 400 ms.
# Traffic is as ever, so the rate limit passes
# it all. Set enforce: false on the second limit
# to see the service without it.
rate_limiter:
  layers:
    - { name: rate, key: global, rate: 100 }
    - { name: in flight, key: global,
        concurrency: 12, enforce: true }
service: { workers: 8, time: { mean: 400ms } }
clients:
  - { name: users, count: 30, traffic_rate: 2,
      timeout: 2s }
