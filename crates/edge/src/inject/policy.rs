//! Widens a content security policy by as little as lets the kit run.

const SELF: &str = "'self'";

// In each of these lists, a browser uses the first directive that the policy has.
const SCRIPT_ELEMENT_DIRECTIVES: &[&str] = &["script-src-elem", "script-src", "default-src"];
const SCRIPT_DIRECTIVES: &[&str] = &["script-src", "default-src"];
const CONNECT_DIRECTIVES: &[&str] = &["connect-src", "default-src"];

/// Returns `None` if the page allows no script at all. Commas separate several policies.
pub fn admit_kit(policies: &str, nonce: &str) -> Option<String> {
    let nonce = format!("'nonce-{nonce}'");
    let mut amended = Vec::new();
    for text in policies.split(',') {
        let mut policy = Policy::parse(text);
        if policy.forbids_scripts() {
            return None;
        }
        policy.allow_script_tag(&nonce);
        policy.allow(SCRIPT_DIRECTIVES, "'wasm-unsafe-eval'", &["'unsafe-eval'"]);
        policy.allow(CONNECT_DIRECTIVES, SELF, &["*"]);
        amended.push(policy.to_text());
    }
    Some(amended.join(", "))
}

struct Policy<'a> {
    directives: Vec<Directive<'a>>,
}

struct Directive<'a> {
    name: &'a str,
    sources: Vec<&'a str>,
}

impl<'a> Policy<'a> {
    fn parse(text: &'a str) -> Self {
        Self {
            directives: text.split(';').filter_map(Directive::parse).collect(),
        }
    }

    fn to_text(&self) -> String {
        let directives: Vec<_> = self.directives.iter().map(Directive::to_text).collect();
        directives.join("; ")
    }

    fn forbids_scripts(&self) -> bool {
        let sandbox = self.sources(&["sandbox"]);
        let script_sources = self.sources(SCRIPT_ELEMENT_DIRECTIVES);
        sandbox.is_some_and(|allowed| !allowed.contains(&"allow-scripts"))
            || script_sources.is_some_and(|sources| sources.is_empty())
    }

    fn allow_script_tag(&mut self, nonce: &'a str) {
        let Some(sources) = self.sources(SCRIPT_ELEMENT_DIRECTIVES) else {
            return;
        };
        let has = |start: &str| {
            sources
                .iter()
                .any(|source| source.to_ascii_lowercase().starts_with(start))
        };
        if has(SELF) && !has("'strict-dynamic'") {
            return;
        }
        let is_strict = has("'nonce-") || has("'sha") || has("'strict-dynamic'");
        // A nonce would turn `'unsafe-inline'` off, and the app's inline scripts with it.
        let source = if has("'unsafe-inline'") && !is_strict {
            SELF
        } else {
            nonce
        };
        let directives = if self.directive("script-src-elem").is_some() {
            SCRIPT_ELEMENT_DIRECTIVES
        } else {
            SCRIPT_DIRECTIVES
        };
        self.allow(directives, source, &[]);
    }

    /// Adds a source to the first directive of `names`, which starts from the sources that apply now.
    /// Nothing changes if the policy has none of these directives, or has the source or one of its `supersets`.
    fn allow(&mut self, names: &[&'a str], source: &'a str, supersets: &[&str]) {
        let Some(mut sources) = self.sources(names) else {
            return;
        };
        let is_allowed = sources
            .iter()
            .any(|other| other.eq_ignore_ascii_case(source) || supersets.contains(other));
        if is_allowed {
            return;
        }
        let name = names[0];
        sources.push(source);
        self.directives
            .retain(|directive| !directive.name.eq_ignore_ascii_case(name));
        self.directives.push(Directive { name, sources });
    }

    /// The sources of the first of these directives that the policy has, without `'none'`.
    fn sources(&self, names: &[&str]) -> Option<Vec<&'a str>> {
        let directive = names.iter().find_map(|name| self.directive(name))?;
        let mut sources = directive.sources.clone();
        sources.retain(|source| !source.eq_ignore_ascii_case("'none'"));
        Some(sources)
    }

    fn directive(&self, name: &str) -> Option<&Directive<'a>> {
        self.directives
            .iter()
            .find(|directive| directive.name.eq_ignore_ascii_case(name))
    }
}

impl<'a> Directive<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.split_ascii_whitespace();
        let name = words.next()?;
        Some(Self {
            name,
            sources: words.collect(),
        })
    }

    fn to_text(&self) -> String {
        let mut words = vec![self.name];
        words.extend(&self.sources);
        words.join(" ")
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
        assert_eq!(admit_kit("default-src 'none'", "n"), None);
        assert_eq!(admit_kit("img-src *, script-src", "n"), None);
    }
}
