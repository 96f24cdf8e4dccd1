//! The ways by which answers have come on this page. A question that goes the same way again is known to
//! be one before any text has come, so that a person who gives up or meets an error is counted.

use crate::exchange::Exchange;

/// How many channels are remembered, and how many routes of models.
const MAX_CHANNELS: usize = 16;
const MAX_MODEL_ROUTES: usize = 64;

#[derive(Clone)]
pub struct Channel {
    /// The route on which the answer came, and a connection to it.
    pub route: String,
    pub exchange: Exchange,
    /// The text box that the question was typed in.
    pub box_name: Option<String>,
    /// The routes to which the turn sent something with success.
    pub request_routes: Vec<String>,
    /// A message without text followed the answer.
    pub has_end_marker: bool,
}

impl Channel {
    pub fn involves(&self, route: &str) -> bool {
        self.route == route || self.request_routes.iter().any(|it| it == route)
    }
}

#[derive(Default)]
pub struct Channels {
    list: Vec<Channel>,
    model_routes: Vec<String>,
}

impl Channels {
    pub fn learn(&mut self, channel: Channel) {
        self.list
            .retain(|old| old.route != channel.route || old.box_name != channel.box_name);
        if self.list.len() >= MAX_CHANNELS {
            self.list.remove(0);
        }
        self.list.push(channel);
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn routes(&self) -> Vec<String> {
        self.list.iter().map(|it| it.route.clone()).collect()
    }

    pub fn by_route(&self, route: &str) -> Option<&Channel> {
        self.list.iter().rfind(|it| it.route == route)
    }

    /// The channel of a question that was typed in this box and sent to any of these routes.
    pub fn of_question(&self, box_name: &str, routes: &[String]) -> Option<&Channel> {
        self.list.iter().rfind(|channel| {
            channel.box_name.as_deref() == Some(box_name)
                && routes.iter().any(|route| channel.involves(route))
        })
    }

    /// A route has streamed an answer in a known dialect, so that its failures count too.
    pub fn learn_model_route(&mut self, route: &str) {
        if self.model_routes.len() < MAX_MODEL_ROUTES && !self.is_model_route(route) {
            self.model_routes.push(route.into());
        }
    }

    pub fn is_model_route(&self, route: &str) -> bool {
        self.model_routes.iter().any(|it| it == route)
    }
}
