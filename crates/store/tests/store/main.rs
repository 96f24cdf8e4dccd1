//! The store, on real databases. `records` and `analyses` are one suite that every engine must pass.

mod analyses;
mod clickhouse;
mod engines;
mod kept;
mod records;
mod sqlite;
mod traffic;

/// Makes four tests of each function that takes a [`engines::Db`].
macro_rules! on_each_engine {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::engines::Db;

            #[test]
            fn on_sqlite() {
                super::$test(&Db::sqlite());
            }

            #[test]
            fn on_two_shards() {
                super::$test(&Db::clickhouse(2));
            }

            #[test]
            #[ignore = "each starts a ZooKeeper; run .ci/full replicas"]
            fn on_two_replicas() {
                super::$test(&Db::two_replicas());
            }

            #[test]
            #[ignore = "it needs a large download; run .ci/full chdb"]
            fn on_chdb() {
                super::$test(&Db::chdb());
            }
        }
    )*};
}
use on_each_engine;
