//! What a user can say about a log: which field plays which role, and how to read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::DateOrder;
use crate::limiter::{Invalid, keywords};
use crate::policy::{MAX_UNITS, PLAIN_UNIT, read_unit};

keywords! {
    /// Which moment of a request its line gives.
    StampedAt { Start = "start", End = "end", }
}

/// Defines the roles, and the mapping with a field for each.
macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident = $id:literal in $field:ident,)+) => {
        keywords! {
            /// What a field of a log is read as.
            FieldRole { $($(#[$doc])* $role = $id,)+ }
        }

        /// The field for each role. `None` leaves it to the reader, and an empty name means no field.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(try_from = "Map<String, Value>")]
        #[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Fields", optional_fields = nullable))]
        pub struct FieldMapping {
            $($(#[$doc])* pub $field: Option<String>,)+
            /// For each unit, the fields whose sum is a request's cost in it. `requests` stands for `cost`.
            #[cfg_attr(test, ts(as = "Option<BTreeMap<String, Vec<String>>>", optional))]
            pub costs: BTreeMap<String, Vec<String>>,
            /// The template of a line, in the syntax of nginx's `log_format` or Apache's `LogFormat`.
            pub format: Option<String>,
            /// How to read 01/02/2025, where the log itself does not show it.
            pub dates: Option<DateOrder>,
            /// With `end`, a request arrived its duration before its time.
            pub stamp: Option<StampedAt>,
            /// Which forwarded address is the client's: 1 is the first, -1 the last, and 0 the peer.
            pub hop: Option<i8>,
        }

        impl FieldMapping {
            /// The name that is given for a role.
            pub fn field(&self, role: FieldRole) -> Option<&str> {
                [$(&self.$field),+][role as usize].as_deref()
            }

            /// Gives a role a name, or leaves it to the reader.
            pub fn set(&mut self, role: FieldRole, field: Option<String>) {
                *[$(&mut self.$field),+][role as usize] = field;
            }
        }
    };
}

roles! {
    Time = "time" in time,
    Client = "client" in client,
    Path = "path" in path,
    Cost = "cost" in cost,
    User = "user" in user,
    Tenant = "tenant" in tenant,
    ApiKey = "api_key" in api_key,
    /// The address of the connection's peer.
    Ip = "ip" in ip,
    /// The addresses that proxies passed on, as in X-Forwarded-For.
    Forwarded = "forwarded" in forwarded,
    Status = "status" in status,
    Duration = "duration" in duration,
    /// Without one, it is that of the request line, or else `GET`.
    Method = "method" in method,
    Plan = "plan" in plan,
    Agent = "agent" in agent,
}

impl FieldRole {
    /// What a policy can ask of a request, besides its client and its path.
    pub(crate) const IDENTITIES: [Self; 7] =
        [Self::User, Self::Tenant, Self::ApiKey, Self::Plan, Self::Agent, Self::Method, Self::Ip];
}

/// A list of fields, or a map from units to a field or a list of them.
fn costs(value: &Value) -> Result<Vec<(String, Vec<String>)>, Invalid> {
    let wanted =
        || Invalid::new("must be a string, a list of fields to sum, or a map from units to either");
    let fields = |value: &Value| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items
            .iter()
            .map(|item| item.as_str().map(String::from))
            .collect::<Option<Vec<_>>>()
            .ok_or_else(wanted)
    };
    let entry = |(unit, value): (&String, &Value)| {
        Ok((read_unit(unit)?.as_deref().unwrap_or(PLAIN_UNIT).into(), fields(value)?))
    };
    match value {
        Value::Object(units) if units.len() > MAX_UNITS + 1 => {
            Err(Invalid::new(format!("is above the limit of {MAX_UNITS} units")))
        }
        Value::Object(units) => units.iter().map(entry).collect(),
        list => Ok(vec![(PLAIN_UNIT.into(), fields(list)?)]),
    }
}

/// Reads options as a program writes them, and names the one at fault.
impl TryFrom<Map<String, Value>> for FieldMapping {
    type Error = Invalid;

    fn try_from(options: Map<String, Value>) -> Result<Self, Invalid> {
        let mut choice = Self::default();
        for (name, value) in options.iter().filter(|(_, value)| !value.is_null()) {
            let text = value.as_str().ok_or(Invalid::new(format!("{name}: must be a string")));
            match (name.as_str(), name.parse()) {
                ("cost" | "costs", _) if !value.is_string() => {
                    choice.costs.extend(costs(value).map_err(|error| error.of("cost"))?)
                }
                (_, Ok(role)) => choice.set(role, Some(text?.into())),
                ("format", _) => choice.format = Some(text?.into()),
                ("dates", _) => choice.dates = Some(text?.parse()?),
                ("stamp", _) => choice.stamp = Some(text?.parse()?),
                ("hop", _) => {
                    let hop = value.as_i64().and_then(|hop| hop.try_into().ok());
                    let wanted = "hop: must be a small whole number: 1 for the first address, -1 for the last";
                    choice.hop = Some(hop.ok_or(Invalid::new(wanted))?);
                }
                (_, Err(unknown)) => {
                    return Err(Invalid::new(format!("{unknown}, format, dates, stamp, hop")));
                }
            }
        }
        Ok(choice)
    }
}
