//! Which certificates are accepted, on either side.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;

use orrery_store::Location;
use orrery_testing::{has_program, output_of};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection};
use tempfile::TempDir;

use crate::support::{LEASE, Setup};

/// The recipes of "Creating Certificates" in PostgreSQL's manual.
const MANUAL: &str = r#"
    config="$(openssl version -d | cut -d '"' -f 2)/openssl.cnf"
    openssl req -new -x509 -days 365 -nodes -text -out own.crt -keyout own.key -subj /CN=db.example.com

    openssl req -new -nodes -text -out root.csr -keyout root.key -subj /CN=root.example.com
    openssl x509 -req -in root.csr -text -days 3650 -extfile "$config" -extensions v3_ca \
        -signkey root.key -out root.crt
    openssl req -new -nodes -text -out server.csr -keyout server.key -subj /CN=db.example.com
    openssl x509 -req -in server.csr -text -days 365 -CA root.crt -CAkey root.key -CAcreateserial \
        -out server.crt

    openssl req -new -nodes -text -out middle.csr -keyout middle.key -subj /CN=middle.example.com
    openssl x509 -req -in middle.csr -text -days 1825 -extfile "$config" -extensions v3_ca \
        -CA root.crt -CAkey root.key -CAcreateserial -out middle.crt
    openssl x509 -req -in server.csr -text -days 365 -CA middle.crt -CAkey middle.key \
        -CAcreateserial -out far.crt
    cat far.crt middle.crt > chain.crt
    cat root.crt middle.crt > both.crt
"#;

/// Defines `issue FILE NAME ISSUER DAYS [EXTENSION...]`. Without extensions, OpenSSL before 3.2
/// makes version 1.
const ISSUE: &str = r#"
    issue() {
        file=$1; name=$2; issuer=$3; days=$4; shift 4
        openssl req -new -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj "/CN=$name" \
            -keyout $file.key -out $file.csr
        signer="-CA $issuer.crt -CAkey $issuer.key -CAcreateserial"
        if [ $issuer = $file ]; then signer="-signkey $file.key"; fi
        printf '%s\n' "$@" > extensions
        openssl x509 -req -in $file.csr -days $days $signer ${1:+-extfile extensions} -out $file.crt
    }
    ca=basicConstraints=CA:TRUE
"#;

fn to(host: &str, rest: &str) -> String {
    format!("host={host} hostaddr=127.0.0.1 port=PORT user=orrery dbname=postgres {rest}")
}

fn checked(mode: &str, roots: &str) -> String {
    to("db.example.com", &format!("sslmode={mode} sslrootcert=~/{roots}.crt"))
}

#[test]
fn the_certificates_of_postgresqls_manual_work_as_they_do_for_psql() {
    let Some(setup) = Setup::start() else { return };
    setup.shell(MANUAL);
    for (certificate, key, roots, other_roots) in [
        ("own.crt", "own.key", "own", "root"),
        ("far.crt", "server.key", "both", "root"),
        ("chain.crt", "server.key", "root", "middle"),
        ("server.crt", "server.key", "root", "server"),
    ] {
        setup.serve_certificate(certificate, key);
        setup.both_connect(&to("db.example.com", ""), &[]);
        setup.both_connect(&checked("verify-full", roots), &[]);
        setup.both_connect(
            &checked("verify-full", roots),
            &[("PGSSLMAXPROTOCOLVERSION", "TLSv1.2")],
        );
        for mode in ["prefer", "require", "verify-ca", "verify-full"] {
            setup.both_refuse(&checked(mode, other_roots), &[], "no trusted root authority");
        }
        let misnamed = |mode| format!("{} host=other.example.com", checked(mode, roots));
        setup.both_connect(&misnamed("verify-ca"), &[]);
        setup.both_refuse(&misnamed("verify-full"), &[], "only for [db.example.com]\nfix: ");
    }

    setup.shell("cp own.crt .postgresql/root.crt");
    let require = to("db.example.com", "sslmode=require");
    setup.both_refuse(&require, &[], "no trusted root authority");
    setup.both_connect(&require, &[("PGSSLROOTCERT", "~/root.crt")]);
    setup.shell("cp root.crt .postgresql/root.crt");
    setup.both_connect(&to("db.example.com", "sslmode=verify-full"), &[]);
    setup.shell("touch .postgresql/root.crl");
    setup.refuses(&require, &[], "revocation list");
}

