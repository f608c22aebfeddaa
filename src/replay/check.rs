//! Whether a log has what a policy needs.

use super::keys::ROLES;
use super::{FieldRole, Log};
use crate::limiter::Invalid;
use crate::policy::{Key, Policy, RequestField, canonical_address};

/// The field that each key reads. A log with no client field is all one client's.
const FIELDS: [(Key, FieldRole); 5] = [
    (Key::Ip, FieldRole::Client),
    (Key::Endpoint, FieldRole::Path),
    (Key::User, FieldRole::User),
    (Key::Tenant, FieldRole::Tenant),
    (Key::ApiKey, FieldRole::ApiKey),
];

impl Log {
    /// Refuses a key that no request has.
    pub(super) fn check_key(&self, key: Key) -> Result<(), Invalid> {
        let lacking =
            FIELDS.iter().find(|(part, role)| key.parts().contains(part) && !self.has(*role));
        lacking.map_or(Ok(()), |&(_, role)| {
            Err(self.lacks(role, &format!("A limit is keyed by {}", key.id()), "use another key"))
        })
    }

    pub(super) fn check_policy(&self, policy: &Policy) -> Result<(), Invalid> {
        policy.limits().iter().try_for_each(|limit| self.check_key(limit.key))?;
        if policy.has_routes() && !self.has(FieldRole::Path) {
            return Err(self.lacks(FieldRole::Path, "The policy has routes", "remove the routes"));
        }
        let has_durations = self.summary.files.iter().all(|file| file.used.duration.is_some());
        if let Some(limit) = policy.concurrency_limit().filter(|_| !has_durations) {
            let need = format!(
                "“{}” limits concurrency, which needs how long each request took",
                limit.name
            );
            return Err(self.lacks(FieldRole::Duration, &need, "remove that limit"));
        }
        let is_read = |role: FieldRole| {
            role == FieldRole::Method
                || self.summary.has(role)
                || (role == FieldRole::Ip
                    && self.clients.iter().any(|name| canonical_address(name).is_some()))
        };
        let lacking = RequestField::ALL
            .into_iter()
            .zip(ROLES)
            .find(|&(field, role)| !is_read(role) && policy.asks(field));
        lacking.map_or(Ok(()), |(field, role)| {
            Err(self.lacks(
                role,
                &format!("A condition is on the {}", field.id()),
                "remove the condition",
            ))
        })
    }

    /// The policy's warnings, and one where the log gives its methods nothing to tell apart.
    pub(super) fn warnings(&self, policy: &Policy) -> Vec<String> {
        let mut warnings = policy.warnings();
        if policy.asks(RequestField::Method) && self.names(RequestField::Method).len() == 0 {
            warnings.push("The policy names methods, but each request of this log counts as a GET. If a field holds the method, choose it.".into());
        }
        warnings
    }

    fn lacks(&self, role: FieldRole, need: &str, other_way: &str) -> Invalid {
        let role = role.id();
        Invalid::new(format!(
            "{need}, but the log has no {role}. Choose the field that holds it, or {other_way}"
        ))
    }
}
