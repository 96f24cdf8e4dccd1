<!-- One shard for a test, which fills in the ports and the password. -->
<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  $PORTS
  <path>./data/</path>
  <mark_cache_size>268435456</mark_cache_size>
  <users_config>config.xml</users_config>
  <profiles><default /></profiles>
  <quotas><default /></quotas>
  <users>
    <default>
      <password>$PASSWORD</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </default>
  </users>
</yandex>
