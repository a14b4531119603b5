//! The tokens of an identity provider, and pilots who enrol without a backend.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};
use std::time::UNIX_EPOCH;

use super::*;
use crate::support::project_root;

const ENROLMENT: &str =
    "players.enrolment = { faction = 'Azure', design = 'fighter', system = 'A' }";

/// tests/identity_provider.mjs.
struct Provider {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
    issuer: String,
}

impl Provider {
    /// Also returns a town that enrols pilots, and trusts the provider's certificate.
    fn start() -> Option<(Provider, Sandbox)> {
        let mut node = orrery_testing::node()?;
        let sandbox = town();
        sandbox.write("town.toml", format!("{TOWN}\n{ENROLMENT}"));
        let identity = orrery_gateway::Secrets::generate().unwrap().identity;
        sandbox.write("cert.pem", identity.certificates);
        sandbox.write("key.pem", identity.key);
        node.arg(project_root().join("tests/identity_provider.mjs")).args(["cert.pem", "key.pem"]);
        node.current_dir(sandbox.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = node.spawn().unwrap();
        let mut answers = BufReader::new(process.stdout.take().unwrap()).lines();
        let issuer = answers.next().unwrap().unwrap();
        let mut provider = Provider { process, answers, issuer };
        provider.ask(json!({"publish": ["rsa1", "ec1"]}));
        Some((provider, sandbox.through(&["SSL_CERT_FILE=cert.pem".into()])))
    }

    fn ask(&mut self, request: Value) -> String {
        writeln!(self.process.stdin.as_ref().unwrap(), "{request}").unwrap();
        self.answers.next().unwrap().unwrap()
    }

    /// A token of `ada`'s, but for these changes to its header and its claims.
    fn token_with(&mut self, key: &str, header: Value, changes: Value) -> String {
        let now = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let mut claims =
            json!({"iss": self.issuer, "aud": "game", "sub": "ada", "iat": now, "exp": now + 600});
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        self.ask(json!({"key": key, "header": header, "claims": claims}))
    }

    fn token(&mut self, key: &str) -> String {
        self.token_with(key, json!({}), json!({}))
    }

    fn serve(&self, sandbox: &Sandbox, more: &str) -> Served {
        let issuer = &self.issuer;
        Served::start(
            sandbox,
            &format!("town.toml --oidc-issuer {issuer} --oidc-audience game {more}"),
        )
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The role that a token is welcomed in, or the code with which it is refused.
async fn greeting(served: &Served, token: &str) -> Value {
    let (_, mut answer) = Socket::greet(served.address, token, "test").await;
    let field = if answer["type"] == "welcome" { "role" } else { "code" };
    answer[field].take()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_wrong_issuer_audience_algorithm_or_key_gets_nothing() {
    let Some((mut provider, sandbox)) = Provider::start() else { return };
    let served = provider.serve(&sandbox, "");
    for (key, header, claims) in [
        ("rsa1", json!({}), json!({"iss": "https://localhost/other"})),
        ("rsa1", json!({}), json!({"iss": null})),
        ("ec1", json!({}), json!({"aud": "another game"})),
        ("ec1", json!({}), json!({"aud": []})),
        ("ec1", json!({}), json!({"aud": null})),
        ("ec1", json!({}), json!({"exp": null})),
        ("ec1", json!({}), json!({"exp": 1000})),
        ("ec1", json!({}), json!({"nbf": 9e10 as u64})),
        ("ec1", json!({}), json!({"sub": 7})),
        ("rsa1", json!({"alg": "none"}), json!({})),
        ("rsa1", json!({"alg": "HS256"}), json!({"role": "operator", "aud": null})),
        ("rsa1", json!({"alg": "RS512"}), json!({})),
        ("rsa1", json!({"alg": "ES256"}), json!({})),
        ("rsa2", json!({}), json!({})),
        ("ec2", json!({"kid": "ec1"}), json!({})),
    ] {
        let token = provider.token_with(key, header.clone(), claims.clone());
        assert_eq!(greeting(&served, &token).await, "unauthorized", "{key} {header} {claims}");
    }
    let backend = served.backend().await;
    assert_eq!(backend.ask(json!({"type": "players"})).await["players"], json!([]));

    let claims = json!({"aud": ["shop", "game"], "role": "operator", "roles": ["operator"]});
    for key in ["rsa1", "ec1"] {
        let token = provider.token_with(key, json!({}), claims.clone());
        assert_eq!(greeting(&served, &token).await, "pilot");
        assert_eq!(
            served.http(&token, "players/ada", None).1["ships"].as_array().unwrap().len(),
            1
        );
    }
    let token = provider.token("ec1");
    let operator = super::token(Role::Operator, "backend");
    assert_eq!(served.http(&operator, "revocations", json!({"token": token})).0, 200);
    backend
        .wait_for(json!({"type": "status"}), |_| served.http(&token, "catalog", None).0 == 401)
        .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn keys_are_rotated_without_a_restart_and_outlast_the_providers_absence() {
    let Some((mut provider, sandbox)) = Provider::start() else { return };
    let served = provider.serve(&sandbox, "");
    let (mut socket, _) = Socket::greet(served.address, &provider.token("rsa1"), "open").await;

    provider.ask(json!({"publish": ["rsa2"]}));
    socket.send(json!({"type": "refresh", "token": provider.token("rsa2")})).await;
    assert_eq!(socket.next().await["type"], "refreshed");
    assert_eq!(greeting(&served, &provider.token("rsa1")).await, "unauthorized");

    provider.ask(json!({"publish": ["rsa2", "ec2"], "is_down": true}));
    assert_eq!(greeting(&served, &provider.token("ec2")).await, "unavailable");
    assert_eq!(greeting(&served, &provider.token("rsa2")).await, "pilot");
    served.process.wait_to_hear("the identity provider's keys cannot be read");
    provider.ask(json!({"is_down": false}));
    assert_eq!(greeting(&served, &provider.token("ec2")).await, "pilot");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn settings_choose_the_claims_that_give_a_name_and_a_role() {
    let Some((mut provider, sandbox)) = Provider::start() else { return };
    let served = provider.serve(&sandbox, "--oidc-name-claim login --oidc-role-claim /realm/roles");
    for (roles, role) in [
        (json!(["player", "operator"]), "operator"),
        (json!("observer"), "observer"),
        (json!(["Operator", "co-operator"]), "pilot"),
    ] {
        let claims = json!({"login": "Grace", "realm": {"roles": roles}});
        let token = provider.token_with("ec1", json!({}), claims);
        let (_, welcome) = Socket::greet(served.address, &token, "test").await;
        assert_eq!((&welcome["role"], &welcome["subject"]), (&json!(role), &json!("Grace")));
    }
    assert_eq!(greeting(&served, &provider.token("ec1")).await, "unauthorized");
}

#[test]
fn settings_that_would_be_unsafe_are_refused() {
    for (options, cause) in [
        ("--oidc-issuer https://localhost:1", "--oidc-audience"),
        ("--oidc-audience game", "--oidc-issuer"),
        ("--oidc-issuer http://id.invalid --oidc-audience game", "https://"),
    ] {
        Sandbox::new().run(&format!("serve duel {options}")).assert_failed(2, &[cause]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_new_pilot_enrols_once_and_only_where_the_scenario_says_so() {
    let closed = town();
    let served = Served::start(&closed, "town.toml");
    assert_eq!(greeting(&served, &token(Role::Pilot, "ada")).await, "forbidden");
    let enrol = json!({"type": "enrol_player", "player": "ada"});
    assert_eq!(served.backend().await.reason(enrol).await, "disabled");
    assert_eq!(served.process.stop("TERM").status, Some(0));

    closed.write("town.toml", format!("{TOWN}\n{ENROLMENT}"));
    let served = Served::start(&closed, "town.toml --upgrade");
    let backend = served.backend().await;
    let ada = token(Role::Pilot, "ada");
    let at_once = futures_util::future::join_all([(); 5].map(|()| greeting(&served, &ada))).await;
    assert_eq!(at_once, ["pilot"; 5]);
    let player = json!({"type": "player", "player": "ada"});
    let account = backend.wait_for(player, |it| it["ships"] != json!([])).await;
    assert_eq!(
        (&account["credits"], account["ships"].as_array().unwrap().len()),
        (&json!(1000), 1)
    );

    let (_, twin) = Socket::greet(served.address, &token(Role::Pilot, "ADA"), "test").await;
    assert_eq!(twin["message"], "`ADA` cannot enrol: name_taken");
    backend.must(json!({"type": "ban", "player": "ada"})).await;
    assert_eq!(greeting(&served, &ada).await, "banned");

    let request = json!({"role": "pilot", "subject": "ada"});
    let (_, made) = served.http(&token(Role::Operator, "backend"), "tokens", request);
    backend.must(json!({"type": "delete_player", "player": "ada"})).await;
    assert_eq!(greeting(&served, made["token"].as_str().unwrap()).await, "forbidden");
    assert_eq!(greeting(&served, &token(Role::Pilot, "ada")).await, "forbidden");
    assert_eq!(backend.ask(json!({"type": "players"})).await["players"], json!([]));
    served.close(&closed, "town.toml");
}
