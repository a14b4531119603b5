//! The spans that a gateway makes for a command.

use orrery_kernel::TraceContext;
use orrery_model::{CommandOutput, REGISTRAR};
use orrery_protocol::wire;
use orrery_telemetry::{Parent, Span, Telemetry, Topic};

use super::SubmittedCommand;

/// The trace of a call to a service. It is journalled with the call, and travels with its mail.
pub(super) struct TracedCall {
    /// The trace, and the gateway's own span in it.
    pub context: TraceContext,
    /// The client's span, or 0 if the trace begins here.
    client_span: u64,
}

impl TracedCall {
    /// Takes the `traceparent` out of a call. Returns `None` for any other command, and for a call
    /// that is not sampled.
    pub fn take_from(
        command: &mut wire::Command,
        client: u64,
        sequence: u64,
        telemetry: &Telemetry,
    ) -> Option<TracedCall> {
        let wire::Command::Call { traceparent, .. } = command else { return None };
        let traceparent = traceparent.take();
        let tracer = telemetry.tracer.as_ref()?;
        let (trace_id, client_span) =
            tracer.begin_or_continue(Topic::Call { client, sequence }, traceparent.as_deref())?;
        Some(TracedCall {
            context: TraceContext { trace_id, span_id: tracer.fresh_span_id() },
            client_span,
        })
    }
}

/// Traces the command however it ends, even if its client has gone.
impl Drop for SubmittedCommand {
    fn drop(&mut self) {
        let Some(kind) = &self.kind else { return };
        let telemetry = &self.gateway.telemetry;
        let command_result = self.receipt.as_ref().map(|receipt| &receipt.result);
        let span =
            |name, parent| Span::since(self.began, name, parent).with_text("orrery.command", kind);
        let (trace, parent) = match self.traced_call {
            Some(TracedCall { context, client_span }) => (
                telemetry.continued(context.trace_id),
                Parent::Given { parent: client_span, id: context.span_id },
            ),

            None => (telemetry.sampled(Topic::Command(&self.command.input.0)), Parent::Root),
        };
        if let Some(trace) = trace {
            let result = match command_result {
                Some(Ok(_)) => "accepted".to_owned(),
                Some(Err(error)) => error.to_string(),
                None => "unknown".to_owned(),
            };
            let span = span("command", parent).with_text("orrery.result", result);
            trace.add(span.with_text("orrery.account", self.account.id));
        }
        if let Some(&Ok(CommandOutput::Made(journey))) = command_result
            && self.account.id != REGISTRAR
            && kind == "travel"
            && let Some(trace) = telemetry.sampled(Topic::Journey(journey.to_bits()))
        {
            trace.add(span("order", Parent::RemoteChild).with_text("orrery.fleet", journey));
        }
    }
}
