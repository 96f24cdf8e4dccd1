//! With `--host-header upstream`, the upstream knows only its own name. Other headers that name a host must agree with that.

use firstink_net::BaseUrl;
use http::header::{self, HeaderMap, HeaderValue};
use http::uri::Authority;

use crate::headers::{FORWARDED_HOST, FORWARDED_PROTO, set, text};

/// Gives a same-origin request the upstream's origin, because the upstream's CSRF check would otherwise refuse it.
/// A request from another site keeps its origin, so that the check still works. Call this after `X-Forwarded-Host` is set.
pub fn translate_origin(headers: &mut HeaderMap, upstream: &BaseUrl) {
    let origin = text(headers, header::ORIGIN).to_owned();
    let Some((_, origin_host)) = origin.split_once("://") else {
        return;
    };
    if !origin_host.eq_ignore_ascii_case(text(headers, FORWARDED_HOST)) {
        return;
    }
    set(headers, header::ORIGIN, &upstream.origin());
    let page = text(headers, header::REFERER).strip_prefix(&origin);
    if let Some(path) = page.filter(|path| path.starts_with('/')) {
        set(headers, header::REFERER, &format!("{upstream}{path}"));
    }
    // Next.js and Rails compare the origin with these headers, if a request has them.
    headers.remove(FORWARDED_HOST);
    let scheme = if upstream.is_https() { "https" } else { "http" };
    set(headers, FORWARDED_PROTO, scheme);
}

/// Makes a redirect to the upstream's own name relative, because it would otherwise bypass the edge.
pub fn keep_redirect_here(headers: &mut HeaderMap, upstream: &BaseUrl) {
    let path = text(headers, header::LOCATION)
        .strip_prefix(&upstream.to_string())
        .filter(|path| path.starts_with('/') && !path.starts_with("//"));
    if let Some(path) = path.map(str::to_owned) {
        set(headers, header::LOCATION, &path);
    }
}

/// A browser drops a cookie for the upstream's domain, unless the edge is in that domain too. This removes
/// `Domain` from such a cookie, which then belongs to the edge's host.
pub fn keep_cookies_here(headers: &mut HeaderMap, upstream: &BaseUrl, public_host: &str) {
    let public = public_host.parse::<Authority>().ok();
    let public_name = public.as_ref().map_or("", Authority::host);
    let is_upstream_only_domain = |attribute: &str| {
        let attribute = attribute.trim().to_ascii_lowercase();
        let Some(domain) = attribute.strip_prefix("domain=") else {
            return false;
        };
        is_in_domain(upstream.authority().host(), domain) && !is_in_domain(public_name, domain)
    };
    for (name, value) in headers.iter_mut() {
        if name != header::SET_COOKIE {
            continue;
        }
        let Ok(cookie) = value.to_str() else {
            continue;
        };
        // The first part is the cookie's name and value, and the others are its attributes.
        let mut parts = cookie.split(';');
        let mut kept = Vec::from_iter(parts.next());
        kept.extend(parts.filter(|attribute| !is_upstream_only_domain(attribute)));
        if let Ok(changed) = HeaderValue::try_from(kept.join(";")) {
            *value = changed;
        }
    }
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    let suffix = format!(".{}", domain.trim_start_matches('.'));
    format!(".{host}").to_ascii_lowercase().ends_with(&suffix)
}
