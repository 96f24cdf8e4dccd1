//! Statements to the shards over HTTP, side by side. Each shard is a server of its own that knows nothing of the others.

use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use bytes::Bytes;
use firstink_analysis::QueryError;
use firstink_analysis::table::too_large;
use firstink_net::{BaseUrl, Client, causes, client, random_id};
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::Address;
use super::binary::Reader;
use crate::error::Problem;

/// Callers block, and may be within a runtime of their own.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can start")
});

/// Without the first, an error late in a query would come under status 200. The second makes room for long lists of hashes.
/// The third lets a statement be repeated under its id.
const SETTINGS: &str = "wait_end_of_query=1&max_query_size=16000000&replace_running_query=1";

/// An error is cut to this many characters.
const MAX_CAUSE: usize = 400;

/// A statement, and the rows that it inserts.
pub type Statement = (String, Option<Vec<u8>>);

#[derive(Clone)]
pub struct Shards {
    servers: Arc<[BaseUrl]>,
    database: Arc<str>,
    client: Client<Full<Bytes>>,
    login: Arc<HeaderMap>,
    patience: Duration,
    /// How many shards the store has had, at one time or another.
    counts: Arc<[usize]>,
    /// Once this is cancelled, each statement is stopped.
    cancel: CancellationToken,
    max_reply_bytes: usize,
}

impl Shards {
    pub fn new(address: &Address, patience: Duration) -> Result<Self, Problem> {
        let mut login = HeaderMap::new();
        let user = address
            .user
            .clone()
            .or(address.password.as_ref().map(|_| "default".into()));
        for (name, value) in [
            ("x-clickhouse-user", &user),
            ("x-clickhouse-key", &address.password),
        ] {
            let value = value.as_deref().map(HeaderValue::from_bytes).transpose();
            let value = value.map_err(|_| {
                Problem::Address("the user or the password has a control character")
            })?;
            login.extend(value.map(|value| (http::HeaderName::from_static(name), value)));
        }
        let (servers, database) = (
            address.servers.as_slice().into(),
            address.database.as_str().into(),
        );
        Ok(Self {
            servers,
            database,
            client: client(&address.servers[0])?,
            login: login.into(),
            patience,
            counts: [].into(),
            cancel: CancellationToken::new(),
            max_reply_bytes: usize::MAX,
        })
    }

    /// The same shards, with this long for each reply.
    pub fn within(&self, patience: Duration) -> Self {
        Self {
            patience,
            ..self.clone()
        }
    }

    /// The same shards, of a store that has had so many.
    pub fn having_been(&self, counts: &[usize]) -> Self {
        Self {
            counts: counts.into(),
            ..self.clone()
        }
    }

