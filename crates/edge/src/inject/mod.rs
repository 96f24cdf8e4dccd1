//! `--inject`: measures an app's pages without any change to the app.

mod html;
mod policy;
mod routes;

use firstink_net::random_id;
use html_escape::encode_double_quoted_attribute as escape;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
pub use routes::serve_kit;

use crate::Body;
use crate::headers::{accept_only, list, text};
use crate::unpack::Unpacker;

/// The paths that the edge answers itself.
pub const PREFIX: &str = "/__firstink/";

/// Tells an edge further out that the page has the kit.
const INJECTED: &str = "x-firstink-injected";

/// A request whose answer may be a page.
pub struct Page {
    /// The browser said so. On plain HTTP it says nothing, and the HTML may be a fragment for a script.
    is_certain: bool,
}

impl Page {
    pub fn expect<B>(request: &mut Request<B>) -> Option<Self> {
        let destination = text(request.headers(), "sec-fetch-dest");
        let is_certain = matches!(destination, "document" | "iframe" | "frame");
        if (!is_certain && !destination.is_empty()) || request.method() == Method::HEAD {
            return None;
        }
        let headers = request.headers_mut();
        if is_certain || text(headers, header::ACCEPT).contains("text/html") {
            accept_only(headers, &["gzip"]);
            // A 304 would bring back a page without the kit, or put the app's bare policy over one with it.
            headers.remove(header::IF_NONE_MATCH);
            headers.remove(header::IF_MODIFIED_SINCE);
        }
        Some(Self { is_certain })
    }

    /// Leaves alone what is no page, cannot be read, must not be changed, has the kit, or allows no script at all.
    pub fn inject(
        self,
        mut response: Response<Body>,
        attributes: &[(String, String)],
    ) -> Response<Body> {
        let headers = response.headers();
        let forbids_changes =
            list(headers, header::CACHE_CONTROL).any(|it| it.eq_ignore_ascii_case("no-transform"));
        if forbids_changes || headers.contains_key(INJECTED) {
            return response;
        }
        let is_page = text(headers, header::CONTENT_TYPE)
            .to_ascii_lowercase()
            .starts_with("text/html")
            && headers
                .get(header::CONTENT_DISPOSITION)
                .is_none_or(|value| value.as_bytes().to_ascii_lowercase().starts_with(b"inline"))
            && !matches!(
                response.status(),
                StatusCode::NO_CONTENT | StatusCode::PARTIAL_CONTENT
            )
            && !response.status().is_redirection();
        // Servers disagree on what deflate is, and a wrong guess would break the page.
        let Some(unpacker) = Unpacker::of(headers)
            .filter(|unpacker| is_page && !matches!(unpacker, Unpacker::Deflate(_)))
        else {
            return response;
        };
        let nonce = random_id();
        let amended = [
            header::CONTENT_SECURITY_POLICY,
            header::CONTENT_SECURITY_POLICY_REPORT_ONLY,
        ]
        .map(|name| {
            let amend = |value: &HeaderValue| {
                HeaderValue::try_from(policy::admit_kit(value.to_str().ok()?, &nonce)?).ok()
            };
            Some((
                headers
                    .get_all(&name)
                    .iter()
                    .map(amend)
                    .collect::<Option<Vec<_>>>()?,
                name,
            ))
        });
        if amended[0].is_none() {
            return response;
        }
        let headers = response.headers_mut();
        for (values, name) in amended.into_iter().flatten() {
            headers.remove(&name);
            for value in values {
                headers.append(&name, value);
            }
        }
        headers.insert(INJECTED, HeaderValue::from_static("1"));
        let is_gzip = matches!(unpacker, Unpacker::Gzip(_));
        for stale in [
            "content-length",
            "etag",
            "accept-ranges",
            "content-digest",
            "repr-digest",
        ] {
            headers.remove(stale);
        }
        if !is_gzip {
            headers.remove(header::CONTENT_ENCODING);
        }
        // Not inlined: a page's `<meta charset>` must stay within its first 1,024 bytes.
        let data: String = attributes
            .iter()
            .map(|(name, value)| format!(" data-{name}=\"{}\"", escape(value)))
            .collect();
        let tag = format!("<script src=\"{PREFIX}firstink.js\" nonce=\"{nonce}\"{data}></script>");
        response.map(|body| {
            html::Injected::new(
                body,
                unpacker,
                is_gzip,
                html::Edit {
                    tag,
                    nonce,
                    is_page: self.is_certain,
                },
            )
            .boxed_unsync()
        })
    }
}
