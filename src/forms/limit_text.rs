//! Rewriting one limit in a scenario's text, with its comments and all else left as they are.

use crate::config::{Error, is_list, options_text, quoted, read_policy, remove_field, set_field};
use crate::limiter::Invalid;
use crate::policy::{LIMIT_FIELDS, Limit, LimitField, LimitRole, LimitSpec, Policy};
use crate::replay::FrontierPoint;

/// Each takes several passes over the text.
const MOST_REWRITTEN: usize = 50;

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

/// Writes the numbers of `limit` for the policy's limit with this number.
fn write_setting(
    text: &str,
    policy: &Policy,
    number: usize,
    limit: &Limit,
) -> Result<String, Error> {
    let (mut spec, path) =
        (LimitSpec::of(limit, &LimitSpec::default()), limit_path(text, policy, number));
    if limit.real.is_none() {
        spec.use_pair(limit.algorithm.family, limit);
    }
    let chosen = |field: &LimitField| field.pair.is_some() || limit.real.is_some();
    write_rule(text, &Vec::from_iter(path.iter().map(String::as_str)), &spec, chosen)
}

/// The `text` of `policy`, with a limit and the rest of its zone at a point of their frontier.
/// A route that inherited the old numbers has them written out, so that it stays as it was.
pub fn with_setting(
    text: &str,
    policy: &Policy,
    limit: usize,
    point: &FrontierPoint,
) -> Result<String, Invalid> {
    let (limits, mut text) = (policy.limits(), text.to_owned());
    let not_made = |error: Error| Invalid::new(format!("That change was not made. At {error}"));
    let resized = point.applied_to(&limits[limit])?;
    let (zone, others): (Vec<_>, Vec<_>) =
        (0..limits.len()).partition(|&other| policy.zone_of(other) == limit);
    let mut write = |numbers: &[usize], setting: Option<&Limit>| {
        if numbers.len() > MOST_REWRITTEN {
            return Err(Invalid::new(format!(
                "That would change over {MOST_REWRITTEN} limits. Make the change in the text."
            )));
        }
        for &number in numbers {
            text = write_setting(&text, policy, number, setting.unwrap_or(&limits[number]))
                .map_err(not_made)?;
        }
        read_policy(&text).map_err(not_made)
    };
    let changed = write(&zone, Some(&resized))?;
    let has_changed = |&other: &usize| changed.limits()[other].setting() != limits[other].setting();
    write(&Vec::from_iter(others.into_iter().filter(has_changed)), None)?;
    Ok(text)
}
