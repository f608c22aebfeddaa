export interface RateLabStats {
  accepted: number;
  delayed: number;
  rejected: number;
  /** Whole tokens (or places) left. */
  tokens: number;
  /** Requests that passed in the last second. */
  throughput: number;
  /** Those of the chosen plan, in order. */
  limits: { remaining: number; capacity: number }[];
}

/** `<rate-lab>`. A method that is called before its `ready` event loads it, and then takes effect. */
export interface RateLabElement extends HTMLElement {
  play(): void;
  pause(): void;
  /** Starts the run again from zero. */
  reset(): void;
  /** Sends `count` requests (default 1) at this instant. */
  send(count?: number): void;
  /** All zero until the `ready` event. */
  readonly stats: RateLabStats;
}

declare global {
  interface HTMLElementTagNameMap {
    "rate-lab": RateLabElement;
    /** One published limit, inside a `<rate-lab>`. It is set by its attributes. */
    "rate-limit": HTMLElement;
  }
}
