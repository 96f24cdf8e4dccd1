//! One planned request, and how it becomes a row.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use firstink_core::{Field, Outcome, Record, Value};
use firstink_net::random_id;
use http::{Method, Request};
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use crate::api::{Api, asks_for_json};
use crate::complaint::complaint;
use crate::conversation::{Prompt, Scale};
use crate::endpoint::Endpoint;
use crate::exchange::{Answer, Reading, exchange};
use crate::limit::{self, ChatName, DEFAULT_MAX_TOKENS};
use crate::redact::Secrets;
use crate::tweak::{Tweak, Tweaks};

/// The `experiment` of the requests that find out a model's tokenizer.
pub const CALIBRATION: &str = "calibration";

/// What all calls of a run have in common.
pub struct Common {
    pub tweaks: Tweaks,
    pub secrets: Secrets,
    pub timeout: Duration,
    pub max_tokens: Option<u32>,
    pub labels: Record,
}

/// A model at an endpoint. Only a log's requests may do without its name.
pub struct Target {
    pub endpoint: Rc<Endpoint>,
    pub model: Option<String>,
    pub scale: RefCell<Scale>,
    limit_name: Cell<ChatName>,
}

#[derive(Clone)]
pub enum Work {
    ListModels,
    Ask(Prompt),
    Replay {
        body: Rc<Json>,
        api: Api,
        salt: Option<String>,
    },
}

#[derive(Clone)]
pub struct Call {
    pub target: Rc<Target>,
    pub work: Work,
    pub labels: Record,
    pub arm: Option<Rc<Tweak>>,
}

/// What became of one request.
#[non_exhaustive]
pub struct Row {
    /// Its record.
    pub record: Record,
    /// Why it failed, for a person. It holds no key and nothing of a log's text.
    pub complaint: Option<String>,
    /// What the run does differently from now on because of this request, as a sentence.
    pub notice: Option<String>,
    /// The model was refused, and gets no more requests.
    pub ends_its_model: bool,
    pub(crate) text: String,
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

    /// Changes to the limit's old name once an answer has had more than `most` tokens, and says so.
    fn check_limit(&self, record: &Record, most: u64) -> Option<String> {
        // A chunk has at least one token.
        let counts = [Field::OutputTokens, Field::Chunks].map(|field| record.number(field));
        let is_too_long = counts
            .into_iter()
            .flatten()
            .any(|count| count > most as f64);
        if !is_too_long || self.limit_name.replace(ChatName::Old) == ChatName::Old {
            return None;
        }
        Some("The server ignores max_completion_tokens, so it now gets max_tokens.".into())
    }

    pub fn call(self: &Rc<Self>, experiment: &str, work: Work) -> Call {
        let call = Call {
            target: self.clone(),
            work,
            labels: Record::default(),
            arm: None,
        };
        call.label(Field::Experiment, experiment)
            .label(Field::Channel, &self.endpoint.channel)
    }
}

impl Call {
    pub fn label(mut self, field: Field, text: &str) -> Self {
        self.labels.set_text(field, text);
        self
    }

    pub fn count(mut self, field: Field, count: u32) -> Self {
        self.labels.set_number(field, count.into());
        self
    }

    /// A guess, until the model is calibrated.
    pub fn tokens(&self) -> u64 {
        match &self.work {
            Work::ListModels => 0,
            Work::Ask(prompt) => prompt.tokens(&self.target.scale.borrow()),
            Work::Replay { body, .. } => body.to_string().len() as u64 / 4,
        }
    }

