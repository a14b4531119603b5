//! The way to an OTLP collector. All waiting is done on the exporter's own thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{Warn, variable};

const USUAL_TIMEOUT_MS: u64 = 10_000;

/// The one for traces, or else the one for all signals.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

/// `None` unless traces are asked for.
pub(crate) fn exporter(warn: Warn) -> Result<Option<SpanExporter>, String> {
    let lower = |name| variable(name).map(|it| it.to_ascii_lowercase());
    match (lower("OTEL_TRACES_EXPORTER").as_deref(), setting("ENDPOINT")) {
        _ if lower("OTEL_SDK_DISABLED").as_deref() == Some("true") => return Ok(None),
        (Some("none"), _) | (None, None) => return Ok(None),
        (Some(other), _) if other != "otlp" => {
            return Err(format!("OTEL_TRACES_EXPORTER is `{other}`; use otlp or none"));
        }
        (_, Some(url)) if !url.starts_with("http://") && !url.starts_with("https://") => {
            return Err("the OTLP endpoint must begin with http:// or https://".into());
        }
        _ => {}
    }
    if let Some(other) = setting("PROTOCOL").filter(|it| it != "http/protobuf") {
        return Err(format!(
            "the OTLP protocol is `{other}`; use http/protobuf, which is usually on port 4318"
        ));
    }
    let timeout = setting("TIMEOUT").and_then(|it| it.parse().ok()).unwrap_or(USUAL_TIMEOUT_MS);
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(Duration::from_millis(timeout)))
        .tls_config(tls()?);
    let courier = Courier { agent: config.build().into(), is_failing: false.into(), warn };
    let builder = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
    builder.with_http_client(courier).build().map(Some).map_err(|error| error.to_string())
}

fn tls() -> Result<TlsConfig, String> {
    let found = match setting("CERTIFICATE") {
        Some(file) => {
            let found = rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None);
            if found.certs.is_empty() {
                return Err(format!("{file} cannot be read, or holds no PEM certificate"));
            }
            found
        }
        None => rustls_native_certs::load_native_certs(),
    };
    let roots = found.certs.iter().map(|it| Certificate::from_der(it).to_owned());
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = TlsConfig::builder().root_certs(RootCerts::from(roots));
    Ok(builder.unversioned_rustls_crypto_provider(provider).build())
}

struct Courier {
    agent: ureq::Agent,
    /// So that trouble is told of once.
    is_failing: AtomicBool,
    warn: Warn,
}

impl std::fmt::Debug for Courier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Courier")
    }
}

#[async_trait::async_trait]
impl HttpClient for Courier {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, body) = request.into_parts();
        let result = self.agent.run(Request::from_parts(head, &body[..])).and_then(|response| {
            let (head, mut body) = response.into_parts();
            Ok(Response::from_parts(head, Bytes::from(body.read_to_vec()?)))
        });
        let trouble = match &result {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("it answers {}", response.status())),
            Err(error) => Some(error.to_string()),
        };
        if !self.is_failing.swap(trouble.is_some(), Relaxed)
            && let Some(why) = trouble
        {
            (self.warn)(format!("traces do not reach the collector, and may be lost: {why}"));
        }
        Ok(result?)
    }
}