    /// The same shards, for statements that are stopped once `cancel` is cancelled.
    pub fn until(self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self }
    }

    /// The same shards, whose replies to one statement may have so many bytes together.
    pub fn with_replies_up_to(self, max_reply_bytes: usize) -> Self {
        Self {
            max_reply_bytes,
            ..self
        }
    }

    /// The first `count` of them.
    pub fn first(&self, count: usize) -> Self {
        Self {
            servers: self.servers[..count].into(),
            ..self.clone()
        }
    }

    /// Where a new row with this hash goes.
    pub fn home(&self, hash: u64) -> usize {
        home(hash, self.count())
    }

    /// Whether such a row may ever have gone to this shard.
    pub fn may_have(&self, shard: usize, hash: u64) -> bool {
        self.counts.iter().any(|&count| home(hash, count) == shard)
    }

    pub fn count(&self) -> usize {
        self.servers.len()
    }

    pub fn server(&self, shard: usize) -> String {
        self.servers[shard].authority().to_string()
    }

    pub fn database(&self) -> &str {
        &self.database
    }

    /// A table's name in SQL.
    pub fn table(&self, name: &str) -> String {
        format!("`{}`.`{name}`", self.database)
    }

    /// Runs a statement on every shard.
    pub fn run(&self, sql: &str) -> Result<(), Problem> {
        self.send((0..self.count()).map(|shard| (shard, (sql.into(), None))))
            .map(drop)
    }

    /// The rows of every shard. `read` takes one, and the number of its shard.
    pub fn select<T>(
        &self,
        sql: &str,
        read: impl FnMut(&mut Reader, usize) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        self.select_each((0..self.count()).map(|shard| (shard, sql.into())), read)
    }

    /// The same, with a query of its own for each of some shards.
    pub fn select_each<T>(
        &self,
        queries: impl IntoIterator<Item = (usize, String)>,
        mut read: impl FnMut(&mut Reader, usize) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let mut rows = Vec::new();
        let statements = queries
            .into_iter()
            .map(|(shard, sql)| (shard, (sql + " FORMAT RowBinary", None)));
        for (shard, bytes) in self.send(statements)? {
            let mut reader = Reader(&bytes);
            while !reader.0.is_empty() {
                rows.push(read(&mut reader, shard)?);
            }
        }
        Ok(rows)
    }

    /// The sum of what a query for one count gives on each shard.
    pub fn total(&self, sql: &str) -> Result<usize, Problem> {
        Ok(self
            .select(sql, |row, _| row.u64())?
            .into_iter()
            .sum::<u64>() as usize)
    }

    /// Waits for all replies, also if one is an error.
    pub fn send(
        &self,
        all: impl IntoIterator<Item = (usize, Statement)>,
    ) -> Result<Vec<(usize, Bytes)>, Problem> {
        let start = |(shard, statement)| {
            let (own, (sender, reply)) = (self.clone(), mpsc::channel());
            RUNTIME.spawn(async move {
                sender
                    .send(
                        own.ask_until_cancelled(shard, statement)
                            .await
                            .map(|bytes| (shard, bytes)),
                    )
                    .is_ok()
            });
            reply
        };
        let waiting: Vec<_> = all.into_iter().map(start).collect();
        let replies: Vec<_> = waiting
            .iter()
            .map(|reply| reply.recv().unwrap_or(Err(Problem::Garbled)))
            .collect();
        replies.into_iter().collect()
    }

    /// ClickHouse goes on with a query whose connection has closed, so it is told to stop.
    async fn ask_until_cancelled(
        &self,
        shard: usize,
        statement: Statement,
    ) -> Result<Bytes, Problem> {
        let id = random_id();
        let asking = self.ask(shard, statement, &id);
        if let Some(reply) = self.cancel.run_until_cancelled(asking).await {
            return reply;
        }
        let kill = format!("KILL QUERY WHERE query_id = '{id}' ASYNC");
        // The query may have ended by now, and newer servers call that an error.
        let _ = self.ask(shard, (kill, None), &random_id()).await;
        Err(QueryError::Cancelled.into())
    }

    async fn ask(&self, shard: usize, (sql, rows): Statement, id: &str) -> Result<Bytes, Problem> {
        let (path, body) = match rows {
            Some(rows) => {
                let sql: String = form_urlencoded::byte_serialize(sql.as_bytes()).collect();
                (format!("/?query={sql}"), Bytes::from(rows))
            }
            None => (format!("/?{SETTINGS}&query_id={id}"), Bytes::from(sql)),
        };
        // A server may close an idle connection just as it is used. Every statement here can be repeated.
        let twice = async {
            match self.post(shard, &path, body.clone()).await {
                Err(error) if !error.is::<LengthLimitError>() => {
                    self.post(shard, &path, body).await
                }
                result => result,
            }
        };
        let server = self.server(shard);
        let late = format!("no reply within {} s", self.patience.as_secs());
        let reply = match timeout(self.patience, twice)
            .await
            .unwrap_or(Err(late.into()))
        {
            Ok(reply) if reply.status().is_success() => return Ok(reply.into_body()),
            Ok(reply) => reply,
            Err(error) if error.is::<LengthLimitError>() => {
                return Err(too_large(self.max_reply_bytes).into());
            }
            Err(error) => {
                let cause = causes(&*error);
                return Err(Problem::Unreachable { server, cause });
            }
        };
        let text = String::from_utf8_lossy(reply.body());
        let cause = text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(MAX_CAUSE)
            .collect();
        Err(match reply.status().as_u16() {
            // A proxy in front of it.
            502..=504 => Problem::Unreachable {
                server,
                cause: reply.status().to_string(),
            },
            _ => Problem::Refused { server, cause },
        })
    }

    async fn post(
        &self,
        shard: usize,
        path: &str,
        body: Bytes,
    ) -> Result<Response<Bytes>, Box<dyn std::error::Error + Send + Sync>> {
        let mut request = Request::post(self.servers[shard].join(path)?).body(Full::new(body))?;
        *request.headers_mut() = (*self.login).clone();
        let (head, body) = self.client.request(request).await?.into_parts();
        let body = Limited::new(body, self.max_reply_bytes / self.count());
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }
}

/// Draws lots among the shards, so that a further one takes its share and changes nothing else. Rows lie where
/// this says, so it must not change.
fn home(hash: u64, count: usize) -> usize {
    let lot = |shard: &usize| {
        let mixed = (hash ^ (*shard as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
            .wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ (mixed >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb)
    };
    (0..count).max_by_key(lot).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::home;
    use crate::clickhouse::row::hash;

    #[test]
    fn shards_get_even_shares_and_a_new_one_only_takes() {
        let hashes: Vec<_> = (0..10_000)
            .map(|number| hash(&number.to_string()))
            .collect();
        assert!(
            hashes
                .iter()
                .all(|&hash| [home(hash, 4), 4].contains(&home(hash, 5)))
        );
        let shares = [0, 1, 2, 3, 4].map(|shard| {
            hashes
                .iter()
                .filter(|&&hash| home(hash, 5) == shard)
                .count()
        });
        assert_eq!(
            shares,
            [2032, 1925, 1957, 2054, 2032],
            "stored rows would no longer be found"
        );
    }
}
