# A stricter limit on writes
# Every write shares one bucket, on any route.
# Reads meet only the default, and files meet
# no limit at all.
rate_limiter:
  default: { rate: 10, burst: 20, key: user }
  routes:
    /users/{id}/avatar: { rate: 1, burst: 3 }
    '~ \.(css|js|png)$': off
  layers:
    - name: writes
      when: { method: [POST, PUT, DELETE] }
      key: user
      rate: 80/min
      burst: 10
clients:
  - { name: reader, user: importer,
      path: /orders, traffic_rate: 4 }
  - { name: writer, user: importer,
      method: POST, path: /orders,
      traffic_rate: 4 }
  - { name: avatars, path: /users/7/avatar,
      traffic_rate: 2 }
  - { name: files, path: /app.js,
      traffic_rate: 12 }
