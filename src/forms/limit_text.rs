//! Rewriting one limit in a scenario's text, with its comments and all else left as they are.

use crate::config::{Error, is_list, options_text, quoted, remove_field, set_field};
use crate::limiter::Invalid;
use crate::policy::{LIMIT_FIELDS, LimitField, LimitRole, LimitSpec, Policy};
use crate::replay::FrontierPoint;

/// Where a limit is written in the `text` that `policy` was read from.
pub(super) fn limit_path(text: &str, policy: &Policy, limit: usize) -> Vec<String> {
    let route = policy.routes().iter().find(|route| route.limits.contains(&limit));
    let (path, first) = match (policy.limits()[limit].role, route) {
        (LimitRole::Layer, _) => (vec!["rate_limiter", "layers"], 0),
        (_, Some(route)) => (vec!["rate_limiter", "routes", &route.name], route.limits.start),
        (_, None) => (vec!["rate_limiter", "default"], policy.default_route().limits().start),
    };
    let member = is_list(text, &path).then(|| (limit - first).to_string());
    path.into_iter().map(String::from).chain(member).collect()
}

/// Makes the options and the `chosen` fields of the rule at `path` those of `spec`.
pub(super) fn write_rule(
    text: &str,
    path: &[&str],
    spec: &LimitSpec,
    chosen: impl Fn(&LimitField) -> bool,
) -> Result<String, Error> {
    let options = spec.real.as_ref();
    let options = options.and_then(|real| Some(options_text(real.limiter, real.options.as_ref()?)));
    let fields = LIMIT_FIELDS.iter().filter(|field| !field.policy_only && chosen(field));
    let fields = fields.map(|field| (field.yaml_name(), spec[field.id].as_deref().map(quoted)));
    let mut fields = Vec::from_iter(fields.chain([("options".into(), options)]));
    // What is added comes first, so that the mapping is never empty on the way.
    fields.sort_by_key(|(_, value)| value.is_none());
    fields.into_iter().try_fold(text.to_owned(), |text, (name, value)| {
        let path = [path, &[&name]].concat();
        value.map_or_else(|| remove_field(&text, &path), |value| set_field(&text, &path, &value))
    })
}

/// The `text` of `policy`, with a limit and the rest of its zone at a point of their frontier.
pub fn with_setting(
    text: &str,
    policy: &Policy,
    limit: usize,
    point: &FrontierPoint,
) -> Result<String, Invalid> {
    let resized = point.applied_to(&policy.limits()[limit])?;
    let mut spec = LimitSpec::of(&resized, &LimitSpec::default());
    if resized.real.is_none() {
        spec.use_pair(resized.algorithm.family, &resized);
    }
    let chosen = |field: &LimitField| field.pair.is_some() || resized.real.is_some();
    let mut zone = (0..policy.limits().len()).filter(|&other| policy.zone_of(other) == limit);
    let written = zone.try_fold(text.to_owned(), |text, member| {
        let path = limit_path(&text, policy, member);
        write_rule(&text, &Vec::from_iter(path.iter().map(String::as_str)), &spec, chosen)
    });
    written.map_err(|error| Invalid::new(format!("That change was not made. At {error}")))
}