#[test]
fn a_chain_is_judged_as_psql_judges_it() {
    let Some(setup) = Setup::start() else { return };
    let leaf = "issue leaf db.example.com";
    let root = "issue root root root";
    let middle = "issue middle middle root";
    let send_middle = format!("{leaf} middle 9; cat middle.crt >> leaf.crt");
    let elsewhere = "'nameConstraints=permitted;DNS:example.org'";
    let pin_leaf = "cp leaf.crt root.crt";
    let is_version_1 = "openssl x509 -in root.crt -text | grep -q 'Version: 1'";
    let cases = [
        (format!("{root} 9; {is_version_1} || {root} 9 $ca; {leaf} root 9"), None),
        (format!("{root} 9 $ca; {leaf} root 9 $ca"), None),
        (format!("{leaf} leaf 9; {pin_leaf}"), None),
        (format!("{leaf} leaf 9 basicConstraints=CA:FALSE; {pin_leaf}"), None),
        (format!("{leaf} leaf -1 $ca; {pin_leaf}"), Some("expired")),
        (format!("{leaf} leaf 9 $ca; {pin_leaf}; {leaf} leaf 9 $ca"), Some("no trusted root")),
        (format!("{root} 9 $ca; {leaf} root 9; {root} 9 $ca"), Some("no trusted root")),
        (format!("{root} 9 $ca; {leaf} root -1"), Some("expired")),
        (format!("{root} -1 $ca; {leaf} root 9"), Some("root authority has expired")),
        (
            format!("{root} 9 $ca; {leaf} root 9 extendedKeyUsage=clientAuth"),
            Some("not for a server"),
        ),
        (format!("{root} 9 $ca; {leaf} root 9 keyUsage=cRLSign"), Some("key usage")),
        (format!("{root} 9 $ca; {leaf} root 9 $ca 1.2.3.4.5=critical,DER:05:00"), Some("Critical")),
        (format!("{root} 9 basicConstraints=CA:FALSE; {leaf} root 9"), Some("may not sign")),
        (format!("{root} 9 $ca extendedKeyUsage=clientAuth; {leaf} root 9"), Some("may not sign")),
        (format!("{root} 9 $ca 1.2.3.4.5=critical,DER:05:00; {leaf} root 9"), Some("may not sign")),
        (format!("{root} 9 $ca {elsewhere}; {leaf} root 9"), Some("name constraints")),
        (format!("{root} 9 $ca; {middle} 9; {send_middle}"), Some("not an authority")),
        (format!("{root} 9 $ca; {middle} -1 $ca; {send_middle}"), Some("expired")),
        (format!("{root} 9 $ca,pathlen:0; {middle} 9 $ca; {send_middle}"), Some("may not sign")),
        (
            format!("{root} 9 $ca; {middle} 9 $ca keyUsage=cRLSign; {send_middle}"),
            Some("may not sign"),
        ),
    ];
    for (script, cause) in cases {
        println!("{script}");
        setup.shell(&format!("{ISSUE}{script}"));
        setup.serve_certificate("leaf.crt", "leaf.key");
        match cause {
            None => setup.both_connect(&checked("verify-full", "root"), &[]),
            Some(cause) => setup.both_refuse(&checked("verify-ca", "root"), &[], cause),
        }
    }
}

#[test]
fn a_name_is_matched_as_psql_matches_it() {
    let Some(setup) = Setup::start() else { return };
    setup.shell(&format!("{ISSUE} issue root root root 9 $ca"));
    let check = |name: &str, extension: &str, good: &[&str], bad: &[&str]| {
        setup.shell(&format!("{ISSUE} issue leaf '{name}' root 9 {extension}"));
        setup.serve_certificate("leaf.crt", "leaf.key");
        let rest = "sslmode=verify-full sslrootcert=~/root.crt";
        for host in good {
            setup.both_connect(&to(host, rest), &[]);
        }
        for host in bad {
            setup.both_refuse(&to(host, rest), &[], "not valid for name");
        }
    };
    check("*.a.test", "", &["DB.a.test"], &["a.test", "x.db.a.test", "db.a.test.b.test"]);
    check("a.test", "subjectAltName=DNS:b.test", &["b.test"], &["a.test"]);
    check("a.test", "subjectAltName=IP:127.0.0.1", &["a.test", "127.0.0.1"], &["127.0.0.2"]);
    check("127.0.0.1", "subjectAltName=DNS:b.test", &["127.0.0.1"], &[]);
    check("127.0.0.1", "subjectAltName=IP:127.0.0.2", &[], &["127.0.0.1"]);
}

