//! Conditions and methods as nginx's `map` and `geo` variables.

use std::collections::BTreeMap;

use crate::policy::HEADERS;
use crate::policy::{
    Conditions, Expression, FieldTest, PathPattern, Policy, RequestField, RoutePattern,
};

/// nginx reads its configuration through a buffer of 4,096 bytes.
pub const LONGEST_PARAMETER: usize = 4000;
/// So many variables fit in one parameter.
const MOST_JOINED: usize = 100;

pub fn header_variable(header: &str) -> String {
    format!("$http_{}", header.to_ascii_lowercase().replace('-', "_"))
}

/// One parameter, whatever `text` holds. Single quotes leave JSON readable.
pub fn quoted(text: &str) -> String {
    let quote = if text.contains('"') { "'" } else { "\"" };
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

fn of_expression(expression: &Expression) -> (&'static str, String) {
    (if expression.ignores_case { "~*" } else { "~" }, expression.source().into())
}

/// The modifier and the regular expression that cover a pattern's paths.
pub fn path_expression(pattern: &RoutePattern) -> (&'static str, String) {
    match &pattern.path {
        PathPattern::Expression(expression) => of_expression(expression),
        PathPattern::Prefix { segments, slash } => {
            let segment = |segment: &Option<String>| {
                format!("/{}", segment.as_deref().map_or("[^/]+".into(), regex_syntax::escape))
            };
            (
                "~",
                format!(
                    "^{}{}",
                    segments.iter().map(segment).collect::<String>(),
                    if *slash { "/" } else { "(/|$)" }
                ),
            )
        }
    }
}

/// `map` would ignore the case of a plain string.
fn exactly(value: &str) -> (&'static str, String) {
    ("~", format!("^{}$", regex_syntax::escape(value)))
}

#[derive(Default)]
pub struct Variables {
    /// The blocks that define them.
    pub text: String,
    /// Whether a value was too long to be written.
    pub left_out: bool,
    /// Each variable, by its definition.
    known: BTreeMap<(String, String), String>,
}

impl Variables {
    fn define(&mut self, directive: String, lines: String) -> String {
        let (count, text) = (self.known.len(), &mut self.text);
        let name = self.known.entry((directive, lines)).or_insert_with_key(|(directive, lines)| {
            *text += &format!("\n{directive} $ratelab_{} {{\n{lines}}}\n", count + 1);
            format!("${{ratelab_{}}}", count + 1)
        });
        name.clone()
    }

    /// The value of the first expression that `source` matches. An empty source matches none.
    fn first_match(
        &mut self,
        source: &str,
        cases: impl Iterator<Item = ((&'static str, String), String)>,
        default: &str,
    ) -> String {
        let mut lines = format!("    default {default};\n    \"\" {default};\n");
        for ((modifier, expression), value) in cases {
            let key = quoted(&format!("{modifier}{expression}"));
            self.left_out |= key.len() > LONGEST_PARAMETER;
            lines.extend((key.len() <= LONGEST_PARAMETER).then(|| format!("    {key} {value};\n")));
        }
        self.define(format!("map {source}"), lines)
    }

    fn any_match(
        &mut self,
        source: &str,
        expressions: Vec<(&'static str, String)>,
    ) -> Option<String> {
        (!expressions.is_empty()).then(|| {
            self.first_match(source, expressions.into_iter().map(|it| (it, "1".into())), "0")
        })
    }

    /// A variable that is `found` if any of these is, and otherwise the other of 0 and 1.
    fn joined(&mut self, mut variables: Vec<String>, found: u8) -> String {
        while variables.len() > 1 {
            let lines = format!("    default {};\n    ~{found} {found};\n", 1 - found);
            variables = variables
                .chunks(MOST_JOINED)
                .map(|some| self.define(format!("map \"{}\"", some.concat()), lines.clone()))
                .collect();
        }
        variables.pop().unwrap_or_else(|| (1 - found).to_string())
    }

    fn test(&mut self, test: &FieldTest) -> String {
        let source = match HEADERS.iter().find(|(field, _)| *field == test.field) {
            Some((_, header)) => &header_variable(header),
            None if test.field == RequestField::Method => "$request_method",
            None if test.field == RequestField::Ip => "$remote_addr",
            None => "$http_user_agent",
        };
        let values = test
            .exact
            .iter()
            .map(|value| exactly(value))
            .chain(test.expressions.members().iter().map(of_expression));
        let mut options = Vec::from_iter(self.any_match(source, values.collect()));
        if !test.ranges.is_empty() {
            let ranges: String =
                test.ranges.iter().map(|range| format!("    {range} 1;\n")).collect();
            options.push(self.define("geo".into(), format!("    default 0;\n{ranges}")));
        }
        let mut by_method = BTreeMap::<_, Vec<_>>::new();
        test.patterns.iter().for_each(|pattern| {
            by_method.entry(&pattern.method).or_default().push(path_expression(pattern))
        });
        for (method, paths) in by_method {
            let both = [
                self.any_match("$uri", paths),
                self.any_match("$request_method", method.iter().map(|it| exactly(it)).collect()),
            ];
            options.push(self.joined(both.into_iter().flatten().collect(), 0));
        }
        self.joined(options, 1)
    }

    /// A variable that is 1 where any of the conditions holds, and otherwise 0.
    pub fn conditions(&mut self, conditions: &Conditions) -> String {
        let all_hold = |tests: &Vec<FieldTest>| {
            let tests = tests.iter().map(|test| self.test(test)).collect();
            self.joined(tests, 0)
        };
        let options = conditions.0.iter().map(all_hold).collect();
        self.joined(options, 1)
    }

    /// A variable with the number of the first of `routes` that a request matches, or else `default`.
    pub fn route(&mut self, policy: &Policy, routes: &[usize]) -> String {
        let pattern = |route: &usize| &policy.routes()[*route].pattern;
        let mut for_method = |method: &str| {
            let open = routes.iter().filter(|route| pattern(route).allows(method));
            self.first_match(
                "$uri",
                open.map(|route| (path_expression(pattern(route)), route.to_string())),
                "default",
            )
        };
        let methods = std::collections::BTreeSet::from_iter(
            routes.iter().filter_map(|route| pattern(route).method.as_deref()),
        );
        let cases = Vec::from_iter(
            methods
                .into_iter()
                .map(|method| (exactly(method), format!("\"{}\"", for_method(method)))),
        );
        let other = format!("\"{}\"", for_method(""));
        self.first_match("$request_method", cases.into_iter(), &other)
    }

    /// Defines `name` as `key` where each variable has its value. Elsewhere it is empty, and nginx
    /// doesn't limit an empty key.
    pub fn guarded(&mut self, name: &str, key: &str, needs: &[(String, String)]) {
        let (variables, values): (Vec<_>, Vec<_>) = needs.iter().cloned().unzip();
        let (variables, values) = (variables.join(":"), values.join(":"));
        self.text += &format!(
            "\nmap \":{variables}\" {name} {{\n    default \"\";\n    \":{values}\" {key};\n}}\n"
        );
    }
}
