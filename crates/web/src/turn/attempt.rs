//! What a turn knows of one of its requests.

/// A text of fewer characters than this may be a title or a few suggestions.
const SHORT_CHARS: u32 = 200;

/// A title has fewer characters than this.
const TITLE_CHARS: u32 = 100;

/// What became of a request's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextVisibility {
    /// No text has come, or the page could not be watched.
    #[default]
    Unknown,
    /// Text has arrived, and none of it has appeared.
    Unseen,
    Seen,
}

/// How far a request has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// True if the request is known to be a model's, by its path or by its stream.
    pub is_model: bool,
    pub first_content_at: Option<f64>,
    /// When a client could know that nothing more will come.
    pub ended_at: Option<f64>,
    pub has_failed: bool,
    pub calls_tool: bool,
    pub content_chars: u32,
    /// True if the text so far ends as a sentence does.
    pub ends_a_sentence: bool,
    pub visibility: TextVisibility,
    /// True if the request's path, or the place where its text showed, is typical of titles and
    /// suggestions.
    pub is_peripheral: bool,
}

impl Progress {
    pub(super) fn is_pending(&self) -> bool {
        self.ended_at.is_none()
    }

    pub(super) fn is_short(&self) -> bool {
        (1..SHORT_CHARS).contains(&self.content_chars)
    }

    pub(super) fn is_unseen(&self) -> bool {
        self.visibility == TextVisibility::Unseen
    }

    /// True if the text is short, and lies beside the conversation.
    pub fn is_aside(&self) -> bool {
        self.is_peripheral && self.is_short()
    }

    /// True if the text would pass for a title, wherever it shows.
    pub fn is_like_a_heading(&self) -> bool {
        (1..TITLE_CHARS).contains(&self.content_chars) && !self.ends_a_sentence
    }
}

/// One request of a turn.
pub struct Attempt {
    pub id: u32,
    pub start_at: f64,
    /// The method and the path, without ids.
    pub route: String,
    /// The `turn_id` that the app gave it.
    pub name: Option<String>,
    /// True for any request but a GET.
    pub is_post: bool,
    pub is_by_hand: bool,
    pub is_recorded: bool,
    pub progress: Progress,
}

impl Attempt {
    /// False for a request that the app reports or names itself, which is never background work.
    pub(super) fn may_be_background(&self) -> bool {
        self.name.is_none() && !self.is_by_hand
    }

    /// Whether nobody waits for the turn any more, now that this request has ended.
    pub(super) fn ends_the_turn(&self) -> bool {
        let progress = &self.progress;
        let has_follow_up =
            progress.has_failed || (progress.calls_tool && progress.content_chars == 0);
        let may_be_a_title = progress.is_aside() || (progress.is_unseen() && progress.is_short());
        !progress.is_pending() && !has_follow_up && !may_be_a_title
    }
}
