//! Several limits at once: routes, keys, layers, and the HTTP response that a client sees.
//!
//! A [`Policy`] says what the limits are, and an [`Enforcer`] keeps their buckets. Text is
//! resolved once, to a [`Route`] and an [`Identity`], so that deciding touches only integers.

mod buckets;
mod condition;
mod enforcer;
mod examples;
mod expression;
mod expression_set;
mod fields;
mod key;
mod keyed;
mod layers;
mod limit;
mod matcher;
mod path;
mod pattern;
pub mod real;
mod real_spec;
mod record;
mod resize;
mod response;
mod route_table;
mod routes;
mod spec;

pub(crate) use buckets::BUCKET_OVERHEAD;
pub use buckets::Usage;
pub use condition::{Conditions, RequestFacts, RequestField, Scope};
pub(crate) use condition::{FieldTest, canonical_address};
pub use enforcer::{Enforcer, Request, UnitRequest};
pub(crate) use examples::ExampleRequest;
pub(crate) use expression::Expression;
pub use fields::{InputKind, LIMIT_FIELDS, LimitField};
pub(crate) use fields::{MAX_UNITS, PLAIN_UNIT, check_zone, read_unit};
pub(crate) use key::HEADERS;
pub use key::{Identity, Key};
pub use keyed::KeyedLimiter;
pub(crate) use layers::LimitStates;
pub use layers::{LimitResponse, PolicyDecision};
pub use limit::{Limit, LimitRole};
pub use path::normal_path;
pub use pattern::RoutePattern;
pub(crate) use pattern::{PathPattern, check_path, read_method};
pub use real_spec::RealSpec;
pub use record::StoredRecord;
pub(crate) use response::{EXCEEDED, RESERVED_HEADERS};
pub use response::{HeaderForm, LimitStatus, Response, ResponseSettings};
pub use route_table::RouteEntry;
pub use routes::{Policy, Route};
pub(crate) use routes::{PolicyParts, ScopedLimit};
pub use spec::LimitSpec;
