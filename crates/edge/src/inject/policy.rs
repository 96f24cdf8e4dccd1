//! Widens a content security policy by as little as lets the kit run.

const SELF: &str = "'self'";

/// `None` if the page allows no script at all. Commas separate several policies.
pub fn admit_kit(policies: &str, nonce: &str) -> Option<String> {
    let nonce = format!("'nonce-{nonce}'");
    let amended = policies
        .split(',')
        .map(|policy| Policy::parse(policy).admit_kit(&nonce));
    Some(amended.collect::<Option<Vec<_>>>()?.join(", "))
}

/// Each directive as its name and then its sources.
struct Policy<'a>(Vec<Vec<&'a str>>);

impl<'a> Policy<'a> {
    fn parse(text: &'a str) -> Self {
        let directives = text
            .split(';')
            .map(|directive| directive.split_ascii_whitespace().collect::<Vec<_>>());
        Self(directives.filter(|words| !words.is_empty()).collect())
    }

    fn admit_kit(mut self, nonce: &'a str) -> Option<String> {
        if self
            .sources(&["sandbox"])
            .is_some_and(|allowed| !allowed.contains(&"allow-scripts"))
        {
            return None;
        }
        let names = ["script-src-elem", "script-src", "default-src"];
        if let Some(sources) = self.sources(&names) {
            let has = |start: &str| {
                sources
                    .iter()
                    .any(|source| source.to_ascii_lowercase().starts_with(start))
            };
            let is_strict = has("'nonce-") || has("'sha") || has("'strict-dynamic'");
            // A nonce would turn `'unsafe-inline'` off, and the app's inline scripts with it.
            let source = if has("'unsafe-inline'") && !is_strict {
                SELF
            } else {
                nonce
            };
            let is_allowed = has(SELF) && !has("'strict-dynamic'");
            if sources.is_empty() {
                return None;
            } else if !is_allowed {
                self.allow(
                    &names[usize::from(self.sources(&names[..1]).is_none())..],
                    source,
                    &[],
                );
            }
        }
        self.allow(&names[1..], "'wasm-unsafe-eval'", &["'unsafe-eval'"]);
        self.allow(&["connect-src", "default-src"], SELF, &["*"]);
        Some(
            self.0
                .iter()
                .map(|words| words.join(" "))
                .collect::<Vec<_>>()
                .join("; "),
        )
    }

    /// Those of the first of these directives that the policy has.
    fn sources(&self, names: &[&str]) -> Option<Vec<&'a str>> {
        let directive = names.iter().find_map(|name| {
            self.0
                .iter()
                .find(|words| words[0].eq_ignore_ascii_case(name))
        })?;
        Some(
            directive[1..]
                .iter()
                .copied()
                .filter(|source| !source.eq_ignore_ascii_case("'none'"))
                .collect(),
        )
    }

    /// Adds a source to the first of `names`, which falls back on the others, unless one that is `as_good` is there.
    fn allow(&mut self, names: &[&'a str], source: &'a str, as_good: &[&str]) {
        let Some(sources) = self.sources(names) else {
            return;
        };
        if sources
            .iter()
            .all(|other| !other.eq_ignore_ascii_case(source) && !as_good.contains(other))
        {
            self.0
                .retain(|words| !words[0].eq_ignore_ascii_case(names[0]));
            self.0.push([&names[..1], &sources, &[source]].concat());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::admit_kit;

    #[test]
    fn a_policy_gains_only_what_the_kit_lacks() {
        for (before, after) in [
            ("img-src *", "img-src *"),
            (
                "default-src 'self' 'unsafe-eval'",
                "default-src 'self' 'unsafe-eval'",
            ),
            (
                "default-src 'self'",
                "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
            ),
            (
                "script-src 'unsafe-inline'",
                "script-src 'unsafe-inline' 'self' 'wasm-unsafe-eval'",
            ),
            (
                "script-src 'self' 'strict-dynamic' 'sha256-x'",
                "script-src 'self' 'strict-dynamic' 'sha256-x' 'nonce-n' 'wasm-unsafe-eval'",
            ),
            (
                "script-src-elem a.example, connect-src b.example",
                "script-src-elem a.example 'nonce-n', connect-src b.example 'self'",
            ),
            (
                "default-src 'none'; SCRIPT-SRC 'nonce-x'",
                "default-src 'none'; script-src 'nonce-x' 'nonce-n' 'wasm-unsafe-eval'; connect-src 'self'",
            ),
        ] {
            assert_eq!(admit_kit(before, "n").as_deref(), Some(after));
        }
    }

    #[test]
    fn a_page_that_allows_no_script_is_left_alone() {
        assert_eq!(
            [
                admit_kit("default-src 'none'", "n"),
                admit_kit("img-src *, script-src", "n")
            ],
            [None, None]
        );
    }
}
