//! The form that a run starts from.

/// Every button that starts a run belongs to the form with this id, and the settings are in another form.
/// The kit then does not mistake the words in the settings for a prompt that the page is about to echo.
pub const TRANSPORT_FORM: &str = "transport";
