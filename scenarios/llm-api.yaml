# An LLM API: requests, tokens and two plans
# Short chats run out of requests, and long
# documents of tokens. The paced client on the
# paid plan is never rejected.
rate_limiter:
  layers:
    - { name: free RPM, rate: 20/min,
        burst: 10, when: { plan: free } }
    - { name: free TPM, rate: 40000/min,
        unit: tokens, when: { plan: free } }
    - { name: pro RPM, rate: 500/min,
        when: { plan: pro } }
    - { name: pro TPM, rate: 200000/min,
        unit: tokens, when: { plan: pro } }
clients:
  - { name: chat, plan: free, traffic_rate: 1,
      cost: { tokens: [50, 400] } }
  - { name: documents, plan: free,
      traffic_rate: 18/min,
      cost: { tokens: [6000, 16000] } }
  - { name: batch, plan: pro, retry: paced,
      traffic_rate: 5,
      cost: { tokens: [200, 4000] } }
