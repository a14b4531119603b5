//! Tokens and origins.

use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn without_a_good_token_the_api_gives_nothing() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let good = token(Role::Operator, "backend");
    let [head, claims, _] = *Vec::from_iter(good.split('.')) else { panic!() };
    let bad = [
        (String::new(), "token is"),
        (TokenKeys::new(SECRET).sign(Role::Operator, "backend", Duration::ZERO), "expired"),
        (TokenKeys::new("another").sign(Role::Operator, "backend", PATIENCE), "not signed"),
        (format!("{head}.{claims}."), "not signed"),
        // Its header is {"alg":"none"}.
        (format!("eyJhbGciOiJub25lIn0.{claims}."), "not valid"),
    ];
    let api: Value = served.raw("GET /openapi.json", "", "").2.parse().unwrap();
    let routes = api["paths"].as_object().unwrap().iter().filter(|it| it.0 != "/v1/socket");
    assert_eq!(routes.clone().count(), 18);
    for (token, why) in &bad {
        for (path, methods) in routes.clone() {
            let (status, problem) = served.http(
                token,
                &path[4..].replace(['{', '}'], ""),
                methods.get("post").map(|_| json!({})),
            );
            assert!(
                status == 401 && problem["message"].as_str().unwrap().contains(why),
                "{path}: {problem}"
            );
        }
        let (mut socket, answer) = Socket::greet(served.address, token, "c").await;
        assert_eq!((&answer["code"], socket.next().await), (&json!("unauthorized"), json!(null)));
        let refused =
            Client::connect(Options::new([served.address], token, "c").trust(&served.certificate))
                .await;
        assert_eq!(refused.err().map(code), Some(Code::Unauthorized));
    }
    let mut socket = Socket::open(served.address).await;
    socket.send(json!({"type": "subscribe", "id": 1, "topic": {"type": "galaxy"}})).await;
    assert_eq!(
        (socket.next().await["code"].take(), socket.next().await),
        (json!("unauthorized"), json!(null))
    );
    assert_eq!(served.http(&token(Role::Pilot, "nobody"), "catalog", None).0, 403);
    for path in ["/", "/schema.json", "/healthz", "/readyz", "/metrics"] {
        assert_eq!(served.raw(&format!("GET {path}"), "", "").0, 200, "{path}");
    }
    let untrusting = Options::new([served.address], good, "c").patience(Duration::ZERO);
    let misnamed = untrusting.clone().trust(&served.certificate).server_name("example.com");
    for options in [untrusting, misnamed] {
        assert!(Client::connect(options).await.err().unwrap().to_string().contains("certificate"));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_socket_ends_with_its_token_unless_that_is_refreshed() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    served.backend().await;
    let brief = TokenKeys::new(SECRET).sign(Role::Observer, "eye", Duration::from_secs(6));
    let options = Options::new([served.address], &brief, "c").trust(&served.certificate);
    let client = Client::connect(options).await.unwrap();
    client.refresh(token(Role::Observer, "eye"));
    let mut lapsing = Socket::greet(served.address, &brief, "a").await.0;
    let mut refreshed = Socket::greet(served.address, &brief, "b").await.0;
    refreshed.send(json!({"type": "refresh", "token": token(Role::Operator, "eye")})).await;
    assert_eq!(refreshed.next().await["code"], "forbidden");
    refreshed.send(json!({"type": "refresh", "token": token(Role::Observer, "eye")})).await;
    assert_eq!(refreshed.next().await["type"], "refreshed");
    assert_eq!(
        (lapsing.next().await["message"].take(), lapsing.next().await),
        (json!("the token has expired"), json!(null))
    );
    refreshed.send(json!({"type": "query", "id": 1, "query": {"type": "status"}})).await;
    assert_eq!(refreshed.next().await["type"], "answer");
    let status = serde_json::from_value(json!({"type": "status"})).unwrap();
    client.query::<serde_json::Value>(status).await.expect("its token was refreshed too");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_page_from_another_origin_is_refused_unless_it_is_allowed() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml --allow-origin https://play.example/");
    let bearer = format!("Authorization: Bearer {}\r\n", token(Role::Operator, "backend"));
    let port = served.address.port();
    let get = |path: &str, headers: String| {
        served.raw(&format!("GET {path}"), &format!("{bearer}{headers}\r\n"), "")
    };
    let rebound = format!("Host: evil.example:{port}\r\nOrigin: http://evil.example:{port}");
    for headers in [
        "Origin: https://evil.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Host: evil.example",
        &rebound,
    ] {
        for path in ["/", "/v1/status", "/v1/socket", "/metrics"] {
            let (status, head, _) = get(path, headers.into());
            assert!(status == 403 && !head.contains("access-control"), "{headers} {path}");
        }
    }
    // Native WebSocket clients send the last two.
    for own in
        [format!("http://localhost:{port}"), format!("localhost:{port}"), "http://localhost".into()]
    {
        assert_eq!(get("/v1/status", format!("Host: localhost:{port}\r\nOrigin: {own}")).0, 200);
    }
    let (status, head, _) = get("/v1/status", "Origin: https://play.example".into());
    assert!(
        status == 200 && head.contains("access-control-allow-origin: https://play.example"),
        "{head}"
    );
    let (status, head, _) =
        served.raw("OPTIONS /v1/commands", "Origin: https://play.example\r\n", "");
    assert!(status == 204 && head.contains("max-age") && head.contains("traceparent"), "{head}");
}
