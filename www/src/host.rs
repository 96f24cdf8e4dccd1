//! What serves the app. Components find it in the context.

use crate::route::Page::{self, Chat, Dashboard, Lab, Vote, WhatIf};

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    /// The files of `firstink lab`.
    Static,
    Collector,
    /// A collector with a chat and a simulated week.
    Demo,
}

impl Host {
    /// The pages that this host offers. The app opens on the first.
    pub fn pages(self) -> &'static [Page] {
        match self {
            Self::Static => &[Lab, Vote, WhatIf],
            Self::Collector => &[Dashboard, Lab, Vote, WhatIf],
            Self::Demo => &[Lab, Vote, WhatIf, Chat, Dashboard],
        }
    }
}
