//! What the value of a template's variable can look like. This tells one format from another.

use crate::replay::read::{stamp, values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueShape {
    /// No spaces, unless it is in quotes.
    Word,
    Any,
    /// An address, a list of them, or a host's name.
    Peer,
    Forwarded,
    /// Anything but an address, which here would mean that the fields have moved.
    Name,
    /// With the number of spaces in it.
    Time(u8),
    /// As in `Feb  8 23:59:48`.
    SyslogTime,
    Status,
    Number,
    /// A list such as nginx writes when it tried several servers.
    List,
    FileName,
    OneOf(&'static str),
}

const SHAPES: [(&str, ValueShape); 13] = [
    ("remote_addr hostname", ValueShape::Peer),
    ("http_x_forwarded_for proxy_add_x_forwarded_for", ValueShape::Forwarded),
    ("remote_ident remote_user vhost", ValueShape::Name),
    ("time_local", ValueShape::Time(1)),
    (
        "time_iso8601 msec start_time request_creation_time accept_date time logged_at",
        ValueShape::Time(0),
    ),
    ("syslog_time", ValueShape::SyslogTime),
    ("status", ValueShape::Status),
    (
        "body_bytes_sent bytes_sent bytes_received request_length request_time duration_ms remote_port \
         request_count priority number date request_processing_time",
        ValueShape::Number,
    ),
    (
        "upstream_addr upstream_status upstream_response_time upstream_response_length upstream_connect_time upstream_header_time",
        ValueShape::List,
    ),
    ("request queues structured_data line", ValueShape::Any),
    ("file", ValueShape::FileName),
    ("stream", ValueShape::OneOf("stdout stderr")),
    ("part", ValueShape::OneOf("F P")),
];

impl ValueShape {
    pub fn of(variable: &str) -> Self {
        let row = SHAPES
            .iter()
            .find(|(names, _)| names.split_ascii_whitespace().any(|name| name == variable));
        row.map_or(Self::Word, |&(_, shape)| shape)
    }

    /// How many spaces a value always holds.
    pub fn spaces(self) -> u8 {
        match self {
            Self::Time(spaces) => spaces,
            Self::SyslogTime => 2,
            _ => 0,
        }
    }

    pub fn fits(self, value: &[u8], quoted: bool) -> bool {
        let value = value.trim_ascii();
        let mut items = value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
        let is_address = |text: &[u8]| !text.contains(&b' ') && values::address(text).is_some();
        let made_of = |text: &[u8], marks: &[u8]| {
            text.iter().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(byte))
        };
        match self {
            Self::Word => quoted || !value.contains(&b' '),
            Self::Any | Self::List => true,
            Self::Peer => items.all(|item| {
                let is_host = item.iter().any(u8::is_ascii_alphabetic) && made_of(item, b".-_");
                is_address(item) || is_host || matches!(item, b"-" | b"unix:")
            }),
            // A private address with a port is an upstream server's.
            Self::Forwarded => items.all(|item| match values::address(item) {
                Some(address) => {
                    values::is_public(address)
                        || values::host(item) == item
                        || item.starts_with(b"::ffff:")
                }
                None => matches!(item, b"" | b"-" | b"unknown"),
            }),
            Self::Name => {
                // An address or a time here means that the line's fields are in another order.
                let is_moved = |word: &[u8]| {
                    let bare = word.trim_prefix(b"\"").trim_prefix(b"(").trim_suffix(b")");
                    word.starts_with(b"[") || (is_address(bare) && values::host(bare) == bare)
                };
                !value.split(|byte| b" ,".contains(byte)).any(is_moved)
            }
            Self::Time(_) => stamp::is_time(value) && !value.contains(&b'['),
            Self::SyslogTime => value.len() < 25 && stamp::is_time(&[b"2000 ", value].concat()),
            Self::Status => {
                values::status(value).is_some() || matches!(value, b"-" | b"0" | b"000" | b"-1")
            }
            Self::Number => {
                !value.is_empty()
                    && value.iter().all(|byte| byte.is_ascii_digit() || b"-+.".contains(byte))
            }
            Self::FileName => {
                let is_named = value.first().is_some_and(|first| !first.is_ascii_digit())
                    || value.ends_with(b".log")
                    || value.ends_with(b".gz");
                is_named && made_of(value, b"./\\-_~+@")
            }
            Self::OneOf(words) => words.split(' ').any(|word| word.as_bytes() == value),
        }
    }
}
