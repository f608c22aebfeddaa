//! What the names of fields mean. Each list is in the [`plain`] form, likeliest first.

use super::FieldRole;

/// Times that say when a request arrived.
pub const ARRIVALS: &str = "requestcreationtime startutc startlocal starttime starteddatetime \
    edgestarttimestamp eventstart starttimestamp requeststart acceptdate arrival arrivaltime \
    arrivedat requesttimestamp startedat";
/// A server's own stamps, beside which another time is that of whatever shipped the line.
pub const SERVER_STAMPS: &str = "msec timeiso8601 timelocal";
/// The time of a line.
pub const STAMPS: &str = "msec timestamp ts time timeiso8601 timelocal datetime date eventtime \
    timeutc timestamputc epoch unixtime when at t offset seconds endtime";
/// Times that may be of something else, such as when a line was stored.
pub const OTHER_TIMES: &str =
    "requesttime timegenerated createdat receivedat edgeendtimestamp loggedat";

/// Objects whose keys are about the request, and not about the server, its response or its file.
const CONTAINERS: &str = "request req http httprequest headers source fields jsonpayload payload \
    data attributes properties context message event url client network connection access json";
/// Parts of names that mark a field as the server's own.
const SERVER_SIDE: &str = "server upstream backend target dest dst local host origin service pod \
    node observer listen bind proxy balancer edge gateway response file refer agent";

impl FieldRole {
    fn names(self) -> &'static str {
        match self {
            Self::Time => STAMPS,
            Self::Client => "client clientid",
            Self::Path => {
                "path requesturi requestpath uri urlpath url requesturl originalurl urloriginal \
                 urlfull csuristem clientrequestpath clientrequesturi endpoint route request requestline"
            }
            // A column is a cost only when it is chosen.
            Self::Cost => "",
            Self::User => "user userid username remoteuser clientusername csusername",
            Self::Tenant => "tenant tenantid xtenantid httpxtenantid",
            Self::ApiKey => "apikey apikeyid xapikey httpxapikey",
            Self::Ip => {
                "clientip clienthost remoteaddr remoteip ip clientaddr clientaddress remoteaddress \
                 ipaddress clientipaddress ipaddr cip sourceip srcip sourceaddress sourceipaddress \
                 remotehost downstreamremoteaddress"
            }
            Self::Forwarded => {
                "httpxforwardedfor xforwardedfor forwardedfor xff fwd csxforwardedfor \
                 requestxforwardedfor httpcfconnectingip cfconnectingip trueclientip httpxrealip xrealip \
                 proxyprotocoladdr"
            }
            Self::Status => {
                "status statuscode scstatus downstreamstatus edgeresponsestatus responsestatus \
                 responsestatuscode responsecode resstatuscode httpstatus httpstatuscode"
            }
            Self::Method => "method requestmethod httpmethod csmethod clientrequestmethod verb",
            Self::Plan => "plan planname xplan httpxplan",
            Self::Agent => {
                "useragent httpuseragent csuseragent useragentoriginal clientrequestuseragent requestuseragent agent ua"
            }
            Self::Duration => {
                "requesttime rt duration responsetime latency service timetaken elapsed"
            }
        }
    }

    /// How unlikely it is that a field of this name plays this role; `None` if it is not known to.
    pub(super) fn rank(self, field: &str) -> Option<usize> {
        rank(self.names(), field)
    }
}

/// A name without its letter case, spaces and punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn place(names: &str, plain: &str) -> Option<usize> {
    // Most names are in no list, which this finds out quickly.
    names
        .contains(plain)
        .then(|| names.split_ascii_whitespace().position(|known| known == plain))?
}

/// Where a field's name comes in a list, once its containers and its unit are dropped.
pub fn rank(names: &str, field: &str) -> Option<usize> {
    let mut rest = field;
    for depth in 0..8 {
        let whole = plain(rest);
        let bare = || plain(rest.split(['(', '[']).next().unwrap_or(rest));
        let found = place(names, &whole).or_else(|| place(names, split_unit(&bare()).0));
        if let Some(found) = found {
            // A nested field yields to a plain one of the same name.
            return Some(found * 8 + depth);
        }
        (_, rest) =
            rest.split_once('.').filter(|(outer, _)| place(CONTAINERS, &plain(outer)).is_some())?;
    }
    None
}

/// How units end a name, longest first, each as a power of ten nanoseconds.
const UNITS: [(&str, u32); 4] = [
    ("nanoseconds nanos nano nsec ns", 0),
    ("microseconds micros micro usec us µs μs", 3),
    ("milliseconds millis milli msec ms", 6),
    ("seconds secs sec", 9),
];

/// Cuts `timems` into `time` and its unit. nginx's `msec` is no unit: it is in seconds.
fn split_unit(plain: &str) -> (&str, Option<u32>) {
    let cut = |&(endings, unit): &(&str, u32)| {
        let name = endings.split(' ').find_map(|ending| plain.strip_suffix(ending))?;
        Some((name.trim_suffix("in"), Some(unit)))
    };
    let with_unit = UNITS.iter().find_map(cut).filter(|(name, _)| !name.is_empty());
    with_unit.unwrap_or((plain, None))
}

/// The unit that a name gives, as a power of ten nanoseconds.
pub fn unit(field: &str) -> Option<u32> {
    let last = field.rsplit('.').next().unwrap_or(field);
    let in_seconds =
        ["_s", "(s)", "[s]"].iter().any(|ending| last.to_lowercase().ends_with(ending));
    if in_seconds { Some(9) } else { split_unit(&plain(last)).1 }
}

/// Whether a name speaks of the server's side, as `s-ip` and `upstream_addr` do.
pub fn is_server_side(field: &str) -> bool {
    let name = plain(field);
    name == "sip" || SERVER_SIDE.split_ascii_whitespace().any(|part| name.contains(part))
}

/// The field that a user means by `name`.
pub fn find(name: &str, fields: &[String]) -> Option<usize> {
    let wanted = plain(name);
    let is_alike = |field: &str| !wanted.is_empty() && plain(field) == wanted;
    let position = |test: &dyn Fn(&str) -> bool| fields.iter().position(|field| test(field));
    position(&|field| field == name)
        .or_else(|| position(&is_alike))
        .or_else(|| position(&|field| field.rsplit('.').next().is_some_and(is_alike)))
}

/// A text log does not name its fields, so any usual name for one of them will do.
pub fn find_usual(name: &str, fields: &[String]) -> Option<usize> {
    let part = plain(name).replace("size", "bytes").replace("vhost", "host");
    if let Some(Ok(extra)) = part.strip_prefix("extra").map(str::parse::<u8>) {
        let place = find("http_user_agent", fields)? + usize::from(extra);
        return (place < fields.len()).then_some(place);
    }
    let by_part = fields.iter().position(|field| part.len() > 3 && plain(field).contains(&part));
    by_part.or_else(|| {
        let role = FieldRole::ALL.into_iter().find(|role| role.rank(name).is_some())?;
        let role = if role == FieldRole::Client { FieldRole::Ip } else { role };
        fields.iter().position(|field| role.rank(field).is_some())
    })
}

/// The first names, for a message.
pub fn listed(names: &[String]) -> String {
    let mut shown =
        Vec::from_iter(names.iter().take(30).map(|name| name.chars().take(40).collect::<String>()));
    shown.extend((names.len() > shown.len()).then(|| "…".into()));
    shown.join(", ")
}
