//! The dashboard's pages. The app needs their paths, to know when to load the dashboard.

/// This path opens whichever page shows what the address's parameters ask for.
pub const ENTRY_PATH: &str = "#/dashboard";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DashboardPage {
    #[default]
    Overview,
    Explore,
    Requests,
    Experiments,
    Sources,
    Routing,
    Files,
}

impl DashboardPage {
    pub const ALL: [Self; 7] = [
        Self::Overview,
        Self::Explore,
        Self::Requests,
        Self::Experiments,
        Self::Sources,
        Self::Routing,
        Self::Files,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Explore => "Explore",
            Self::Requests => "Requests",
            Self::Experiments => "Experiments",
            Self::Sources => "Sources",
            Self::Routing => "Routing",
            Self::Files => "Files",
        }
    }

    pub fn path(self) -> String {
        format!("#/{}", self.title().to_ascii_lowercase())
    }

    pub fn with_path(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|page| page.path() == path)
    }
}
