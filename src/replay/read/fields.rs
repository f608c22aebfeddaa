//! Which field of a log plays which role.

use serde::{Deserialize, Serialize};

use serde_json::{Map, Value};

use super::DateOrder;
use crate::limiter::{Invalid, keywords};

keywords! {
    /// What a field of a log is read as.
    FieldRole {
        Time = "time", Client = "client", Path = "path", Cost = "cost",
        User = "user", Tenant = "tenant", ApiKey = "api_key",
    }
}

impl FieldRole {
    /// What a policy can key on, besides the client and the path.
    pub(crate) const IDENTITIES: [Self; 3] = [Self::User, Self::Tenant, Self::ApiKey];

    /// The names that usually mean this role, likeliest first, in their [`plain`] form.
    fn names(self) -> &'static str {
        match self {
            Self::Time => {
                "startutc startlocal starttime edgestarttimestamp msec timestamp ts time \
                 timeiso8601 timelocal dateandtime datetime date eventtime requesttimestamp \
                 timegenerated createdat receivedat timeutc timestamputc epoch unixtime when at t \
                 arrival arrivaltime offset seconds timems timestampms tsms atms offsetms epochms \
                 timeus timestampus timens timestampns"
            }
            Self::Client => {
                "client clientip clienthost remoteaddr remoteip ip clientaddr clientaddress \
                 remoteaddress ipaddress clientipaddress ipaddr cip sourceip srcip remotehost \
                 remote address addr httpxforwardedfor xforwardedfor forwardedfor xff httpxrealip \
                 xrealip clientid caller"
            }
            Self::Path => {
                "path requesturi requestpath uri urlpath url requesturl csuristem \
                 clientrequestpath clientrequesturi endpoint route request requestline"
            }
            // A column is a cost only when it is chosen.
            Self::Cost => "",
            Self::User => "user userid username remoteuser clientusername csusername",
            Self::Tenant => "tenant tenantid xtenantid httpxtenantid",
            Self::ApiKey => "apikey apikeyid xapikey httpxapikey",
        }
    }

    /// How unlikely it is that a field of this name plays this role; `None` if it is not known to.
    pub(super) fn rank(self, field: &str) -> Option<usize> {
        let place = |name: &str| {
            let name = plain(name);
            self.names().split_ascii_whitespace().position(|known| known == name)
        };
        let last_part = || field.rsplit_once('.').and_then(|(_, last)| place(last));
        let without_unit = || field.split_once(['(', '[']).and_then(|(name, _)| place(name));
        // A nested field yields to a plain one of the same name.
        let exact = place(field).map(|rank| rank * 2);
        exact.or_else(|| last_part().or_else(without_unit).map(|rank| rank * 2 + 1))
    }

    /// The field that plays this role by its name.
    pub(super) fn guess(self, fields: &[String]) -> Option<usize> {
        let ranked = fields.iter().enumerate().filter_map(|(at, f)| Some((self.rank(f)?, at)));
        ranked.min().map(|(_, at)| at)
    }
}

/// A name without its letter case, spaces and punctuation.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The field that a user means by `name`.
pub(super) fn find(name: &str, fields: &[String]) -> Option<usize> {
    let wanted = plain(name);
    let is_alike = |field: &str| !wanted.is_empty() && plain(field) == wanted;
    let position = |test: &dyn Fn(&str) -> bool| fields.iter().position(|field| test(field));
    position(&|field| field == name)
        .or_else(|| position(&is_alike))
        .or_else(|| position(&|field| field.rsplit('.').next().is_some_and(is_alike)))
}

/// The field for each role. `None` leaves it to the reader, and an empty name means no field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Fields", optional_fields = nullable))]
pub struct FieldMapping {
    pub time: Option<String>,
    pub client: Option<String>,
    pub path: Option<String>,
    pub cost: Option<String>,
    pub user: Option<String>,
    pub tenant: Option<String>,
    pub api_key: Option<String>,
    /// How to read 01/02/2025, where the log itself does not show it.
    pub dates: Option<DateOrder>,
}

impl FieldMapping {
    /// The name that is given for a role.
    pub fn field(&self, role: FieldRole) -> Option<&str> {
        let Self { time, client, path, cost, user, tenant, api_key, .. } = self;
        [time, client, path, cost, user, tenant, api_key][role as usize].as_deref()
    }

    /// Gives a role a name, or leaves it to the reader.
    pub fn set(&mut self, role: FieldRole, field: Option<String>) {
        let Self { time, client, path, cost, user, tenant, api_key, .. } = self;
        *[time, client, path, cost, user, tenant, api_key][role as usize] = field;
    }
}

/// Reads options as a program writes them, and names the one at fault.
impl TryFrom<Map<String, Value>> for FieldMapping {
    type Error = Invalid;

    fn try_from(options: Map<String, Value>) -> Result<Self, Invalid> {
        let mut choice = Self::default();
        for (name, value) in options.iter().filter(|(_, value)| !value.is_null()) {
            let text = value.as_str().ok_or(Invalid::new(format!("{name}: must be a string")));
            match name.parse() {
                Ok(role) => choice.set(role, Some(text?.into())),
                Err(_) if name == "dates" => choice.dates = Some(text?.parse()?),
                Err(unknown) => return Err(Invalid::new(format!("{unknown}, dates"))),
            }
        }
        Ok(choice)
    }
}
