//! Several limits at once: routes, keys, layers, and the HTTP response that a client sees.
//!
//! A [`Policy`] says what the limits are, and an [`Enforcer`] keeps their buckets. Text is
//! resolved once, to a [`Route`] and an [`Identity`], so that deciding touches only integers.

mod buckets;
mod enforcer;
mod key;
mod keyed;
mod layers;
mod limit;
mod record;
mod response;
mod routes;
mod spec;

pub(crate) use buckets::BUCKET_OVERHEAD;
pub use buckets::Usage;
pub use enforcer::{Enforcer, Request};
pub use key::{Identity, Key};
pub use keyed::KeyedLimiter;
pub(crate) use layers::LimitStates;
pub use layers::{LimitResponse, PolicyDecision};
pub use limit::{Limit, LimitRole};
pub use record::StoredRecord;
pub(crate) use response::{EXCEEDED, RESERVED_HEADERS};
pub use response::{HeaderForm, LimitStatus, Response, ResponseSettings};
pub(crate) use routes::endpoint;
pub use routes::{Policy, Route};
pub use spec::{InputKind, LIMIT_FIELDS, LimitField, LimitSpec};
