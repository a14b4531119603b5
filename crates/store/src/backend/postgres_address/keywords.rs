//! libpq's connection keywords up to PostgreSQL 18, and those that Orrery cannot honour.

use super::parameters::Parameters;
use super::servers::PostgresServer;
use crate::Error;

/// Each keyword, with the environment variable that stands in for it.
pub const KEYWORDS: &[(&str, Option<&str>)] = &[
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("dbname", Some("PGDATABASE")),
    ("fallback_application_name", None),
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("keepalives", None),
    ("keepalives_count", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("load_balance_hosts", Some("PGLOADBALANCEHOSTS")),
    ("options", Some("PGOPTIONS")),
    ("passfile", Some("PGPASSFILE")),
    ("password", Some("PGPASSWORD")),
    ("port", Some("PGPORT")),
    ("service", Some("PGSERVICE")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslcertmode", Some("PGSSLCERTMODE")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslsni", Some("PGSSLSNI")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("tcp_user_timeout", None),
    ("user", Some("PGUSER")),
    // These are refused wherever they would have an effect.
    ("gssencmode", Some("PGGSSENCMODE")),
    ("min_protocol_version", Some("PGMINPROTOCOLVERSION")),
    ("oauth_client_id", None),
    ("oauth_client_secret", None),
    ("oauth_issuer", None),
    ("oauth_scope", None),
    ("replication", None),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("requirepeer", Some("PGREQUIREPEER")),
    ("scram_client_key", None),
    ("scram_server_key", None),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslcrldir", Some("PGSSLCRLDIR")),
    ("sslkeylogfile", None),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    // These change nothing. Orrery stores no text, and has no GSSAPI, TLS compression or
    // encrypted keys.
    ("client_encoding", Some("PGCLIENTENCODING")),
    ("gssdelegation", Some("PGGSSDELEGATION")),
    ("gsslib", Some("PGGSSLIB")),
    ("krbsrvname", Some("PGKRBSRVNAME")),
    ("max_protocol_version", Some("PGMAXPROTOCOLVERSION")),
    ("sslcompression", Some("PGSSLCOMPRESSION")),
    ("sslpassword", None),
];

pub fn find(name: &str) -> Option<&'static str> {
    KEYWORDS.iter().map(|(keyword, _)| *keyword).find(|keyword| *keyword == name)
}

pub fn is_secret(keyword: &str) -> bool {
    matches!(
        keyword,
        "password"
            | "sslpassword"
            | "oauth_client_secret"
            | "scram_client_key"
            | "scram_server_key"
    )
}

/// A keyword that Orrery supports only for some values, or for none.
struct Limit {
    keyword: &'static str,
    supported: &'static [&'static str],
    fix: &'static str,
}

const USE_A_PASSWORD: &str = "remove it, and log in with a password or a client certificate";

const LIMITS: &[Limit] = &[
    Limit {
        keyword: "gssencmode",
        supported: &["disable", "prefer"],
        fix: "remove it, and encrypt with sslmode=verify-full",
    },
    Limit {
        keyword: "min_protocol_version",
        supported: &["3.0"],
        fix: "remove it: Orrery speaks version 3.0",
    },
    Limit { keyword: "oauth_client_id", supported: &[], fix: USE_A_PASSWORD },
    Limit { keyword: "oauth_client_secret", supported: &[], fix: USE_A_PASSWORD },
    Limit { keyword: "oauth_issuer", supported: &[], fix: USE_A_PASSWORD },
    Limit { keyword: "oauth_scope", supported: &[], fix: USE_A_PASSWORD },
    Limit {
        keyword: "replication",
        supported: &["0", "false", "no", "off"],
        fix: "remove it: Orrery needs an ordinary connection",
    },
    Limit { keyword: "scram_client_key", supported: &[], fix: USE_A_PASSWORD },
    Limit { keyword: "scram_server_key", supported: &[], fix: USE_A_PASSWORD },
    Limit {
        keyword: "sslcertmode",
        supported: &["allow", "disable"],
        fix: "remove it, and have the server demand a certificate with `clientcert` in pg_hba.conf",
    },
    Limit { keyword: "sslkeylogfile", supported: &[], fix: "remove it" },
    Limit {
        keyword: "sslnegotiation",
        supported: &["postgres"],
        fix: "remove it: every PostgreSQL server also takes the usual negotiation",
    },
];

pub fn refuse_unsupported(
    parameters: &Parameters,
    servers: &[PostgresServer],
) -> Result<(), Error> {
    for limit in LIMITS {
        let Some(value) = parameters.get(limit.keyword) else { continue };
        if !limit.supported.contains(&value) {
            let problem = match limit.supported {
                [] => "is not supported".to_owned(),
                values => format!("is supported only as {}", values.join(" or ")),
            };
            return Err(parameters.refuse(limit.keyword, &problem, limit.fix));
        }
    }

    if let Some(methods) = parameters.get("require_auth") {
        // Channel binding is part of SCRAM, so to require it rules out every other method.
        let is_scram_only = parameters.get("channel_binding") == Some("require");
        if !is_scram_only || !methods.split(',').any(|method| method == "scram-sha-256") {
            let problem = "is supported only as scram-sha-256, with channel_binding=require";
            let fix = "set channel_binding=require in its place, which insists on SCRAM over TLS";
            return Err(parameters.refuse("require_auth", problem, fix));
        }
    }

    // libpq ignores `requirepeer` on TCP.
    let uses_a_socket = servers.iter().any(|server| server.network_host().is_none());
    if uses_a_socket && parameters.get("requirepeer").is_some() {
        let fix = "remove it, and keep the socket in a folder that only the server can write to";
        return Err(parameters.refuse("requirepeer", "is not supported", fix));
    }
    Ok(())
}
