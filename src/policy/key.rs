//! Who shares a bucket.

use super::RequestField;
use crate::limiter::keywords;

keywords! {
    /// What requests must have in common to share a bucket.
    Key {
        Client = "client", Ip = "ip", ApiKey = "api_key", User = "user", Tenant = "tenant",
        UserEndpoint = "user+endpoint", Endpoint = "endpoint", Global = "global",
    }
}

/// Who sent a request, and where to. The caller numbers each field's values: equal text must get
/// equal numbers. A field that no limit's key reads may be left at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub client: u32,
    pub ip: u32,
    pub api_key: u32,
    pub user: u32,
    pub tenant: u32,
    pub endpoint: u32,
}

impl Key {
    /// The end of a sentence that says a limit back.
    pub fn in_words(self) -> &'static str {
        [
            "for each client",
            "for each address",
            "for each API key",
            "for each user",
            "for each tenant",
            "for each user on each endpoint",
            "for each endpoint",
            "shared by everyone",
        ][self as usize]
    }

    /// The request header that stands for it in what is exported.
    pub(crate) fn header(self) -> Option<&'static str> {
        let first = self.parts().first()?;
        HEADERS.iter().find(|(field, _)| field.id() == first.id()).map(|(_, name)| *name)
    }

    /// The keys of one field each that this key is made of.
    pub(crate) fn parts(self) -> &'static [Self] {
        match self {
            Self::UserEndpoint => &[Self::User, Self::Endpoint],
            Self::Global => &[],
            single => std::slice::from_ref(&Self::ALL[single as usize]),
        }
    }

    /// A number that two requests have in common exactly when they share a bucket.
    #[inline]
    pub fn bucket(self, who: &Identity) -> u64 {
        match self {
            Self::Client => who.client.into(),
            Self::Ip => who.ip.into(),
            Self::ApiKey => who.api_key.into(),
            Self::User => who.user.into(),
            Self::Tenant => who.tenant.into(),
            Self::UserEndpoint => u64::from(who.user) << 32 | u64::from(who.endpoint),
            Self::Endpoint => who.endpoint.into(),
            Self::Global => 0,
        }
    }
}

/// The request header that stands for each field that a server can't know by itself.
pub(crate) const HEADERS: [(RequestField, &str); 4] = [
    (RequestField::ApiKey, "X-API-Key"),
    (RequestField::User, "X-User-Id"),
    (RequestField::Tenant, "X-Tenant-Id"),
    (RequestField::Plan, "X-Plan"),
];
