//! Whether a certificate is for a host, by libpq's rules.
//!
//! Unlike a browser's rules, they count the Common Name.

use std::net::IpAddr;

use x509_cert::ext::pkix::name::GeneralName;

use super::certificate::Certificate;
use crate::Error;

#[derive(Clone, Copy, PartialEq)]
pub enum MatchedBy {
    AlternativeName,
    CommonName,
}

pub fn check(leaf: &Certificate, host: &str) -> Result<MatchedBy, Error> {
    let host_address = host.parse::<IpAddr>().ok();
    // An alternative name of the host's own kind, DNS or IP, rules out the Common Name.
    let mut counts_common_name = true;
    let mut names_seen = Vec::new();
    for name in &leaf.alternative_names {
        let is_match = match name {
            GeneralName::DnsName(pattern) => {
                counts_common_name &= host_address.is_some();
                names_seen.push(pattern.as_bytes().escape_ascii().to_string());
                matches(pattern.as_bytes(), host)
            }
            GeneralName::IpAddress(octets) => {
                counts_common_name &= host_address.is_none();
                let address = address_from(octets.as_bytes());
                names_seen.extend(address.map(|it| it.to_string()));
                address.is_some() && address == host_address
            }
            _ => false,
        };
        if is_match {
            return Ok(MatchedBy::AlternativeName);
        }
    }
    if counts_common_name && let Some(pattern) = leaf.common_name() {
        if matches(pattern, host) {
            return Ok(MatchedBy::CommonName);
        }
        names_seen.push(pattern.escape_ascii().to_string());
    }
    Err(Error::refused(
        format!("it is not valid for name `{host}`, only for [{}]", names_seen.join(", ")),
        "put one of its names in `host`, and if need be the address in `hostaddr`",
    ))
}

/// Whether a name in a certificate matches the host. A leading `*.` stands for exactly one label.
fn matches(pattern: &[u8], host: &str) -> bool {
    match (pattern.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((label, rest))) => {
            !label.is_empty() && !rest.is_empty() && domain.eq_ignore_ascii_case(rest.as_bytes())
        }
        _ => pattern.eq_ignore_ascii_case(host.as_bytes()),
    }
}

fn address_from(octets: &[u8]) -> Option<IpAddr> {
    let version_4 = <[u8; 4]>::try_from(octets).map(IpAddr::from);
    version_4.or(<[u8; 16]>::try_from(octets).map(IpAddr::from)).ok()
}
