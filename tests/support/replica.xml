<!-- What a replica adds to clickhouse.xml. A test fills in the ports and the macros. -->
<tcp_port>$TCP_PORT</tcp_port>
<interserver_http_host>127.0.0.1</interserver_http_host>
<interserver_http_port>$INTERSERVER_PORT</interserver_http_port>
<zookeeper>
  <node><host>127.0.0.1</host><port>$ZOOKEEPER_PORT</port></node>
  <!-- ZooKeeper notices a dead server after this long. The default is 30 s. -->
  <session_timeout_ms>10000</session_timeout_ms>
</zookeeper>
<macros><shard>$SHARD</shard><replica>$REPLICA</replica></macros>