#[test]
fn a_client_certificate_logs_in() {
    let Some(setup) = Setup::start() else { return };
    setup.shell(&format!(
        "{ISSUE} issue root root root 9 $ca; issue me orrery root 9; issue forged orrery forged 9
         openssl pkey -in me.key -aes256 -passout pass:hunter2 -out locked.key
         openssl pkey -in me.key -outform DER -out binary.key
         chmod 600 *.key"
    ));
    let authority = format!("{}/clients.crt", setup.sql("SHOW data_directory"));
    setup.shell(&format!("install -m 644 root.crt {authority}"));
    setup.sql(&format!("ALTER SYSTEM SET ssl_ca_file = '{authority}'"));
    setup.admit("hostssl all all all cert");
    let bare = to("db.example.com", "sslmode=require");
    let with = |certificate: &str, key: &str| {
        format!("{bare} sslcert=~/{certificate}.crt sslkey=~/{key}.key")
    };

    setup.both_refuse(&bare, &[], "requires a valid client certificate");
    setup.both_connect(&with("me", "me"), &[]);
    setup.both_connect(&with("me", "binary"), &[]);
    setup.both_connect(&bare, &[("PGSSLCERT", "~/me.crt"), ("PGSSLKEY", "~/me.key")]);
    setup.both_refuse(&with("me", "forged"), &[], "it is not the key of");
    // The server's alert races with its closing of the socket, so the cause varies.
    setup.both_refuse(&with("forged", "forged"), &[], "cannot be reached");
    setup.refuses(&format!("{} sslpassword=hunter2", with("me", "locked")), &[], "encrypted");

    setup.shell(
        "cp forged.crt .postgresql/postgresql.crt; cp forged.key .postgresql/postgresql.key",
    );
    let mut running = setup.locate(&bare, &[]).unwrap().backend(LEASE).unwrap();
    assert!(running.has_tables().unwrap_err().may_pass());
    setup.shell("cp me.crt .postgresql/postgresql.crt; cp me.key .postgresql/postgresql.key");
    assert_eq!(running.has_tables(), Ok(false), "a renewed certificate needs no restart");
    setup.both_connect(&bare, &[]);
    setup.refuses(&bare, &[("PGSSLCERTMODE", "disable")], "requires a valid client certificate");
    setup.shell("chmod 644 .postgresql/postgresql.key");
    setup.both_refuse(&bare, &[], "others have access");
}

/// PostgreSQL will not start with the wrong key, so this server is a stand-in.
#[test]
fn a_server_that_lacks_the_key_of_its_certificate_is_refused() {
    if !has_program("openssl") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let script = format!("{ISSUE} issue leaf db leaf 9; issue other db other 9");
    output_of(Command::new("sh").args(["-ec", &script]).current_dir(&folder));
    let certificate = CertificateDer::from_pem_file(folder.path().join("leaf.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path().join("other.key")).unwrap();
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let key = provider.key_provider.load_private_key(key).unwrap();
    let builder = ServerConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let resolver = SingleCertAndKey::from(CertifiedKey::new(vec![certificate], key));
    let config = Arc::new(builder.with_no_client_auth().with_cert_resolver(Arc::new(resolver)));

    for version in ["TLSv1.2", "TLSv1.3"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("postgres://me@{}/world", listener.local_addr().unwrap());
        let mut connection = ServerConnection::new(config.clone()).unwrap();
        let server = std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            stream.read_exact(&mut [0; 8]).unwrap();
            stream.write_all(b"S").unwrap();
            connection.complete_io(&mut stream)
        });
        let variables = [("PGSSLMAXPROTOCOLVERSION", version)];
        let location = Location::parse_with_environment(&url, variables).unwrap();
        let error = location.backend(LEASE).unwrap().has_tables().unwrap_err();
        assert!(error.to_string().contains("BadSignature"), "{version}: {error}");
        assert!(server.join().unwrap().is_err());
    }
}
