//! Statements to ClickHouse servers over HTTP.

use std::error::Error;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use bytes::Bytes;
use firstink_analysis::QueryError;
use firstink_analysis::table::too_large;
use firstink_net::{BaseUrl, Client, causes, client, random_id};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::address::Address;
use super::binary::Reader;
use crate::error::ErrorKind;

/// Statements get their own runtime, because callers block and may be within another one.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can start")
});

const SETTINGS: [&str; 4] = [
    // Without this, an error late in a query would come under status 200.
    "wait_end_of_query=1",
    // Lists of hashes are long.
    "max_query_size=16000000",
    // A statement may be repeated under its id.
    "replace_running_query=1",
    // In ClickHouse Cloud one address stands for several servers, and each must see the others' inserts.
    "select_sequential_consistency=1",
];

/// The statuses with which a proxy says that the server behind it is down.
const PROXY_ERROR_STATUSES: [u16; 3] = [502, 503, 504];

/// The start of the error from a server that has lost its ZooKeeper.
const ZOOKEEPER_IS_DOWN: &str = "Code: 999";

/// An error is cut to this many characters.
const MAX_CAUSE_CHARS: usize = 400;

/// Every statement must be safe to repeat.
pub struct Statement {
    sql: String,
    rows: Option<Vec<u8>>,
}

impl Statement {
    pub fn new(sql: impl Into<String>) -> Self {
        Self {
            sql: sql.into(),
            rows: None,
        }
    }

    /// A query whose reply [`read_rows`] can read.
    pub fn select(sql: &str) -> Self {
        Self::new(format!("{sql} FORMAT RowBinary"))
    }

    /// An insert, with its rows in the format that it names.
    pub fn with_rows(sql: impl Into<String>, rows: Vec<u8>) -> Self {
        Self {
            sql: sql.into(),
            rows: Some(rows),
        }
    }
}

/// The reply to a statement that is on its way.
pub struct PendingReply(mpsc::Receiver<Result<Bytes, ErrorKind>>);

impl PendingReply {
    pub fn wait(self) -> Result<Bytes, ErrorKind> {
        self.0.recv().unwrap_or(Err(ErrorKind::InvalidReply))
    }
}

/// How to talk to any server of one store. Clones share their sockets.
#[derive(Clone)]
pub struct Connection {
    client: Client<Full<Bytes>>,
    login: Arc<HeaderMap>,
    database: Arc<str>,
    shard_count: usize,
    /// How long a statement may take.
    pub timeout: Duration,
    /// Once this is cancelled, each statement is stopped.
    pub cancel: CancellationToken,
    /// How large the replies of all shards to one query may be together.
    pub max_reply_bytes: usize,
}

