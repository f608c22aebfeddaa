# A login page under attack
# Only POST is limited, so the form still loads,
# and the office is exempt. Writing the path in
# another way doesn't help the attacker.
rate_limiter:
  exempt: { ip: 198.51.100.0/24 }
  default: { rate: 10, burst: 20, key: ip }
  routes:
    POST /login:
      algorithm: sliding-log
      limit: 5
      window: 15min
clients:
  - { name: visitors, count: 8, path: /login,
      traffic_rate: 0.3 }
  - { name: signing in, count: 20, requests: 1,
      method: POST, path: /login,
      traffic_rate: 3/min }
  - { name: attacker, ip: 203.0.113.66,
      method: POST, path: //login,
      traffic_rate: 6 }
  - { name: office, ip: 198.51.100.7, count: 30,
      method: POST, path: /login,
      traffic_rate: 2/min }
