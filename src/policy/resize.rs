//! The same limit with other numbers.

use super::Limit;
use super::real::WantedLimit;
use crate::limiter::number::grouped;
use crate::limiter::{Family, Invalid, Quota, Rate};

impl Limit {
    /// This limit at another rate and size. A window's size is its `limit`, and it lasts for as
    /// long as the rate takes to give that. A real limiter gets its nearest options, and keeps
    /// those that are about something else.
    pub fn resized(&self, rate: Rate, size: u64) -> Result<Self, Invalid> {
        let quota = Quota { max_wait: self.quota.max_wait, ..Quota::bucket(rate, size) };
        let quota = quota.with(self.quota.switches);
        let Some(real) = &self.real else { return Ok(Self { quota, ..self.clone() }) };
        let [before, mut options] = [self.quota, quota]
            .map(|quota| (real.limiter.nearest)(&WantedLimit { quota, ..self.wanted() }));
        for (name, text) in &real.values.given.0 {
            if before.get(name).or(options.get(name)).is_none() {
                options.set(name, Some(text.clone()));
            }
        }
        Ok(Self { reply: self.reply.clone(), ..self.clone().set_to(real.limiter, &options)? })
    }

    /// Its numbers as its owner would set them: "5/s with a burst of 40", "100 in 15 min", or a
    /// real limiter's options.
    pub fn setting(&self) -> String {
        let Quota { rate, burst, limit, window, .. } = self.quota;
        match (&self.real, self.algorithm.family) {
            (Some(real), _) => real.values.given.in_words(),
            (None, Family::Window) => format!("{} in {window}", grouped(limit)),
            (None, Family::Bucket) => format!("{rate} with a burst of {}", grouped(burst)),
        }
    }
}
