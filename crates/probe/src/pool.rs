//! Connections that are opened apart from any request. A pooling client would hide the time that
//! connecting takes, and may send a request twice.
//!
//! Each open stream has a connection of its own, as each person's browser has. On a shared one of
//! HTTP/2, streams past the server's limit would queue on our side, and that would count as its time.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use firstink_net::KEEP_IDLE;
use futures_util::future::join_all;

use crate::connection::Connection;
use crate::connector::{Connector, Stages};
use crate::failure::Failure;

/// llama.cpp closes a connection just after each stream, without notice, and a request that crossed that
/// close would be lost. So a server must first leave one open for this long, this many times.
const CLOSES_WITHIN: Duration = Duration::from_millis(250);
const TRIALS: u8 = 2;

pub struct Pool {
    pub connector: Connector,
    idle: RefCell<Vec<Idle>>,
    /// How often a connection has stayed open after a stream.
    stayed_open: Cell<u8>,
}

struct Idle {
    connection: Connection,
    since: Instant,
    has_streamed: bool,
}

impl Pool {
    pub fn new(connector: Connector) -> Self {
        Self {
            connector,
            idle: RefCell::default(),
            stayed_open: Cell::new(0),
        }
    }

    /// An idle connection that is still open, or else a new one.
    pub async fn take(&self) -> Result<Connection, Failure> {
        while let Some(mut idle) = self.pop() {
            let is_on_trial = idle.has_streamed && self.stayed_open.get() < TRIALS;
            let patience = if is_on_trial {
                CLOSES_WITHIN.saturating_sub(idle.since.elapsed())
            } else {
                Duration::ZERO
            };
            if idle.since.elapsed() < KEEP_IDLE && idle.connection.is_ready_after(patience).await {
                self.stayed_open
                    .update(|count| count.saturating_add(is_on_trial.into()));
                return Ok(idle.connection);
            }
        }
        self.connector
            .open(&mut Stages::since(Instant::now()))
            .await
    }

    /// Makes this many connections ready. One that fails is tried again by its request, and makes a row then.
    pub async fn fill(&self, count: usize) {
        let connections = join_all((0..count).map(|_| self.take())).await;
        for connection in connections.into_iter().flatten() {
            self.give_back(connection, false);
        }
    }

    pub fn give_back(&self, connection: Connection, has_streamed: bool) {
        self.idle.borrow_mut().push(Idle {
            connection,
            since: Instant::now(),
            has_streamed,
        });
    }

    fn pop(&self) -> Option<Idle> {
        self.idle.borrow_mut().pop()
    }
}
