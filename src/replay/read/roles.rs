//! Which field plays which role: the one that the user names, one with a known name, or one whose
//! values can be nothing else. Any other case is a question.

use std::ops::{Index, IndexMut};

use super::columns::{SampleColumn, SampleColumns};
use super::format::Format;
use super::{FieldMapping, FieldRole, LogError, clock, names, values};
use crate::limiter::Invalid;

/// The field for each role.
#[derive(Default)]
pub struct RoleFields {
    fields: [Option<usize>; FieldRole::ALL.len()],
    /// Whether a forwarded address counts also where the peer is public.
    pub always_forwarded: bool,
    /// Whether requests with no forwarded address and no peer are one client's. They are where the
    /// first lines have no address at all.
    pub pools_unknown: bool,
    /// Roles whose chosen field no line has had yet.
    pub unseen: Vec<FieldRole>,
}

impl Index<FieldRole> for RoleFields {
    type Output = Option<usize>;

    #[inline(always)]
    fn index(&self, role: FieldRole) -> &Option<usize> {
        &self.fields[role as usize]
    }
}

impl IndexMut<FieldRole> for RoleFields {
    fn index_mut(&mut self, role: FieldRole) -> &mut Option<usize> {
        &mut self.fields[role as usize]
    }
}

fn holds_addresses(column: &SampleColumn) -> bool {
    column.mostly(|value| values::address(value).is_some())
}

fn holds_public_address(column: &SampleColumn) -> bool {
    column.values().filter_map(values::address).any(values::is_public)
}

/// The field that plays a role by its name, if its values don't speak against that.
pub fn by_name(role: FieldRole, columns: &SampleColumns) -> Option<usize> {
    let merit = |(field, column): (usize, &SampleColumn)| {
        let rank = role.rank(&column.name)?;
        let fits = match role {
            // Logstash's `path` is that of the log's own file.
            FieldRole::Path => {
                column.mostly(|value| values::is_path(value) && !value.starts_with(b"/var/log/"))
            }
            FieldRole::Status => column.mostly(|value| values::status(value).is_some()),
            _ => column.len() > 0,
        };
        (fits || role != FieldRole::Status).then_some((!fits, rank, field))
    };
    columns.all.iter().enumerate().filter_map(merit).min().map(|(.., field)| field)
}

impl RoleFields {
    pub fn new(
        format: &mut Format,
        columns: &SampleColumns,
        choice: &FieldMapping,
    ) -> Result<Self, LogError> {
        let mut roles = Self::default();
        for role in FieldRole::ALL {
            roles[role] = match choice.field(role) {
                None if role == FieldRole::Time => {
                    Some(clock::time_field(columns, format.is_unnamed())?)
                }
                // The layout finds it, with its unit.
                None if role == FieldRole::Duration => None,
                None => by_name(role, columns),
                Some("") if role != FieldRole::Time => None,
                Some(name) => Some(roles.chosen(role, name, format)?),
            };
        }
        if choice.path.is_none() && roles[FieldRole::Path].is_none() {
            let is_path = |value: &[u8]| values::is_path(value) && !value.starts_with(b"http");
            let paths = columns
                .those(|column| column.mostly(is_path) && !names::is_server_side(&column.name));
            roles[FieldRole::Path] = if let [only] = paths[..] { Some(only) } else { None };
        }
        roles.find_addresses(columns, choice)?;
        roles.relate_client_to_addresses(columns, choice);
        Ok(roles)
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.fields.into_iter().flatten()
    }

    fn chosen(
        &mut self,
        role: FieldRole,
        name: &str,
        format: &mut Format,
    ) -> Result<usize, Invalid> {
        format.find(name).ok_or(()).or_else(|()| {
            let error = no_such_field(role, name, &format.fields);
            self.unseen.push(role);
            format.expect(name).filter(|_| role != FieldRole::Time).ok_or(error)
        })
    }

