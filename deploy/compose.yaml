# One Apache Kafka node and the daemon, for a laptop: docker compose -f deploy/compose.yaml up --build
name: stream-norm

services:
  kafka:
    image: &kafka-image apache/kafka:4.1.2
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:9093,CONTROLLER://:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:9093
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9094
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:9093"]
      interval: 10s
      timeout: 20s
      retries: 12

  # The daemon never creates its input topic.
  input-topic:
    image: *kafka-image
    depends_on:
      kafka: {condition: service_healthy}
    command: >-
      /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9093
      --create --if-not-exists --topic tweets.raw --partitions 4

  stream-norm:
    image: stream-norm:0.1.0
    build: ..
    depends_on:
      input-topic: {condition: service_completed_successfully}
    environment:
      STREAM_NORM_BOOTSTRAP_SERVERS: kafka:9093
    ports: ["127.0.0.1:9464:9464"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
      interval: 10s
      start_period: 60s
