-- A key outlives its refill by this many milliseconds, so that it never expires too early.
local GRACE = 60000

local costs = { requests = 1 }
for part in string.gmatch((ARGV[1] or '1') .. ',', '([^,]*),') do
  local unit, amount = string.match(part, '^(.+)=(.*)$')
  local cost = tonumber(amount or part)
  unit = string.lower(unit or 'requests')
  if not cost or cost < (unit == 'requests' and 1 or 0) or cost > 1e9 or cost ~= math.floor(cost) then
    return redis.error_reply('ERR the cost must be a whole number from 1 to 1000000000, as in 1 or 1,tokens=1200')
  end
  costs[unit] = cost
end

local now
if ARGV[2] then
  now = tonumber(ARGV[2])
else
  local time = redis.call('TIME')
  now = time[1] * 1000000 + time[2]
end
if not (now and now >= 0 and now <= 2 ^ 53) then
  return redis.error_reply('ERR the time must be in microseconds')
end
if #KEYS == 0 then
  return redis.error_reply('ERR give at least one key')
end

-- tostring keeps only 14 digits, which would corrupt a timestamp.
local function exact(number)
  return string.format('%.17g', number)
end

local function millis_for(drops, limit)
  return math.min(math.ceil(math.ceil(math.max(drops, 0) / limit.gain) / 1000), 1e15)
end

local function remaining(bucket)
  return math.max(math.floor(bucket.level / bucket.limit.token), 0)
end

-- Look at every bucket before charging any: a rejection takes nothing.
local buckets, refuser, retry_after = {}, nil, 0
for index, key in ipairs(KEYS) do
  local name = string.match(key, ':limit=([^:]*):')
  local limit = limits[name]
  if not limit then
    return redis.error_reply('ERR each key must be prefix:limit=name:value, with a name from the top of the script')
  end
  local cost = costs[limit.unit or 'requests']
  if not cost then
    return redis.error_reply('ERR the request has no cost in ' .. limit.unit .. '; give it as in 1,' .. limit.unit .. '=1200')
  end
  local full = limit.size * limit.token
  local bucket = { key = key, name = name, limit = limit, cost = cost, full = full, level = full, updated = now }
  local stored = redis.call('HMGET', key, 'drops', 'token', 'updated')
  if stored[1] then
    local drops, token, updated = tonumber(stored[1]), tonumber(stored[2]), tonumber(stored[3])
    if token ~= limit.token then
      -- It was written under another rate.
      drops = math.floor(drops / token * limit.token)
    end
    bucket.updated = math.max(now, updated)
    bucket.level = math.min(full, drops + (bucket.updated - updated) * limit.gain)
  end
  bucket.short = cost * limit.token - bucket.level
  bucket.passes = cost == 0 or (cost <= limit.size and bucket.short <= limit.credit)
  if not bucket.passes and not limit.dry_run then
    refuser = refuser or bucket
    if cost > limit.size or retry_after < 0 then
      retry_after = -1
    else
      retry_after = math.max(retry_after, millis_for(bucket.short - limit.credit, limit))
    end
  end
  buckets[index] = bucket
end

-- The first limit to refuse answers, or else the enforced one with room for the fewest such requests.
local function answers_before(bucket, other)
  if bucket.limit.dry_run ~= other.limit.dry_run then
    return other.limit.dry_run
  end
  return other.cost == 0 or remaining(bucket) * other.cost < remaining(other) * bucket.cost
end

local answer, delay, would_reject = refuser, 0, 0
if not refuser then
  for _, bucket in ipairs(buckets) do
    local limit = bucket.limit
    if bucket.passes then
      if not limit.dry_run and bucket.cost > 0 then
        local ahead = limit.queues and bucket.full - bucket.level or bucket.short
        delay = math.max(delay, millis_for(ahead, limit))
      end
      bucket.level = bucket.level - bucket.cost * limit.token
      redis.call('HSET', bucket.key,
        'drops', exact(bucket.level), 'token', exact(limit.token), 'updated', exact(bucket.updated))
      redis.call('PEXPIRE', bucket.key, exact(millis_for(bucket.full - bucket.level, limit) + GRACE))
    else
      would_reject = 1
    end
    if not answer or answers_before(bucket, answer) then
      answer = bucket
    end
  end
end

return {
  refuser and 'rejected' or delay > 0 and 'delayed' or 'accepted',
  delay,
  retry_after,
  answer.name,
  answer.limit.capacity,
  remaining(answer),
  math.ceil(millis_for(answer.full - answer.level, answer.limit) / 1000),
  would_reject,
}
