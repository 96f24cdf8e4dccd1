//! Remembers the channels on which answers have come on this page. A channel is a text box, the routes
//! that its question was sent to, and the route of the answer. When a known channel is used again, the
//! kit expects an answer before any text has come, so it also counts a person who gives up or gets an
//! error.

use crate::exchange::Exchange;

/// The most channels, and the most routes of models, that are remembered.
const MAX_CHANNELS: usize = 16;
const MAX_MODEL_ROUTES: usize = 64;

/// Whether a message without text followed an answer, and so marked its end.
#[derive(Clone, Copy, PartialEq)]
pub enum EndMarker {
    Absent,
    Present,
}

#[derive(Clone)]
pub struct KnownChannel {
    /// The route on which the answer came, and a connection to it.
    pub route: String,
    pub exchange: Exchange,
    /// The text box that the question was typed in.
    pub box_name: Option<String>,
    /// The routes to which the turn sent something with success.
    pub request_routes: Vec<String>,
    pub end_marker: EndMarker,
}

impl KnownChannel {
    pub fn involves(&self, route: &str) -> bool {
        self.route == route || self.request_routes.iter().any(|it| it == route)
    }
}

#[derive(Default)]
pub struct KnownChannels {
    list: Vec<KnownChannel>,
    model_routes: Vec<String>,
}

impl KnownChannels {
    pub fn learn(&mut self, channel: KnownChannel) {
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

    pub fn by_route(&self, route: &str) -> Option<&KnownChannel> {
        self.list.iter().rfind(|it| it.route == route)
    }

    /// The channel of a question that was typed in this box and sent to any of these routes.
    pub fn of_question(&self, box_name: &str, routes: &[String]) -> Option<&KnownChannel> {
        self.list.iter().rfind(|channel| {
            channel.box_name.as_deref() == Some(box_name)
                && routes.iter().any(|route| channel.involves(route))
        })
    }

    /// Remembers that a route has streamed an answer in a known dialect. From now on its failures count
    /// too.
    pub fn learn_model_route(&mut self, route: &str) {
        if self.model_routes.len() < MAX_MODEL_ROUTES && !self.is_model_route(route) {
            self.model_routes.push(route.into());
        }
    }

    pub fn is_model_route(&self, route: &str) -> bool {
        self.model_routes.iter().any(|it| it == route)
    }
}
