//! Decides which responses get the kit, and changes their headers to match.

use firstink_net::random_id;
use html_escape::encode_double_quoted_attribute as escape;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;

use super::html::{Edit, InjectedBody};
use super::policy;
use super::routes::PREFIX;
use crate::body::Body;
use crate::decompress::Decompressor;
use crate::headers::{accept_only, list, text};

/// This header tells an edge further out that the page has the kit.
const INJECTED: &str = "x-firstink-injected";

/// These headers describe the upstream's bytes, and are wrong once the page has changed.
const STALE_HEADERS: [&str; 5] = [
    "content-length",
    "etag",
    "accept-ranges",
    "content-digest",
    "repr-digest",
];

/// A request whose answer may be a page.
pub struct PageRequest {
    /// True if the browser said that it wants a page. On plain HTTP a browser says nothing, and the HTML
    /// may be a fragment for a script.
    is_certain: bool,
}

impl PageRequest {
    /// Makes the request ask for a response that the edge can change. Returns `None` if it cannot be for a page.
    pub fn prepare<B>(request: &mut Request<B>) -> Option<Self> {
        if request.method() == Method::HEAD {
            return None;
        }
        let is_certain = match text(request.headers(), "sec-fetch-dest") {
            "document" | "iframe" | "frame" => true,
            "" => false,
            _ => return None,
        };
        let headers = request.headers_mut();
        if is_certain || text(headers, header::ACCEPT).contains("text/html") {
            accept_only(headers, &["gzip"]);
            // A 304 would bring back a cached page without the kit, or put the app's own policy over a page with it.
            headers.remove(header::IF_NONE_MATCH);
            headers.remove(header::IF_MODIFIED_SINCE);
        }
        Some(Self { is_certain })
    }

    /// A response stays as it is if it is not a page, cannot be read, must not be changed, has the kit already,
    /// or allows no script at all.
    pub fn inject(
        self,
        mut response: Response<Body>,
        attributes: &[(String, String)],
    ) -> Response<Body> {
        if !is_page(&response) || !may_change(response.headers()) {
            return response;
        }
        let decompressor = match Decompressor::of(response.headers()) {
            // Servers disagree on what deflate is, and a wrong guess would break the page.
            None | Some(Decompressor::Deflate(_)) => return response,
            Some(decompressor) => decompressor,
        };
        let nonce = random_id();
        let headers = response.headers_mut();
        if !amend_policies(headers, header::CONTENT_SECURITY_POLICY, &nonce) {
            return response;
        }
        // A policy that only reports cannot block the kit, so it does not matter if it cannot be amended.
        amend_policies(headers, header::CONTENT_SECURITY_POLICY_REPORT_ONLY, &nonce);

        headers.insert(INJECTED, HeaderValue::from_static("1"));
        for name in STALE_HEADERS {
            headers.remove(name);
        }
        // Only gzip is compressed again.
        if !decompressor.is_gzip() {
            headers.remove(header::CONTENT_ENCODING);
        }
        let edit = Edit {
            tag: script_tag(&nonce, attributes),
            nonce,
            is_page: self.is_certain,
        };
        response.map(|body| InjectedBody::new(body, decompressor, edit).boxed_unsync())
    }
}

fn is_page(response: &Response<Body>) -> bool {
    let headers = response.headers();
    let status = response.status();
    let content_type = text(headers, header::CONTENT_TYPE).to_ascii_lowercase();
    let is_inline = headers
        .get(header::CONTENT_DISPOSITION)
        .is_none_or(|value| value.as_bytes().to_ascii_lowercase().starts_with(b"inline"));
    let has_whole_body = !status.is_redirection()
        && !matches!(status, StatusCode::NO_CONTENT | StatusCode::PARTIAL_CONTENT);
    content_type.starts_with("text/html") && is_inline && has_whole_body
}

fn may_change(headers: &HeaderMap) -> bool {
    let forbids_changes = list(headers, header::CACHE_CONTROL)
        .any(|directive| directive.eq_ignore_ascii_case("no-transform"));
    !forbids_changes && !headers.contains_key(INJECTED)
}

/// Lets the kit run under each policy in this header. Returns false, and changes nothing, if one of them
/// cannot be read or allows no script at all.
fn amend_policies(headers: &mut HeaderMap, name: HeaderName, nonce: &str) -> bool {
    let amended: Option<Vec<_>> = headers
        .get_all(&name)
        .iter()
        .map(|value| amend_policy(value, nonce))
        .collect();
    let Some(amended) = amended else {
        return false;
    };
    headers.remove(&name);
    for value in amended {
        headers.append(&name, value);
    }
    true
}

fn amend_policy(value: &HeaderValue, nonce: &str) -> Option<HeaderValue> {
    let amended = policy::admit_kit(value.to_str().ok()?, nonce)?;
    HeaderValue::try_from(amended).ok()
}

/// The script is not inlined, because a page's `<meta charset>` must stay within its first 1,024 bytes.
fn script_tag(nonce: &str, attributes: &[(String, String)]) -> String {
    let data: String = attributes
        .iter()
        .map(|(name, value)| format!(" data-{name}=\"{}\"", escape(value)))
        .collect();
    format!("<script src=\"{PREFIX}firstink.js\" nonce=\"{nonce}\"{data}></script>")
}
