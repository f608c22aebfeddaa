/** Ratelab's limiters, simulator and log replay. Bad input rejects with an `Error` that names the cause. */

import type { Algorithm, Compared, ComparedLimiter, Conversion, Fields, Goal, JobRequest, Key, Point, Replay, RouteAdvice, RunTotals, Simulation, Stretch, Summary } from "./ratelab-types.d.ts";

export type * from "./ratelab-types.d.ts";

/** A limit as in a scenario file: `rate` and `burst`, or `limit` and `window`, or a `limiter` and its `options`. */
export interface Limit {
  algorithm?: Algorithm;
  /** Per second, or like `"100/min"`. */
  rate?: number | string;
  burst?: number;
  limit?: number;
  /** Seconds, or like `"250ms"`. */
  window?: number | string;
  max_wait?: number | string;
  window_start?: "clock" | "first-request";
  count_rejected?: boolean;
  refill_every?: number | string;
  block?: number | string;
  /** A real limiter, such as `"express-rate-limit"`. */
  limiter?: string;
  /** In that limiter's own names. */
  options?: Record<string, string | number | boolean | (string | number)[]>;
  /** What it counts, such as `"tokens"`. With one, `rate` may reach 10⁹ a second. */
  unit?: string;
  enforce?: boolean;
  key?: Key;
  header?: string;
  response?: { status?: number; body?: unknown };
}

export interface Decision {
  outcome: "accepted" | "delayed" | "rejected";
  delay_ms: number;
  /** Whole units left after this request. */
  remaining: number;
  /** Null unless the request was rejected and a retry can pass. */
  retry_after_ms: number | null;
}

export interface Control<Part = undefined> {
  /** Called with the share that is done, from 0 to 1, and with each part of a result as it is found. */
  onProgress?: (share: number, part?: Part) => void;
  /** Aborting it rejects the call with its reason. */
  signal?: AbortSignal;
}

/** One limiter's answers to requests at these times, which must be in order. */
export function decide(limit: Limit, atMs: ArrayLike<number>, costs?: ArrayLike<number> | null): Promise<Decision[]>;

/** Runs a scenario, given as YAML or JSON, to its end. */
export function simulate(scenarioText: string, options?: Control): Promise<Simulation>;

/** Turns nginx configuration, ingress-nginx annotations, or a Traefik or Envoy rate limit into a scenario. `part` is a place in the result's `parts`. */
export function convert(text: string, options?: Control & { part?: number }): Promise<Conversion>;

/** Sends a log through a scenario's policy. */
export function replay(scenarioText: string, blob: Files, options?: LogOptions): Promise<Replay>;

/** Reads a log once, for any number of questions. */
export function openLog(blob: Files, options?: LogOptions): Promise<Log>;

export type Outcomes = Pick<RunTotals, Decision["outcome"] | "would_reject">;

/** One file or several, plain or gzipped. */
export type Files = Blob | ArrayLike<Blob>;

export interface LogOptions extends Omit<Fields, "cost" | "costs">, Control {
  /** A field, a list of fields that are summed, or a map from units to either, in which `requests` is the plain cost. */
  cost?: string | string[] | Record<string, string | string[]> | null;
}

export interface Log {
  summary: Summary;
  replay(scenarioText: string, options?: Control): Promise<Replay>;
  /** The policy under each of the six algorithms. */
  compare(scenarioText: string, options?: Control<Compared>): Promise<Compared[]>;
  /** The policy as near as each real limiter comes to it. */
  compareLimiters(scenarioText: string, options?: Control<ComparedLimiter>): Promise<ComparedLimiter[]>;
  /** The smallest burst that meets the goal at each of some round rates, fastest first. `without` names clients to leave out. */
  recommend(goal: Goal, options?: Control<Point> & { key?: Key; scenario?: string; without?: string[] }): Promise<Point[]>;
  /** For each layer and route of the policy: its requests, its rejections, and a token bucket that meets the goal on them. */
  recommendRoutes(scenarioText: string, goal: Goal, options?: Control<RouteAdvice> & { without?: string[] }): Promise<RouteAdvice[]>;
  /** A row for every client, the most rejected first. */
  clientsCsv(scenarioText: string, options?: Control): Promise<string>;
  /** The requests that share a bucket with the first one in a period that is delayed or rejected. */
  stretch(scenarioText: string, options?: Control & { from_ms?: number; to_ms?: number; client?: string }): Promise<Stretch>;
  /** Frees its memory. */
  close(): void;
}

/** @internal Runs jobs that share one log, with their results as JSON. */
export interface Connection {
  run(request: JobRequest, files: Files, options?: Control<string>): Promise<string>;
  close(): void;
}

/** @internal The site's worker uses it. */
export function connect(): Promise<Connection>;
