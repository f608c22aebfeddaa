//! The text formats that are known without being told.

use super::shape::ValueShape;
use super::syntax;
use super::template::Template;
use crate::replay::bytes::{closing_quote, find_any};

/// What follows the senders in common format.
macro_rules! common {
    ($senders:literal $($more:literal)?) => {
        concat!($senders, r#" [$time_local] "$request" $status $body_bytes_sent"# $(, $more)?)
    };
}

const COMBINED: &str = r#""$http_referer" "$http_user_agent" "$http_x_forwarded_for""#;

/// Each format's title, its template, and the fields that may follow. A field has nginx's name where
/// nginx has one, and `shape.rs` says what the values of some names look like.
const FORMATS: [(&str, &str, &str); 17] = [
    ("common or combined format", common!("$remote_addr $remote_ident $remote_user"), COMBINED),
    (
        "combined format with forwarded addresses",
        common!("$http_x_forwarded_for $remote_addr - $remote_user"),
        COMBINED,
    ),
    (
        "combined format with forwarded addresses",
        common!("$remote_addr ($http_x_forwarded_for) - $remote_user"),
        COMBINED,
    ),
    (
        "combined format with a virtual host",
        common!("$vhost $remote_addr - $remote_user"),
        COMBINED,
    ),
    (
        "ingress-nginx",
        common!("$remote_addr - $remote_user" r#" "$http_referer" "$http_user_agent" $request_length $request_time [$proxy_upstream_name] [$proxy_alternative_upstream_name]"#),
        "$upstream_addr $upstream_response_length $upstream_response_time $upstream_status $req_id",
    ),
    ("older ingress-nginx", common!("$remote_addr - [$real_ip] - $remote_user"), COMBINED),
    (
        "Traefik",
        common!("$remote_addr - $remote_user" r#" "$http_referer" "$http_user_agent" $request_count "$router" "$server_url" ${duration_ms}ms"#),
        "",
    ),
    (
        "HAProxy",
        r#"$remote_addr:$remote_port [$accept_date] $frontend $backend $timers $status $bytes_sent $request_cookie $response_cookie $termination_state $connections $queues "$request""#,
        "",
    ),
    (
        "HAProxy",
        r#"$remote_addr:$remote_port [$accept_date] $frontend $backend $timers $status $bytes_sent $request_cookie $response_cookie $termination_state $connections $queues {$http_x_forwarded_for} "$request""#,
        "",
    ),
    (
        "older Istio",
        r#"[$start_time] "$request" $status $response_flags "$mixer_status" "$upstream_failure" $bytes_received $bytes_sent $duration_ms $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host" $upstream_cluster $upstream_local_address $downstream_local_address $remote_addr:$remote_port"#,
        "$requested_server_name $route_name",
    ),
    (
        "Envoy",
        r#"[$start_time] "$request" $status $response_flags $bytes_received $bytes_sent $duration_ms $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host""#,
        "",
    ),
    (
        "Istio",
        r#"[$start_time] "$request" $status $response_flags $response_code_details $connection_termination_details "$upstream_failure" $bytes_received $bytes_sent $duration_ms $upstream_service_time "$http_x_forwarded_for" "$http_user_agent" "$request_id" "$authority" "$upstream_host" $upstream_cluster $upstream_local_address $downstream_local_address $remote_addr:$remote_port"#,
        "$requested_server_name $route_name",
    ),
    (
        "AWS Application Load Balancer",
        r#"$type $time $elb $remote_addr:$remote_port $target $request_processing_time $target_processing_time $response_processing_time $status $target_status $bytes_received $bytes_sent "$request" "$http_user_agent" $ssl_cipher $ssl_protocol $target_group "$trace_id""#,
        r#""$domain_name" "$chosen_cert" $matched_rule_priority $request_creation_time "$actions_executed""#,
    ),
    (
        "AWS Classic Load Balancer",
        r#"$start_time $elb $remote_addr:$remote_port $backend $request_processing_time $backend_processing_time $response_processing_time $status $backend_status $bytes_received $bytes_sent "$request""#,
        r#""$http_user_agent" $ssl_cipher $ssl_protocol"#,
    ),
    (
        "Amazon S3",
        r#"$bucket_owner $bucket [$time_local] $remote_addr $requester $request_id $operation $key "$request" $status $error_code $bytes_sent $object_size $duration_ms"#,
        r#"$turn_around_time "$http_referer" "$http_user_agent""#,
    ),
    (
        "CloudFront",
        "$date\t$clock\t$edge_location\t$bytes_sent\t$remote_addr\t$request_method\t$distribution\t$uri\t$status\t$http_referer\t$http_user_agent\t$args\t$cookie\t$result_type\t$request_id\t$host\t$scheme\t$bytes_received\t$time_taken\t$forwarded_for\t$ssl_protocol",
        "",
    ),
    (
        "Gin",
        r#"[GIN] $time | $status | $latency | $remote_addr | $request_method "$request_uri""#,
        "",
    ),
];
const MOST_EXTRAS: usize = 50;

/// The format that explains the most of these lines, and how many of them have it.
pub fn recognize(sample: &[&[u8]]) -> Option<(&'static str, Template, usize)> {
    let fit = |&(title, fixed, optional): &(&'static str, &'static str, &'static str)| {
        let whole =
            syntax::known(&format!("{fixed} {optional} ")).needing(fixed.matches('$').count());
        let fields = Vec::from_iter(sample.iter().filter_map(|line| whole.fit(line)));
        let longest = fields.iter().max()? - fixed.matches('$').count();
        let text = [fixed].into_iter().chain(optional.split(' ').take(longest));
        Some((fields.iter().sum::<usize>(), title, Vec::from_iter(text).join(" ")))
    };
    // Among equals, the first row wins.
    let (_, title, text) = FORMATS.iter().rev().filter_map(fit).max_by_key(|fit| fit.0)?;
    let template = syntax::known(&format!("{text} "));
    let lines = sample.iter().filter(|line| template.fit(line).is_some()).count();
    Some((title, syntax::known(&format!("{text}{} ", extras(&template, sample))), lines))
}

/// The template of the fields that the lines have past the known ones.
fn extras(template: &Template, sample: &[&[u8]]) -> String {
    let known = template.len();
    let tail = |line: &&[u8]| {
        let mut end = 0;
        template.fit_with(line, |_, place| end = place.end).filter(|&fields| fields == known)?;
        let words = words(line, find_any(*b" ", line, end)?).take(MOST_EXTRAS);
        Some(Vec::from_iter(words.map(<[u8]>::to_vec)))
    };
    let longest = sample.iter().rev().filter_map(tail).max_by_key(Vec::len).unwrap_or_default();
    let first =
        template.fields().iter().rev().position(|name| name == "http_user_agent").unwrap_or(0) + 1;
    let field = |(word, number): (&Vec<u8>, usize)| {
        let word = String::from_utf8_lossy(word);
        let is_name = |key: &str| {
            !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let pair = word.split_once('=').filter(|(key, _)| is_name(key));
        let value = pair.map_or(&*word, |pair| pair.1);
        let is_msec = value.trim_matches('"').split_once('.').is_some_and(|(whole, fraction)| {
            (whole.len(), fraction.len()) == (10, 3)
                && ValueShape::Time(0).fits(value.trim_matches('"').as_bytes(), false)
        });
        let name = if is_msec {
            "msec".into()
        } else {
            pair.map_or(format!("extra_{number}"), |pair| pair.0.into())
        };
        let (key, quote) = (
            pair.map_or_default(|pair| format!("{}=", pair.0)),
            if value.starts_with('"') { "\"" } else { "" },
        );
        format!(" {key}{quote}${{{name}}}{quote}")
    };
    longest.iter().zip(first..).map(field).collect()
}

/// Words apart by spaces. A quoted text, or a list with commas, is one word.
fn words(line: &[u8], mut at: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let start = line.len() - line[at..].trim_ascii_start().len();
        at = start;
        while let Some(&byte) = line.get(at).filter(|&&byte| byte != b' ' || line[at - 1] == b',') {
            at = if byte == b'"' {
                closing_quote(line, at + 1).map_or(line.len(), |quote| quote + 1)
            } else {
                at + 1
            };
        }
        (at > start).then(|| &line[start..at])
    })
}
