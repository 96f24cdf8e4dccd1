//! An empty database of each kind, which ends with its test.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use firstink_analysis::table::Limits;
use firstink_analysis::{Query, QueryError, Row, Rows, join};
use firstink_core::Record;
use firstink_store::{Error, IfMissing, Options, Store};
use serde_json::Value;
use tempfile::TempDir;

pub struct Db {
    pub name: String,
    pub servers: Vec<Server>,
    /// It is only kept running.
    _zookeeper: Option<Server>,
    pub dir: TempDir,
}

impl Db {
    pub fn sqlite() -> Self {
        let dir = TempDir::new().unwrap();
        Self {
            name: dir.path().join("a.db").display().to_string(),
            servers: Vec::new(),
            _zookeeper: None,
            dir,
        }
    }

    pub fn clickhouse(shards: usize) -> Self {
        Self::served(shards, |dir, port| clickhouse_server(dir, port, ""))
    }

    /// One shard.
    pub fn two_replicas() -> Self {
        let dir = TempDir::new().unwrap();
        let zookeeper = Server::start(&dir.path().join("zookeeper"), zookeeper_server);
        assert!(
            (0..600).any(|_| is_zookeeper_serving(zookeeper.port)),
            "ZooKeeper does not start"
        );
        let [a, b] = ["a", "b"].map(|name| {
            Server::start(&dir.path().join(name), |dir, port| {
                let settings = fs::read_to_string(root().join("tests/support/replica.xml"))
                    .unwrap()
                    .replace("$TCP_PORT", &free_port().to_string())
                    .replace("$INTERSERVER_PORT", &free_port().to_string())
                    .replace("$ZOOKEEPER_PORT", &zookeeper.port.to_string())
                    .replace("$SHARD", "1")
                    .replace("$REPLICA", name);
                clickhouse_server(dir, port, &settings)
            })
        });
        Self {
            name: format!("clickhouse://127.0.0.1:{}|127.0.0.1:{}/ink", a.port, b.port),
            servers: vec![a, b],
            _zookeeper: Some(zookeeper),
            dir,
        }
    }

    pub fn chdb() -> Self {
        let tool = Command::new(root().join("scripts/python-tool"))
            .arg("chdb==4.5.1")
            .output()
            .unwrap();
        assert!(
            tool.status.success(),
            "{}",
            String::from_utf8_lossy(&tool.stderr)
        );
        let python = Path::new(String::from_utf8(tool.stdout).unwrap().trim()).join("bin/python");
        Self::served(2, |_, port| {
            let mut command = Command::new(&python);
            command
                .arg(root().join("tests/support/chdb_server.py"))
                .arg(port.to_string());
            command
        })
    }

    fn served(shards: usize, command: impl Fn(&Path, u16) -> Command) -> Self {
        let dir = TempDir::new().unwrap();
        let servers: Vec<_> = (0..shards)
            .map(|shard| Server::start(&dir.path().join(shard.to_string()), &command))
            .collect();
        Self {
            name: address(&servers),
            servers,
            _zookeeper: None,
            dir,
        }
    }

    /// More than a hundred records are many to it.
    pub fn store(&self) -> Store {
        self.store_exact_up_to(100)
    }

    pub fn store_exact_up_to(&self, exact_rows: usize) -> Store {
        self.store_with(Limits {
            exact_rows,
            ..Limits::default()
        })
    }

    pub fn store_with(&self, limits: Limits) -> Store {
        let options = Options {
            if_missing: IfMissing::Create,
            limits,
            ..Options::default()
        };
        Store::open_with(&self.name, options).unwrap()
    }
}

pub trait Reporting {
    fn report(&self, query: &Query) -> Result<Vec<Row>, QueryError>;
}

impl Reporting for Store {
    fn report(&self, query: &Query) -> Result<Vec<Row>, QueryError> {
        firstink_analysis::report(query, &*self.table()?)
    }
}

/// The rows of all its records, joined at once and in memory.
pub fn in_memory(store: &Store) -> Rows {
    Rows::of(&join(scan(store, None)))
}

pub fn address<'a>(servers: impl IntoIterator<Item = &'a Server>) -> String {
    let hosts: Vec<_> = servers
        .into_iter()
        .map(|server| format!("127.0.0.1:{}", server.port))
        .collect();
    format!("clickhouse://{}/ink", hosts.join(","))
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn clickhouse_server(dir: &Path, port: u16, settings: &str) -> Command {
    let config = fs::read_to_string(root().join("tests/support/clickhouse.xml"))
        .unwrap()
        .replace(
            "$PORTS",
            &format!("<http_port>{port}</http_port>{settings}"),
        )
        .replace("$PASSWORD", "");
    fs::write(dir.join("config.xml"), config).unwrap();
    let mut command = Command::new("/usr/sbin/clickhouse-server");
    command.arg("--config-file=config.xml");
    command
}

fn zookeeper_server(dir: &Path, port: u16) -> Command {
    let config = fs::read_to_string(root().join("tests/support/zookeeper.cfg")).unwrap();
    fs::write(
        dir.join("zoo.cfg"),
        config.replace("$PORT", &port.to_string()),
    )
    .unwrap();
    let mut command = Command::new("java");
    command.args(["-cp", "/usr/share/java/zookeeper.jar"]);
    command.args(["org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg"]);
    command
}

/// While it starts, ZooKeeper can take a connection and then never answer on it.
fn is_zookeeper_serving(port: u16) -> bool {
    sleep(Duration::from_millis(100));
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(1)))
        .unwrap();
    stream.write_all(b"srvr").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).is_ok() && reply.contains("Mode:")
}

pub struct Server {
    port: u16,
    child: Child,
}

impl Server {
    fn start(dir: &Path, command: impl Fn(&Path, u16) -> Command) -> Self {
        // Or else two tests could be given the same free port.
        static STARTING: Mutex<()> = Mutex::new(());
        let _turn = STARTING.lock();
        let port = free_port();
        fs::create_dir(dir).unwrap();
        let mut command = command(dir, port);
        let child = command
            .current_dir(dir)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let server = Self {
            port,
            child: child.unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/setup")),
        };
        let is_up = |_| {
            TcpStream::connect(("127.0.0.1", port))
                .map_err(|_| sleep(Duration::from_millis(20)))
                .is_ok()
        };
        assert!((0..3_000).any(is_up), "{command:?} does not listen");
        server
    }

    /// Runs a statement as an administrator would, and returns what it prints.
    pub fn sql(&self, sql: &str) -> String {
        self.post("/", sql.as_bytes())
    }

    /// Takes rows in the format RowBinary.
    pub fn insert(&self, table: &str, rows: &[u8]) {
        self.post(
            &format!("/?query=INSERT+INTO+{table}+FORMAT+RowBinary"),
            rows,
        );
    }

    fn post(&self, path: &str, body: &[u8]) -> String {
        let head = format!(
            "POST {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        let reply = self.exchange(&[head.as_bytes(), body].concat());
        assert!(reply.lines().next().unwrap().contains(" 200 "), "{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.trim().into()
    }

    fn exchange(&self, request: &[u8]) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(request).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Says of each whether it was new.
pub fn insert<const N: usize>(store: &Store, all: [Value; N]) -> [bool; N] {
    store
        .insert(&all.map(|json| Record::from_json(&json).unwrap()))
        .unwrap()
        .try_into()
        .unwrap()
}

pub fn scan(store: &Store, since_ms: Option<f64>) -> Vec<Record> {
    let mut records = Vec::new();
    let keep = |record| {
        records.push(record);
        Ok::<_, Error>(())
    };
    store.scan(since_ms, keep).unwrap();
    records
}
