//! Exact rate limiters, and simulations of what they do to traffic.
//!
//! ```
//! use ratelab::limiter::{Algorithm, Limiter, Outcome, Settings, Span, Time};
//!
//! let settings = Settings { rate: Some("5/s".parse()?), burst: Some(1), ..Settings::default() };
//! let algorithm = Algorithm::DEFAULT;
//! let mut limiter = Limiter::new(algorithm, &settings.quota(algorithm)?);
//!
//! assert_eq!(limiter.decide(Time::ZERO, 1).outcome, Outcome::Accepted);
//! let refused = limiter.decide(Time::from_millis(80), 1);
//! assert_eq!(refused.retry_after, Some(Span::from_millis(120)));
//! # Ok::<(), ratelab::limiter::Invalid>(())
//! ```

pub mod config;
pub mod limiter;
pub mod policy;
pub mod replay;
mod report;
pub mod sim;

// These serve the site and the engine module. Only the binaries and the tests use them.
#[doc(hidden)]
pub mod forms;
#[doc(hidden)]
pub mod guide;
#[doc(hidden)]
pub mod jobs;
#[doc(hidden)]
pub mod playback;
#[doc(hidden)]
pub mod scene;
#[cfg(feature = "ui")]
#[doc(hidden)]
pub mod ui;

#[cfg(doctest)]
#[doc = include_str!("../docs/algorithms.md")]
struct ManualExamples;
