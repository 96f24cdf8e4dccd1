//! Connections that are opened apart from any request. A pooling client would hide the time that
//! connecting takes, and may send a request twice.
//!
//! Each open stream has a connection of its own, as each person's browser has. On a shared HTTP/2
//! connection, streams past the server's limit would queue in the probe, and that would count as the server's time.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use firstink_net::POOL_IDLE_TIMEOUT;
use futures_util::future::join_all;

use crate::connection::Connection;
use crate::connector::{Connector, Stages};
use crate::failure::Failure;

/// llama.cpp closes a connection just after each stream, without notice, and a request that crossed that
/// close would be lost. So the pool waits this long after a stream before it reuses the connection.
const CLOSE_WAIT: Duration = Duration::from_millis(250);

/// Once a server has left a connection open this many times, the pool no longer waits.
const CHECKS_BEFORE_TRUST: u8 = 2;

pub struct Pool {
    pub connector: Connector,
    idle: RefCell<Vec<Idle>>,
    /// How often a connection has stayed open after a stream.
    stayed_open: Cell<u8>,
}

struct Idle {
    connection: Connection,
    since: Instant,
    last_use: LastUse,
}

/// What a connection did before it became idle.
#[derive(Clone, Copy, PartialEq)]
pub enum LastUse {
    ModelStream,
    Other,
}

impl Pool {
    pub fn new(connector: Connector) -> Self {
        Self {
            connector,
            idle: RefCell::default(),
            stayed_open: Cell::new(0),
        }
    }

    /// Returns an idle connection that is still open, or else a new one.
    pub async fn take(&self) -> Result<Connection, Failure> {
        while let Some(mut idle) = self.pop() {
            let needs_check = idle.last_use == LastUse::ModelStream
                && self.stayed_open.get() < CHECKS_BEFORE_TRUST;
            let wait = if needs_check {
                CLOSE_WAIT.saturating_sub(idle.since.elapsed())
            } else {
                Duration::ZERO
            };
            if idle.since.elapsed() < POOL_IDLE_TIMEOUT
                && idle.connection.is_ready_after(wait).await
            {
                if needs_check {
                    self.stayed_open.update(|count| count.saturating_add(1));
                }
                return Ok(idle.connection);
            }
        }
        self.connector
            .open(&mut Stages::since(Instant::now()))
            .await
    }

    /// Makes this many connections ready. If one fails, its request connects again, and reports any error in its row.
    pub async fn fill(&self, count: usize) {
        let connections = join_all((0..count).map(|_| self.take())).await;
        for connection in connections.into_iter().flatten() {
            self.give_back(connection, LastUse::Other);
        }
    }

    pub fn give_back(&self, connection: Connection, last_use: LastUse) {
        self.idle.borrow_mut().push(Idle {
            connection,
            since: Instant::now(),
            last_use,
        });
    }

    fn pop(&self) -> Option<Idle> {
        self.idle.borrow_mut().pop()
    }
}
