//! A model at an endpoint, and what a run has learned about it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::conversation::TokenScale;
use crate::endpoint::Endpoint;
use crate::token_limit::ChatLimitName;

pub struct Target {
    pub endpoint: Rc<Endpoint>,
    /// `None` only in a replay, whose requests then keep the model that their log names.
    pub model: Option<String>,
    pub scale: RefCell<TokenScale>,
    pub limit_name: Cell<ChatLimitName>,
}

impl Target {
    pub fn new(endpoint: &Rc<Endpoint>, model: Option<&str>) -> Rc<Self> {
        Rc::new(Self {
            endpoint: endpoint.clone(),
            model: model.map(str::to_owned),
            scale: RefCell::default(),
            limit_name: Cell::default(),
        })
    }
}
