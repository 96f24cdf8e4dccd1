//! The paths at which a model is known to answer.

use std::collections::HashSet;
use std::sync::RwLock;

/// How the well-known model paths end.
const MODEL_PATHS: &[&str] = &[
    "/completions",
    "/v1/responses",
    "/v1/messages",
    "/v1/chat",
    "/v2/chat",
    "/api/chat",
    "/api/generate",
    "streamGenerateContent",
    "converse-stream",
    "response-stream",
    "/runs/stream",
];

const MAX_ROUTES: usize = 1_000;

/// The routes that have streamed an answer, so that their failures make records too.
#[derive(Default)]
pub struct ModelRoutes(RwLock<HashSet<String>>);

impl ModelRoutes {
    pub fn contains(&self, route: &str) -> bool {
        self.0.read().is_ok_and(|routes| routes.contains(route))
    }

    pub fn add(&self, route: &str) {
        if !self.contains(route)
            && let Ok(mut routes) = self.0.write()
            && routes.len() < MAX_ROUTES
        {
            routes.insert(route.into());
        }
    }
}

pub fn is_well_known_path(path: &str) -> bool {
    MODEL_PATHS.iter().any(|end| path.ends_with(end))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_model_paths_are_the_kits() {
        let source = include_str!("../../web/js/tap/hub.js");
        let (_, after_name) = source.split_once("MODEL_PATH =").unwrap();
        // The regular expression stands on the line after its name.
        let pattern = after_name.lines().nth(1).unwrap();
        assert_eq!(pattern.matches('|').count() + 1, super::MODEL_PATHS.len());
        for word in super::MODEL_PATHS
            .iter()
            .flat_map(|path| path.split(['/', '-']))
        {
            assert!(pattern.contains(word), "{word}");
        }
    }
}