    /// Looks among the fields with unknown names for the peer, or for those behind a private one.
    fn find_addresses(
        &mut self,
        columns: &SampleColumns,
        choice: &FieldMapping,
    ) -> Result<(), LogError> {
        let mut others =
            columns.those(|column| holds_addresses(column) && !names::is_server_side(&column.name));
        others.retain(|field| !self.all().any(|taken| taken == *field));
        let filled = |role: FieldRole| {
            self[role].and_then(|field| columns.all.get(field)).filter(|column| column.len() > 0)
        };
        let forwards = filled(FieldRole::Forwarded).is_some() || choice.forwarded.is_some();
        let named = choice.client.is_some() || filled(FieldRole::Client).is_some();
        let role = match filled(FieldRole::Ip) {
            None if choice.ip.is_some() => return Ok(()),
            None => FieldRole::Ip,
            Some(peer) if forwards || named || holds_public_address(peer) => return Ok(()),
            Some(_) => {
                others.retain(|&field| holds_public_address(&columns.all[field]));
                FieldRole::Forwarded
            }
        };
        // Fluentd's `host` is the client, and others' is the server.
        let is_doubtful = |column: &SampleColumn| {
            ["host", "origin", "originip"].contains(&&*names::plain(&column.name))
                && holds_public_address(column)
        };
        let doubtful = columns.those(is_doubtful);
        if role == FieldRole::Ip && others.is_empty() && !doubtful.is_empty() && !named && !forwards
        {
            let doubt = "An address under such a name may be the client’s or the server’s";
            return Err(LogError::question("client", doubt, columns.candidates(&doubtful)));
        }
        // One address in every line is more likely the server's.
        let is_one = |field: usize| {
            columns.all[field].len() > 20 && columns.all[field].candidate().values.len() == 1
        };
        match others[..] {
            [only] if !is_one(only) => self[role] = Some(only),
            [_, ..] if !named && !forwards => {
                others.extend(self[FieldRole::Ip]);
                let doubt = "The names of the fields don't say which is the client";
                return Err(LogError::question("client", doubt, columns.candidates(&others)));
            }
            _ => {}
        }
        Ok(())
    }

    /// Leaves [`FieldRole::Client`] filled only where the client is something other than its address.
    fn relate_client_to_addresses(&mut self, columns: &SampleColumns, choice: &FieldMapping) {
        use FieldRole::{Client, Forwarded, Ip};
        let column = |field: Option<usize>| columns.all.get(field?);
        let [forwarded, peers] = [Forwarded, Ip]
            .map(|role| column(self[role]).map_or(0, |column| column.candidate().values.len()));
        // Of two addresses that start a line, the first is the client's, unless it is the server's own.
        let leads = self[Forwarded] == Some(0) && self[Ip] == Some(1) && forwarded >= peers;
        self.always_forwarded = choice.hop.is_some() || (leads && choice.client.is_none());
        self.pools_unknown = self[Ip].is_none() && forwarded == 0;
        if choice.hop == Some(0) {
            self[Forwarded] = None;
        }
        let Some(client) = column(self[Client]) else {
            if choice.client.as_deref() == Some("") {
                (self[Ip], self[Forwarded]) = (None, None);
            }
            return;
        };
        let is_named_client = names::plain(&client.name) == "client";
        let has_address = [Ip, Forwarded]
            .iter()
            .any(|&role| column(self[role]).is_some_and(|column| column.len() > 0));
        if self[Client] == self[Ip] {
            self[Client] = None;
            self[Forwarded].take_if(|_| choice.hop.is_none());
        } else if choice.client.is_none() {
            if self[Ip].is_none() && holds_addresses(client) {
                self[Ip] = self[Client].take();
            } else if has_address && (!is_named_client || client.len() == 0) {
                // An OAuth `client_id` names an application, which many clients share.
                self[Client] = None;
            }
        } else if self[Client] == self[Forwarded]
            || (holds_addresses(client) && !is_named_client && choice.ip.is_none())
        {
            (self[Forwarded], self.always_forwarded) = (self[Client].take(), true);
        }
    }
}

pub fn no_such_field(role: FieldRole, name: &str, fields: &[String]) -> Invalid {
    let problem = format!("is not a field of this log, which has {}", names::listed(fields));
    Invalid::value(name, &problem).of(role.id())
}
