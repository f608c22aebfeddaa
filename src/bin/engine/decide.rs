//! One limiter's answers to a list of requests.

use ratelab::config::read_limit;
use ratelab::limiter::number::{MAX_COUNT, counted, grouped};
use ratelab::limiter::{Invalid, Span, Time, Verdict};
use wasm_bindgen::prelude::*;

use crate::arguments::{error, json, numbers};

/// In the year 2255. A clock in nanoseconds must have room left for the longest window.
const LATEST_MS: f64 = 9e12;

/// Requests whose answers cross at once. So few stay in the processor's cache.
const BATCH: usize = 1024;

#[wasm_bindgen]
extern "C" {
    pub type Receiver;

    /// `answers` is a view of the engine's memory, good only during the call.
    #[wasm_bindgen(method)]
    fn take(this: &Receiver, answers: &[f64]);
}

/// Gives `receiver` three numbers for each request: the outcome's place in `Outcome::ALL`, what
/// remains, and the delay or, for a rejection, the wait before a retry (NaN if none can pass), in
/// milliseconds.
#[wasm_bindgen]
pub fn decide(
    limit: &JsValue,
    at_ms: &JsValue,
    costs: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "{ take(answers: Float64Array): void }")]
    receiver: &Receiver,
) -> Result<(), JsValue> {
    let (limit, at_ms) = (&json(limit, "limit")?, &numbers(at_ms, "atMs")?);
    let costs = (!costs.is_null_or_undefined()).then(|| numbers(costs, "costs")).transpose()?;
    // The caller wrote an object, so a place in its JSON would mean nothing.
    let limit = read_limit(limit).map_err(|fault| error(Invalid::new(fault.message)))?;
    if let Some(costs) = costs.as_ref().filter(|costs| costs.len() != at_ms.len()) {
        let (has, needs) = (counted(costs.len() as u64, "item"), grouped(at_ms.len() as u64));
        return Err(error(Invalid::new(format!("costs has {has}, but atMs has {needs}"))));
    }
    let mut limiter = limit.limiter();
    let mut answers = Vec::with_capacity(BATCH);
    for index in 0..at_ms.len() {
        let now = time(at_ms, index).map_err(error)?;
        let cost = costs.as_ref().map_or(Ok(1), |costs| cost(costs, index)).map_err(error)?;
        let verdict = limiter.admit(now, cost);
        let verdict = if limit.enforce { verdict } else { Verdict::Accepted };
        let wait = if verdict.passes() {
            millis(verdict.delay())
        } else {
            limiter.retry_after(now, cost).map_or(f64::NAN, |wait| retry_millis(at_ms[index], wait))
        };
        let remaining = limiter.available(now).whole();
        answers.push([verdict.outcome() as u8 as f64, remaining as f64, wait]);
        if answers.len() == BATCH || index + 1 == at_ms.len() {
            receiver.take(answers.as_flattened());
            answers.clear();
        }
    }
    Ok(())
}

fn time(at_ms: &[f64], index: usize) -> Result<Time, Invalid> {
    let at = at_ms[index];
    if !(0.0..=LATEST_MS).contains(&at) {
        let latest = grouped(LATEST_MS as u64);
        return Err(Invalid::new(format!(
            "atMs[{index}] must be a number of milliseconds from 0 to {latest}"
        )));
    }
    if index > 0 && at < at_ms[index - 1] {
        return Err(Invalid::new(format!(
            "atMs[{index}] is earlier than the time before it; put the times in order"
        )));
    }
    Ok(instant(at))
}

/// To the nearest nanosecond.
fn instant(at_ms: f64) -> Time {
    // Processors convert to signed numbers in one step, and to unsigned ones in several.
    Time((at_ms as i64 * 1_000_000 + (at_ms.fract() * 1e6 + 0.5) as i64) as u64)
}

fn millis(span: Span) -> f64 {
    u64::try_from(span.0).map_or_else(|_| span.0 as f64, |nanos| nanos as f64) / 1e6
}

/// Milliseconds since 1970 leave a float too few digits for nanoseconds, so a wait is lengthened
/// where adding it to `at_ms` would fall just short.
fn retry_millis(at_ms: f64, wait: Span) -> f64 {
    let then = at_ms + millis(wait);
    let short = then <= LATEST_MS && instant(then) < instant(at_ms) + wait;
    if short { then.next_up() - at_ms } else { millis(wait) }
}

fn cost(costs: &[f64], index: usize) -> Result<u64, Invalid> {
    let cost = costs[index];
    if cost.fract() == 0.0 && (1.0..=MAX_COUNT as f64).contains(&cost) {
        return Ok(cost as u64);
    }
    let most = grouped(MAX_COUNT);
    Err(Invalid::new(format!(
        "costs[{index}] must be a whole number from 1 to the limit of {most}"
    )))
}
