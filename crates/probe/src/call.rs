//! One planned request, and how it becomes a row.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use firstink_core::{Field, Outcome, Record, Value};
use firstink_net::random_id;
use http::{Method, Request};
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use crate::api::{Api, asks_for_json};
use crate::conversation::{Prompt, Scale};
use crate::endpoint::Endpoint;
use crate::exchange::{Answer, exchange};
use crate::redact::Secrets;
use crate::tweak::{Tweak, Tweaks};

/// The `experiment` of the requests that find out a model's tokenizer.
pub const CALIBRATION: &str = "calibration";

const DEFAULT_MAX_TOKENS: u32 = 256;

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
    pub(crate) text: String,
}

impl Target {
    pub fn new(endpoint: &Rc<Endpoint>, model: Option<&str>) -> Rc<Self> {
        Rc::new(Self {
            endpoint: endpoint.clone(),
            model: model.map(str::to_owned),
            scale: RefCell::default(),
        })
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
        let request = self.request(common, api, body);
        let route = request.uri().path().to_owned();
        let answer = exchange(&endpoint.pool, request, wants_json, common.timeout, stop).await;
        let (
            complaint,
            Answer {
                mut record, text, ..
            },
        ) = (self.complaint(&answer, &common.secrets), answer);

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

    fn body(&self, common: &Common) -> (Api, Option<Json>) {
        let Target {
            endpoint,
            model,
            scale,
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
        let limit = api.limit(&mut body);
        if common.max_tokens.is_some() || limit.is_null() {
            *limit = common.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).into();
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
        *request.uri_mut() = format!("{}{route}", endpoint.base.path())
            .parse()
            .unwrap_or_default();
        (*request.method_mut(), *request.headers_mut()) = (method, endpoint.headers(api));
        self.tweaks(common)
            .for_each(|tweak| request.headers_mut().extend(tweak.headers.clone()));
        request
    }

    fn complaint(&self, answer: &Answer, secrets: &Secrets) -> Option<String> {
        let (record, json) = (
            &answer.record,
            serde_json::from_slice::<Json>(&answer.text).unwrap_or_default(),
        );
        let said = ["/error/message", "/error", "/message", "/detail"]
            .iter()
            .find_map(|path| json.pointer(path)?.as_str());
        let said = said.map(|said| {
            if let Work::Replay { .. } = self.work {
                "its message is kept back, as it may quote the log"
            } else {
                said
            }
        });
        let kind = record.text(Field::ErrorType).unwrap_or_default();
        let complaint = match (
            record.outcome()?,
            record.number(Field::Status),
            &answer.cause,
        ) {
            (Outcome::Completed | Outcome::Aborted, ..) => return None,
            // Some quote a part of the key that they refuse.
            (_, Some(status @ (401.0 | 403.0)), _) if self.target.endpoint.key().is_some() => {
                format!("HTTP {status}: the key was refused")
            }
            (_, Some(status @ (401.0 | 403.0)), _) => {
                format!("HTTP {status}: no key is set; see --key-env")
            }
            (_, Some(status @ 300.0..400.0), _) => {
                format!("HTTP {status}: a redirect, which is not followed; check --base-url")
            }
            (_, Some(status @ 400.0..), _) => {
                format!(
                    "HTTP {status}{}",
                    said.map(|it| format!(": {it}")).unwrap_or_default()
                )
            }
            (_, _, Some(cause)) => format!("{kind}: {cause}"),
            (Outcome::Truncated, ..) => "the stream broke off".into(),
            _ if kind == "not_a_stream" => {
                "the answer is no model's stream; check --base-url and --api".into()
            }
            _ => format!("an error inside the stream ({kind})"),
        };
        // A control character would steer the terminal.
        Some(
            secrets
                .cleared(&complaint)
                .replace(char::is_control, " ")
                .chars()
                .take(300)
                .collect(),
        )
    }
}