    pub async fn send(&self, common: &Common, stop: &CancellationToken) -> Row {
        let Target {
            endpoint,
            model,
            scale,
            ..
        } = &*self.target;
        let (api, body) = self.body(common);
        let wants_json = body
            .as_ref()
            .is_some_and(|body| asks_for_json(body) || self.is_beside_json_arm(common));
        let asked = body
            .as_ref()
            .and_then(|body| body["model"].as_str())
            .map(str::to_owned)
            .or(model.clone());
        // A log's own limit is not ours to rename.
        let is_our_limit =
            matches!(self.work, Work::Ask(_)) && self.limit_name(common) == ChatName::New;
        let too_many_tokens = body
            .as_ref()
            .filter(|_| is_our_limit)
            .and_then(limit::sign_of_ignoring);
        let reading = Reading {
            keeps_content: wants_json,
            timeout: common.timeout,
            max_chunks: too_many_tokens,
        };
        let request = self.request(common, api, body);
        let route = request.uri().path().to_owned();
        let answer = exchange(&endpoint.pool, request, reading, stop).await;
        let complaint = complaint(self, &answer, &common.secrets);
        let Answer {
            mut record, text, ..
        } = answer;
        let notice = too_many_tokens.and_then(|most| self.target.check_limit(&record, most));

        if let (Some(Value::Text(served)), Some(asked)) = (record.remove(Field::Model), &asked)
            && served != *asked
        {
            record.set_entry(Field::Tags, "served_model", &served);
        }
        common.secrets.clear_from(&mut record);
        let labels = [
            (Field::Model, asked.unwrap_or_default()),
            (Field::Route, route),
            (Field::Id, random_id()),
        ];
        labels
            .iter()
            .for_each(|(field, text)| record.set_text(*field, text));
        record.merge(&common.labels);
        record.merge(&self.labels);
        if wants_json
            && record.outcome() == Some(Outcome::Completed)
            && record.get(Field::FirstToolMs).is_none()
        {
            let is_valid = serde_json::from_slice::<Json>(&text).is_ok();
            record.set_entry(
                Field::Tags,
                "json",
                if is_valid { "valid" } else { "invalid" },
            );
        }
        if let (Work::Ask(prompt), Some(CALIBRATION), Some(tokens)) = (
            &self.work,
            record.text(Field::Experiment),
            record.number(Field::InputTokens),
        ) {
            let chars = prompt.history_chars(&scale.borrow());
            scale.borrow_mut().see(chars, tokens);
        }
        Row {
            record,
            complaint,
            notice,
            ends_its_model: false,
            text: common.secrets.cleared(&String::from_utf8_lossy(&text)),
        }
    }

    /// Then it is asked for JSON in words, and is held to that too.
    fn is_beside_json_arm(&self, common: &Common) -> bool {
        self.arm.is_some() && common.tweaks.all().any(Tweak::asks_for_json)
    }

    fn tweaks<'a>(&'a self, common: &'a Common) -> impl Iterator<Item = &'a Tweak> {
        [&common.tweaks.common]
            .into_iter()
            .chain(self.arm.as_deref())
    }

    /// An `--extra-body` that names the old one must replace our limit, and not stand beside it.
    fn limit_name(&self, common: &Common) -> ChatName {
        if self
            .tweaks(common)
            .any(|tweak| tweak.names(limit::OLD_NAME))
        {
            return ChatName::Old;
        }
        self.target.limit_name.get()
    }

    fn body(&self, common: &Common) -> (Api, Option<Json>) {
        let Target {
            endpoint,
            model,
            scale,
            ..
        } = &*self.target;
        let (api, mut body) = match &self.work {
            Work::ListModels => return (endpoint.api(), None),
            Work::Ask(prompt) => (
                endpoint.api(),
                endpoint.api().body(&prompt.conversation(&scale.borrow())),
            ),
            Work::Replay { body, api, salt } => {
                let mut body = Json::clone(body);
                salt.iter().for_each(|salt| api.salt(&mut body, salt));
                (*api, body)
            }
        };
        if let Some(model) = model {
            body["model"] = model.as_str().into();
        }
        let usual_limit = match self.work {
            // Anthropic requires a limit, and a log of plain messages has none.
            Work::Replay { .. } if api != Api::Anthropic || body.get(limit::OLD_NAME).is_some() => {
                None
            }
            _ => Some(DEFAULT_MAX_TOKENS),
        };
        if let Some(tokens) = common.max_tokens.or(usual_limit) {
            limit::set(&mut body, api, self.limit_name(common), tokens);
        }
        api.stream(&mut body);
        self.tweaks(common)
            .for_each(|tweak| tweak.change(&mut body));
        (api, Some(body))
    }

    fn request(&self, common: &Common, api: Api, body: Option<Json>) -> Request<String> {
        let endpoint = &self.target.endpoint;
        let (method, route) = match (&body, api) {
            (Some(_), _) => (Method::POST, api.route()),
            // It lists twenty otherwise.
            (None, Api::Anthropic) => (Method::GET, "/models?limit=1000"),
            (None, _) => (Method::GET, "/models"),
        };
        let mut request = Request::new(body.map(|body| body.to_string()).unwrap_or_default());
        *request.uri_mut() = endpoint.target(route).parse().unwrap_or_default();
        (*request.method_mut(), *request.headers_mut()) = (method, endpoint.headers(api));
        self.tweaks(common)
            .for_each(|tweak| request.headers_mut().extend(tweak.headers.clone()));
        request
    }
}
