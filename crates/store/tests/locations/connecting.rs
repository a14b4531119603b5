//! Which server is reached, as whom, and whether with TLS.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};

use orrery_store::Location;

use crate::support::{LEASE, Setup, Variables};

const URL: &str = "postgres://orrery@127.0.0.1:PORT/postgres";

#[test]
fn tls_is_used_as_the_mode_asks() {
    let Some(setup) = Setup::start() else { return };
    let with = |query: &str| format!("{URL}?{query}");

    setup.admit("hostssl all all all trust");
    setup.both_connect(&with("sslmode=allow"), &[]);
    setup.both_connect(&with("sslmode=disable&sslmode=require"), &[("PGSSLMODE", "disable")]);
    setup.both_refuse(URL, &[("PGSSLMODE", "disable"), ("PGREQUIRESSL", "1")], "no encryption");
    setup.both_refuse(URL, &[("PGSSLMODE", "verify-full")], "authorit");
    setup.both_refuse(URL, &[("PGCHANNELBINDING", "require")], "channel binding");
    setup.refuses(&with("sslrootcert=system"), &[], "authorit");

    setup.admit("hostnossl all all all trust");
    setup.both_connect(URL, &[]);
    setup.both_connect(&with("sslmode=allow"), &[]);
    setup.both_refuse(URL, &[("PGREQUIRESSL", "1")], "pg_hba.conf");
    for query in ["sslmode=require", "ssl=true", "requiressl=1"] {
        setup.both_refuse(&with(query), &[], "pg_hba.conf");
    }

    setup.sql("ALTER SYSTEM SET ssl_max_protocol_version = 'TLSv1.2'");
    setup.admit("host all all all trust");
    setup.both_connect(&with("sslmode=require"), &[]);
    let newest = &[("PGSSLMINPROTOCOLVERSION", "TLSv1.3")];
    setup.both_refuse(&with("sslmode=require"), newest, "ssl_min_protocol_version");
    // psql would go on in plain text.
    setup.refuses(URL, newest, "handshake failed");

    let folder = setup.sql("SHOW unix_socket_directories");
    let socket = &[("PGHOST", &*folder), ("PGPORT", "PORT"), ("PGUSER", "orrery")];
    setup.both_connect("postgres:///postgres?sslmode=verify-ca", socket);
}

#[test]
fn a_server_without_tls_is_told_nothing_when_the_environment_requires_it() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://me@{}/world", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0; 8]).unwrap();
        stream.write_all(b"N").unwrap();
        stream.read(&mut [0; 1]).unwrap()
    });
    let location = Location::parse_with_environment(&url, [("PGSSLMODE", "require")]).unwrap();
    let error = location.backend(LEASE).unwrap().has_tables().unwrap_err();
    assert!(error.to_string().contains("does not support TLS\nfix: "), "{error}");
    assert_eq!(server.join().unwrap(), 0);
}

#[test]
fn the_password_comes_from_the_text_the_service_the_environment_or_the_file() {
    let Some(setup) = Setup::start() else { return };
    setup.sql("ALTER ROLE orrery PASSWORD 'hunter@:/2'");
    setup.admit("hostssl all all all scram-sha-256");
    let right: Variables<'_> = &[("PGPASSWORD", "hunter@:/2")];
    let wrong: Variables<'_> = &[("PGPASSWORD", "hunter3")];

    setup.both_refuse(URL, &[], "asks for a password\nfix: ");
    setup.both_refuse(URL, wrong, "password authentication failed");
    setup.both_refuse(&format!("{URL}?dbname=absent"), right, "fix: create the database");
    setup.both_connect(&format!("{URL}?channel_binding=require"), right);
    setup.both_connect(&URL.replace('@', ":hunter%40:%2F2@"), wrong);
    setup.both_connect(
        "host=127.0.0.1 port=PORT user=orrery dbname=postgres password=hunter@:/2",
        wrong,
    );

    setup.shell(
        r"printf '%s\n' '# A comment' '*:*:other:*:no' '127.0.0.1:*:*:orrery:hunter@\:/2' > .pgpass",
    );
    setup.shell("chmod 640 .pgpass");
    setup.both_refuse(URL, &[], "others have access");
    setup.shell("chmod 600 .pgpass");
    setup.both_connect(URL, &[]);
    setup.both_refuse(URL, wrong, "password authentication failed");
    setup.shell("mv .pgpass passwords");
    setup.both_connect(URL, &[("PGPASSFILE", "~/passwords")]);

    setup.shell(
        r"printf '[a]\npassword=no\n[b]\npassword=hunter@:/2\ndbname=absent\n' > .pg_service.conf",
    );
    setup.both_connect(&format!("{URL}?service=b"), wrong);
    setup.both_connect(URL, &[("PGSERVICE", "b")]);
    setup.both_refuse(URL, &[("PGSERVICE", "c")], "PGSERVICE");
}

#[test]
fn servers_are_tried_in_turn_until_one_is_of_the_kind_asked_for() {
    let (Some(primary), Some(standby)) = (Setup::start(), Setup::start()) else { return };
    let data = standby.sql("SHOW data_directory");
    standby.sql("CREATE TABLE orrery_world ()");
    standby.server.crash();
    std::fs::write(Path::new(&data).join("standby.signal"), "").unwrap();
    standby.server.launch();

    let reaches_standby = |ports: [&str; 2], target: &str| {
        let text = format!(
            "host=127.0.0.1,127.0.0.1 port={} user=orrery dbname=postgres",
            ports.join(",")
        );
        let location = primary.locate(&text, &[("PGTARGETSESSIONATTRS", target)]).unwrap();
        location.backend(LEASE).unwrap().has_tables().unwrap()
    };
    assert!(reaches_standby([&standby.port, &primary.port], "any"));
    for target in ["primary", "read-write"] {
        assert!(!reaches_standby([&standby.port, &primary.port], target));
    }
    for target in ["standby", "read-only", "prefer-standby"] {
        assert!(reaches_standby([&primary.port, &standby.port], target));
    }
    primary.both_connect(&format!("{URL}?target_session_attrs=prefer-standby"), &[]);
    standby.both_refuse(&format!("{URL}?target_session_attrs=primary"), &[], "is a standby");
    let read_only = &[("PGOPTIONS", "-c default_transaction_read_only=on")];
    primary.both_refuse(&format!("{URL}?target_session_attrs=read-write"), read_only, "read-only");

    // This listener takes connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let servers = format!("{},127.0.0.1:PORT", silent.local_addr().unwrap());
    let started = Instant::now();
    let url = format!("postgres://orrery@{servers}/postgres?connect_timeout=2");
    assert_eq!(primary.connect(&url, &[]), Ok(()));
    assert!(started.elapsed() >= Duration::from_secs(2));
}
