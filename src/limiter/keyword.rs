//! Settings whose value is one of a few words.

use super::Invalid;

/// Defines an enum with `ALL`, `id`, and parsing and serialization by those ids.
macro_rules! keywords {
    ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $id:literal,)+ }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(try_from = "String")]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $id)] $variant,)+
        }

        impl $name {
            /// Every value, in order.
            pub const ALL: [Self; [$($id),+].len()] = [$(Self::$variant),+];

            /// How it is written in files, addresses and results.
            pub fn id(self) -> &'static str {
                [$($id),+][self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::limiter::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::limiter::choose(text, &Self::ALL, Self::id)
            }
        }

        impl TryFrom<String> for $name {
            type Error = $crate::limiter::Invalid;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    };
}
pub(crate) use keywords;

/// The one of `options` that `text` names, whatever its letter case, spaces, `-` or `_`.
pub(crate) fn choose<T: Copy>(
    text: &str,
    options: &[T],
    id: fn(T) -> &'static str,
) -> Result<T, Invalid> {
    let ids: Vec<_> = options.iter().map(|&option| id(option)).collect();
    position(text, &ids).map(|index| options[index])
}

/// Not generic, so that a download holds it once.
fn position(text: &str, ids: &[&str]) -> Result<usize, Invalid> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" \t-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    let mut problem = String::from("is not one of");
    for (index, id) in ids.iter().enumerate() {
        if letters(text).eq(letters(id)) {
            return Ok(index);
        }
        problem.push_str(if index == 0 { " " } else { ", " });
        problem.push_str(id);
    }
    Err(Invalid::value(text, &problem))
}
