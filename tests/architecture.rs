//! Imports point one way, and only the top of them touches the browser.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// From the bottom up. A module may use only those before it.
const MODULES: [&str; 13] = [
    "limiter", "policy", "report", "sim", "config", "replay", "jobs", "playback", "forms", "scene",
    "guide", "ui", "bin",
];

fn layer(module: &str) -> Option<usize> {
    MODULES.iter().position(|&known| known == module)
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// Each top-level module, with each one that a file of it names, and that file.
fn imports() -> Vec<(String, String, PathBuf)> {
    let mut imports = Vec::new();
    for path in sources(Path::new("src")).into_iter().filter(|path| !path.ends_with("lib.rs")) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap();
        assert!(layer(module).is_some(), "{module} has no place in MODULES");
        let text = fs::read_to_string(&path).unwrap();
        // These two would hide where an import leads.
        let climb =
            "super::".repeat(path.iter().count() - 1 - usize::from(path.ends_with("mod.rs")));
        assert!(!text.contains("crate::{") && !text.contains(&climb), "{}", path.display());
        for rest in text.split("crate::").skip(1) {
            let used: String = rest.chars().take_while(char::is_ascii_alphabetic).collect();
            if used != module && module != "bin" {
                imports.push((module.into(), used, path.clone()));
            }
        }
    }
    imports
}

#[test]
fn a_module_uses_only_those_below_it() {
    let imports = imports();
    assert!(imports.len() > 100);
    for (module, used, path) in &imports {
        assert!(layer(used) < layer(module), "{} uses {used}", path.display());
    }
}

/// The module that a file or a folder holds, as the names that lead to it.
fn module_path(path: &Path) -> Vec<String> {
    let parts = path.with_extension("");
    parts
        .iter()
        .skip(1)
        .map(|part| part.to_str().unwrap().into())
        .filter(|part| part != "mod")
        .collect()
}

#[test]
fn no_two_modules_of_one_folder_name_each_other() {
    let files: Vec<_> = sources(Path::new("src"))
        .iter()
        .map(|it| (module_path(it), fs::read_to_string(it).unwrap()))
        .collect();
    let names = |user: &[String], used: &[String]| {
        let (name, absolute) = (used.last().unwrap(), format!("crate::{}::", used.join("::")));
        files.iter().filter(|(path, _)| path.starts_with(user)).any(|(path, text)| {
            let imports = text.lines().filter_map(|line| line.strip_prefix("use super::"));
            let mut heads = imports
                .flat_map(|list| list.split("::").next().unwrap().split(['{', ' ', ',', '}', ';']));
            text.contains(&absolute) || (path == user && heads.any(|head| head == name))
        })
    };
    let mut edges = 0;
    for ((one, _), (other, _)) in
        files.iter().flat_map(|one| files.iter().map(move |other| (one, other)))
    {
        if one != other && one[..one.len() - 1] == other[..other.len() - 1] && names(one, other) {
            assert!(!names(other, one), "{one:?} and {other:?}");
            edges += 1;
        }
    }
    assert!(edges > 100);
}

#[test]
fn no_two_types_that_leave_their_file_share_a_name() {
    let mut seen = BTreeMap::new();
    for path in sources(Path::new("src")) {
        for line in fs::read_to_string(&path).unwrap().lines() {
            let mut words =
                line.split([' ', '<', ';', ':']).map(|word| word.split('(').next().unwrap());
            if let (Some("pub"), Some("struct" | "enum" | "trait" | "type"), Some(name)) =
                (words.next(), words.next(), words.next())
            {
                assert_eq!(
                    seen.insert(name.to_owned(), path.clone()),
                    None,
                    "{name} in {}",
                    path.display()
                );
            }
        }
    }
    assert!(seen.len() > 100);
}

#[test]
fn by_default_the_crate_needs_nothing_of_the_browser() {
    let tree = Command::new(env!("CARGO")).args(["tree", "--locked", "--edges", "normal"]).output();
    let tree = String::from_utf8(tree.unwrap().stdout).unwrap();
    assert!(tree.contains("saphyr-parser"), "{tree}");
    for name in ["leptos", "wasm-bindgen", "js-sys", "web-sys"] {
        assert!(!tree.contains(name), "{tree}");
    }
}
