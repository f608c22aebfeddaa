//! A request's path, as nginx has it when it picks a location.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// A path without its query, with its escapes decoded, its repeated slashes merged, and `.` and
/// `..` resolved. Text that doesn't start with a slash only loses its query.
pub fn normal_path(target: &str) -> Cow<'_, str> {
    let path = target.split(['?', '#']).next().unwrap_or(target);
    if !path.starts_with('/') || !["%", "//", "/."].iter().any(|part| path.contains(part)) {
        return path.into();
    }
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    let mut segments = Vec::new();
    for segment in decoded.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            segment => segments.push(segment),
        }
    }
    let names_folder = matches!(decoded.rsplit('/').next(), Some("" | "." | ".."));
    segments.extend(names_folder.then_some(""));
    format!("/{}", segments.join("/")).into()
}
