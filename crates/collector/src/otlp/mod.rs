//! OpenTelemetry's protocol: decodes the spans that arrive, and encodes the spans that we send.

mod call;
pub mod export;
mod first_chunk;
pub mod forward;
pub mod json;
mod name;
pub mod protobuf;
mod role;
pub mod sending;
mod size;
mod span;
pub mod traces;
pub mod waiting;

/// The content type of OTLP's binary encoding over HTTP.
pub const PROTOBUF: &str = "application/x-protobuf";

pub const GRPC_EXPORT_PATH: &str = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

/// A gRPC message starts with one byte that says whether it is compressed, and four for its length.
pub const GRPC_PREFIX_BYTES: usize = 5;
