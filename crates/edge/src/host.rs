//! With `--host-header upstream`, the upstream knows only its own name. Other headers that name a host must agree with that.

use firstink_net::BaseUrl;
use http::header::{self, HeaderMap, HeaderValue};

use crate::headers::{FORWARDED_HOST, FORWARDED_PROTO, set, text};

/// A page's request to its own site becomes one from the upstream's site, or a check against forgery would refuse it.
/// One from another site keeps its origin, so that such a check still works. Call it once `X-Forwarded-Host` is set.
pub fn translate_origin(headers: &mut HeaderMap, upstream: &BaseUrl) {
    let origin = text(headers, header::ORIGIN).to_owned();
    let Some((_, origins_host)) = origin.split_once("://") else {
        return;
    };
    if !origins_host.eq_ignore_ascii_case(text(headers, FORWARDED_HOST)) {
        return;
    }
    set(headers, header::ORIGIN, &upstream.origin());
    let page = text(headers, header::REFERER).strip_prefix(&origin);
    if let Some(path) = page.filter(|path| path.starts_with('/')) {
        set(headers, header::REFERER, &format!("{upstream}{path}"));
    }
    // Next.js and Rails hold the origin against these, where they are given.
    headers.remove(FORWARDED_HOST);
    let scheme = if upstream.is_https() { "https" } else { "http" };
    set(headers, FORWARDED_PROTO, scheme);
}

/// A redirect to the upstream's own name would lead around the edge.
pub fn keep_redirect_here(headers: &mut HeaderMap, upstream: &BaseUrl) {
    let path = text(headers, header::LOCATION)
        .strip_prefix(&upstream.to_string())
        .filter(|path| path.starts_with('/') && !path.starts_with("//"));
    if let Some(path) = path.map(str::to_owned) {
        set(headers, header::LOCATION, &path);
    }
}

/// A browser drops a cookie for the upstream's domain, unless the edge lies in that too. Without its `Domain`, it is the edge's.
pub fn keep_cookies_here(headers: &mut HeaderMap, upstream: &BaseUrl, public_host: &str) {
    let public_name = public_host.split(':').next().unwrap_or_default();
    let is_only_the_upstreams = |attribute: &str| {
        let attribute = attribute.trim().to_ascii_lowercase();
        let domain = attribute.strip_prefix("domain=");
        domain
            .is_some_and(|it| lies_in(upstream.authority().host(), it) && !lies_in(public_name, it))
    };
    for (name, value) in headers.iter_mut() {
        let Some(cookie) = value.to_str().ok().filter(|_| name == header::SET_COOKIE) else {
            continue;
        };
        let mut parts = cookie.split(';');
        let mut kept = Vec::from_iter(parts.next());
        kept.extend(parts.filter(|attribute| !is_only_the_upstreams(attribute)));
        if let Ok(changed) = HeaderValue::try_from(kept.join(";")) {
            *value = changed;
        }
    }
}

fn lies_in(host: &str, domain: &str) -> bool {
    let suffix = format!(".{}", domain.trim_start_matches('.'));
    format!(".{host}").to_ascii_lowercase().ends_with(&suffix)
}
