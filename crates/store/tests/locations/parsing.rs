//! What is settled before any connection is made.

use orrery_store::{Error, Location};

use crate::support::Variables;

fn parse(text: &str, variables: Variables<'_>) -> Result<Location, Error> {
    Location::parse_with_environment(text, variables.iter().copied())
}

#[track_caller]
fn check_place(text: &str, variables: Variables<'_>, expected: &str) {
    assert_eq!(parse(text, variables).unwrap().to_string(), expected);
}

#[track_caller]
fn check_refused(text: &str, variables: Variables<'_>, cause: &str) {
    match parse(text, variables) {
        Err(Error::Refused { problem, fix }) => {
            assert!(problem.contains(cause), "{text}: {problem}");
            assert!(!fix.contains("sslmode=disable"), "{fix}");
        }
        other => panic!("{text}: {:?}", other.map(|it| it.to_string())),
    }
}

#[test]
fn the_text_beats_the_environment_and_its_last_value_wins() {
    let variables = &[("PGHOST", "env"), ("PGPORT", "7"), ("PGDATABASE", "envdb")];
    check_place("postgres://", variables, "postgres://env:7/envdb");
    check_place("postgres:///db", variables, "postgres://env:7/db");
    check_place("postgresql://a/db", variables, "postgres://a:7/db");
    check_place("postgres://a:1/db?host=b&port=2&port=3", variables, "postgres://b:3/db");
    check_place("postgres://a,[::1]:2/d%62", variables, "postgres://a:5432,[::1]:2/db");
    check_place("postgres://me@a?dbname=", variables, "postgres://a:7/me");
    check_place("postgres://%2Frun/db", variables, "postgres://%2Frun:7/db");
    check_place(r" host = a,b dbname='my \'db'port=1", variables, "postgres://a:1,b:1/my 'db");
}

#[test]
fn a_connection_string_is_never_taken_for_a_file() {
    for text in [
        "host=db password=x",
        "dbname = world",
        "hots=db user=me",
        "Server=db;Password=x",
        "postgres:/me:x@db/world",
        "me:x@db/world",
        "jdbc:postgresql://db/world",
    ] {
        assert!(Location::names_a_server(text), "{text}");
        assert!(parse(text, &[]).ok().is_none_or(|it| it.file().is_none()), "{text}");
    }
    for text in ["world.db", "seed=1.db", "runs/user=me/a.db", "./host=a", "12:30.db", "a@b.db"] {
        assert!(parse(text, &[("PGSSLMODE", "nonsense")]).unwrap().file().is_some(), "{text}");
    }
}

#[test]
fn no_part_of_a_password_is_printed_whatever_is_in_it() {
    let marks = ["", "@", "/", "?", "&", "=", ":", ",", "%", "#", " ", "'", "\\", "[", "://", "é"];
    let templates = [
        "postgres://me:SECRET@db/world",
        "postgres://me:1SECRET@db:5432/world?sslmode=require",
        "postgres://db/world?password=SECRET&sslmode=require",
        "postgres://db?password=SECRET",
        "postgres://db/world&password=SECRET",
        "host=db password=SECRET dbname=world",
        "password='SECRET' host=db",
        "host= password=SECRET",
        "host=db;password=SECRET",
        "postgres:/me:SECRET@db/world",
        "me:SECRET@db/world",
    ];
    for first in marks {
        for second in marks {
            for third in ["", "=", "@"] {
                let password = format!("{first}hunter{second}hunter{third}hunter");
                for template in templates {
                    let text = template.replace("SECRET", &password);
                    let printed =
                        parse(&text, &[]).map_or_else(|it| it.to_string(), |it| it.to_string());
                    assert!(!printed.contains("hunter"), "{text}: {printed}");
                }
            }
        }
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (name, value) in [
        ("PGGSSENCMODE", "require"),
        ("PGREQUIREAUTH", "scram-sha-256"),
        ("PGSSLCERTMODE", "require"),
        ("PGSSLCRL", "list.crl"),
        ("PGSSLCRLDIR", "lists"),
        ("PGSSLNEGOTIATION", "direct"),
        ("PGMINPROTOCOLVERSION", "3.2"),
        ("PGSSLMAXPROTOCOLVERSION", "TLSv1.1"),
        ("PGSSLMINPROTOCOLVERSION", "SSLv3"),
        ("PGSERVICE", "absent"),
        ("PGCONNECT_TIMEOUT", "5s"),
        ("PGCHANNELBINDING", "yes"),
        ("PGTARGETSESSIONATTRS", "master"),
        ("PGHOSTADDR", "db"),
        ("PGPORT", "1,2"),
        ("PGSSLMODE", ""),
    ] {
        check_refused("postgres://db/world?sslrootcert=system", &[(name, value)], name);
    }
    check_refused("postgres://db/world?replication=database", &[], "`replication`");
    check_refused("postgres://me:x@db/world?sslmdoe=require", &[], "`sslmdoe`");
    check_refused("host=/run requirepeer=postgres", &[], "`requirepeer`");
    check_refused("hostaddr=127.0.0.1 sslmode=verify-full", &[], "no name to check");
    check_refused("host=db sslrootcert=/absent", &[], "/absent");
    check_refused("host=db sslcert=/absent sslkey=/absent", &[], "/absent");
}

#[test]
fn what_changes_nothing_is_accepted() {
    let harmless = "host=db dbname=world gssencmode=disable krbsrvname=x sslcompression=1 \
                    client_encoding=LATIN1 replication=0 requirepeer=x max_protocol_version=latest \
                    require_auth=scram-sha-256 channel_binding=require";
    check_place(harmless, &[("PGTZ", "UTC"), ("PGDATA", "x")], "postgres://db:5432/world");
}

#[test]
fn the_systems_authorities_are_trusted_only_with_the_name_checked() {
    for mode in ["disable", "allow", "prefer", "require", "verify-ca"] {
        check_refused("host=db sslrootcert=system", &[("PGSSLMODE", mode)], "too weak");
    }
    check_refused("host=db sslmode=verify-ca", &[], "no sslrootcert");
}
