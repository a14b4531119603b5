//! Sends spans to an OTLP collector. All waiting is done on the exporter's own thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{Warn, variable, warn_ignored};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Reads the OTLP variable with this name for traces, or else the one for all signals.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

/// Makes the exporter, or returns `None` if the environment does not ask for traces.
pub(crate) fn exporter(warn: Warn) -> Result<Option<SpanExporter>, String> {
    if is_disabled(variable("OTEL_SDK_DISABLED").as_deref(), &warn) {
        return Ok(None);
    }
    let endpoint = setting("ENDPOINT");
    let exporters = variable("OTEL_TRACES_EXPORTER");
    if !wants_otlp(exporters.as_deref(), &warn).unwrap_or(endpoint.is_some()) {
        return Ok(None);
    }
    if endpoint.is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://")) {
        return Err("the OTLP endpoint must begin with http:// or https://".into());
    }
    check_protocol(setting("PROTOCOL").as_deref(), &warn)?;
    if let Some(other) = setting("COMPRESSION").filter(|it| !it.eq_ignore_ascii_case("none")) {
        warn_ignored(&warn, "the OTLP compression", &other, "traces are sent without any");
    }
    let timeout = timeout(setting("TIMEOUT").as_deref(), &warn);
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(timeout)
        .tls_config(tls()?);
    let client = OtlpClient { agent: config.build().into(), is_failing: false.into(), warn };
    let builder = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
    builder.with_http_client(client).build().map(Some).map_err(|error| error.to_string())
}

fn is_disabled(value: Option<&str>, warn: &Warn) -> bool {
    match value.map(str::to_ascii_lowercase).as_deref() {
        Some("true") => true,
        Some("false") | None => false,
        Some(other) => {
            warn_ignored(warn, "OTEL_SDK_DISABLED", other, "use true or false");
            false
        }
    }
}

/// Returns whether a list of exporters asks for OTLP, or `None` if it names no exporter that is
/// known here.
fn wants_otlp(exporters: Option<&str>, warn: &Warn) -> Option<bool> {
    let mut is_wanted = None;
    for name in exporters?.to_ascii_lowercase().split(',').map(str::trim) {
        match name {
            "otlp" => is_wanted = Some(true),
            "none" => return Some(false),
            other => warn_ignored(warn, "OTEL_TRACES_EXPORTER", other, "use otlp or none"),
        }
    }
    is_wanted
}

fn check_protocol(protocol: Option<&str>, warn: &Warn) -> Result<(), String> {
    let fix = "use http/protobuf, which is usually on port 4318";
    match protocol.map(str::to_ascii_lowercase).as_deref() {
        Some("http/protobuf") | None => {}
        // An endpoint for gRPC would refuse every request, so there is nothing to fall back on.
        Some("grpc") => return Err(format!("the OTLP protocol is `grpc`; {fix}")),
        Some(other) => warn_ignored(warn, "the OTLP protocol", other, fix),
    }
    Ok(())
}

/// Parses the timeout. `None` means no limit, which the specification writes as 0.
fn timeout(milliseconds: Option<&str>, warn: &Warn) -> Option<Duration> {
    let Some(text) = milliseconds else { return Some(DEFAULT_TIMEOUT) };
    match text.parse::<u32>() {
        Ok(0) => None,
        Ok(milliseconds) => Some(Duration::from_millis(milliseconds.into())),
        Err(_) => {
            warn_ignored(warn, "the OTLP timeout", text, "give it in milliseconds");
            Some(DEFAULT_TIMEOUT)
        }
    }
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

struct OtlpClient {
    agent: ureq::Agent,
    /// Whether the last request failed, so that a spell of trouble is reported only once.
    is_failing: AtomicBool,
    warn: Warn,
}

impl std::fmt::Debug for OtlpClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("OtlpClient")
    }
}

#[async_trait::async_trait]
impl HttpClient for OtlpClient {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::with_warnings;

    #[test]
    fn a_timeout_of_zero_is_no_limit_and_a_bad_one_is_ignored() {
        let read = |text| with_warnings(|warn| timeout(Some(text), warn));
        assert_eq!(read("0"), (None, vec![]));
        assert_eq!(read("250"), (Some(Duration::from_millis(250)), vec![]));
        for bad in ["-1", "5s"] {
            let (timeout, warnings) = read(bad);
            assert_eq!(timeout, Some(DEFAULT_TIMEOUT));
            assert!(warnings[0].contains(bad));
        }
    }

    #[test]
    fn unknown_exporters_and_protocols_are_ignored() {
        let (is_wanted, warnings) = with_warnings(|warn| {
            ["console, OTLP", "zipkin", "none"].map(|list| wants_otlp(Some(list), warn))
        });
        assert_eq!(is_wanted, [Some(true), None, Some(false)]);
        assert_eq!(warnings.len(), 2);

        let (is_usable, warnings) = with_warnings(|warn| {
            ["HTTP/protobuf", "http/json", "grpc"].map(|it| check_protocol(Some(it), warn).is_ok())
        });
        assert_eq!(is_usable, [true, true, false]);
        assert_eq!(warnings.len(), 1);
    }
}