impl Connection {
    pub fn new(address: &Address, timeout: Duration) -> Result<Self, ErrorKind> {
        Ok(Self {
            client: client(&address.shards[0][0])?,
            login: login_headers(address)?.into(),
            database: address.database.as_str().into(),
            shard_count: address.shards.len(),
            timeout,
            cancel: CancellationToken::new(),
            max_reply_bytes: usize::MAX,
        })
    }

    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self {
            timeout,
            ..self.clone()
        }
    }

    pub fn database(&self) -> &str {
        &self.database
    }

    pub fn run(&self, server: &BaseUrl, sql: &str) -> Result<(), ErrorKind> {
        self.start(server, Statement::new(sql)).wait().map(drop)
    }

    /// A user who is given a database need not be allowed to create one, so this looks first.
    pub fn create_database(&self, server: &BaseUrl) -> Result<(), ErrorKind> {
        let database = &self.database;
        let query = format!("SELECT name FROM system.databases WHERE name = '{database}'");
        if self.select(server, &query, |row| row.text())?.is_empty() {
            self.run(
                server,
                &format!("CREATE DATABASE IF NOT EXISTS `{database}`"),
            )?;
        }
        Ok(())
    }

    pub fn select<T>(
        &self,
        server: &BaseUrl,
        sql: &str,
        read: impl FnMut(&mut Reader) -> Result<T, ErrorKind>,
    ) -> Result<Vec<T>, ErrorKind> {
        let reply = self.start(server, Statement::select(sql)).wait()?;
        read_rows(&reply, read)
    }

    /// Sends a statement without waiting, so that several can run side by side.
    pub fn start(&self, server: &BaseUrl, statement: Statement) -> PendingReply {
        let (sender, receiver) = mpsc::channel();
        let connection = self.clone();
        let server = server.clone();
        RUNTIME.spawn(async move {
            let reply = connection.execute_until_cancelled(&server, statement).await;
            // The caller may have stopped waiting.
            let _ = sender.send(reply);
        });
        PendingReply(receiver)
    }

    /// ClickHouse goes on with a query whose connection has closed, so it is told to stop.
    async fn execute_until_cancelled(
        &self,
        server: &BaseUrl,
        statement: Statement,
    ) -> Result<Bytes, ErrorKind> {
        let id = random_id();
        let executing = self.execute(server, statement, &id);
        if let Some(reply) = self.cancel.run_until_cancelled(executing).await {
            return reply;
        }
        let kill = Statement::new(format!("KILL QUERY WHERE query_id = '{id}' ASYNC"));
        // The query may have ended by now, and newer servers call that an error.
        let _ = self.execute(server, kill, &random_id()).await;
        Err(QueryError::Cancelled.into())
    }

    async fn execute(
        &self,
        server: &BaseUrl,
        Statement { sql, rows }: Statement,
        id: &str,
    ) -> Result<Bytes, ErrorKind> {
        let path = if rows.is_some() {
            let sql: String = form_urlencoded::byte_serialize(sql.as_bytes()).collect();
            format!("/?query={sql}")
        } else {
            format!("/?{}&query_id={id}", SETTINGS.join("&"))
        };
        let body = Bytes::from(rows.unwrap_or_else(|| sql.into_bytes()));
        // A server may close an idle connection just as it is used.
        let with_retry = async {
            match self.post(server, &path, body.clone()).await {
                Err(error) if !error.is::<LengthLimitError>() => {
                    self.post(server, &path, body).await
                }
                result => result,
            }
        };
        let unreachable = |cause| ErrorKind::Unreachable {
            server: server.authority().to_string(),
            cause,
        };
        let reply = match timeout(self.timeout, with_retry).await {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                return Err(too_large(self.max_reply_bytes).into());
            }
            Ok(Err(error)) => return Err(unreachable(causes(&*error))),
            Err(_) => {
                let seconds = self.timeout.as_secs();
                return Err(unreachable(format!("no reply within {seconds} s")));
            }
        };
        if reply.status().is_success() {
            return Ok(reply.into_body());
        }
        if PROXY_ERROR_STATUSES.contains(&reply.status().as_u16()) {
            return Err(unreachable(reply.status().to_string()));
        }
        let cause = short_cause(&String::from_utf8_lossy(reply.body()));
        if cause.starts_with(ZOOKEEPER_IS_DOWN) {
            return Err(unreachable(cause));
        }
        Err(ErrorKind::Refused {
            server: server.authority().to_string(),
            cause,
        })
    }

    async fn post(
        &self,
        server: &BaseUrl,
        path: &str,
        body: Bytes,
    ) -> Result<Response<Bytes>, Box<dyn Error + Send + Sync>> {
        let mut request = Request::post(server.join(path)?).body(Full::new(body))?;
        *request.headers_mut() = (*self.login).clone();
        let (head, body) = self.client.request(request).await?.into_parts();
        let body = Limited::new(body, self.max_reply_bytes / self.shard_count);
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }
}

/// Reads a whole reply. `read` takes one row.
pub fn read_rows<T>(
    reply: &[u8],
    mut read: impl FnMut(&mut Reader) -> Result<T, ErrorKind>,
) -> Result<Vec<T>, ErrorKind> {
    let mut reader = Reader(reply);
    let mut rows = Vec::new();
    while !reader.0.is_empty() {
        rows.push(read(&mut reader)?);
    }
    Ok(rows)
}

/// The start of a server's error message, on one line.
pub fn short_cause(message: &str) -> String {
    let words: Vec<_> = message.split_whitespace().collect();
    words.join(" ").chars().take(MAX_CAUSE_CHARS).collect()
}

fn login_headers(address: &Address) -> Result<HeaderMap, ErrorKind> {
    let default_user = address.password.as_ref().map(|_| &b"default"[..]);
    let parts = [
        (
            "x-clickhouse-user",
            address.user.as_deref().or(default_user),
        ),
        ("x-clickhouse-key", address.password.as_deref()),
    ];
    let mut headers = HeaderMap::new();
    for (name, value) in parts {
        let Some(value) = value else { continue };
        let value = HeaderValue::from_bytes(value).map_err(|_| {
            ErrorKind::InvalidAddress("the user or the password has a control character")
        })?;
        headers.insert(HeaderName::from_static(name), value);
    }
    Ok(headers)
}
