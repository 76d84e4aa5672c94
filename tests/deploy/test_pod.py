"""The real daemon, started from what the chart renders, against Apache Kafka with mutual TLS and SASL."""

import json
import re
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.chart import EVERYTHING, pod_of, program, render, run, settings_of
from tests.deploy.pod import start_pod
from tests.deploy.test_monitoring import expressions
from tests.kafka.broker import KafkaCluster
from tests.kafka.client import Client

_LOGIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_daemon="made-up";'


@pytest.fixture(scope="module")
def running(kafka_jars, tmp_path_factory):
    program("helm")
    folder = tmp_path_factory.mktemp("pod")
    # One self-signed certificate is the authority's, the broker's and the client's.
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", "key.pem", "-out", "certificate.pem", cwd=folder)
    key, certificate = (folder / "key.pem").read_text(), (folder / "certificate.pem").read_text()
    (folder / "both.pem").write_text(key + certificate)
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "both.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "certificate.pem",
        "listener.name.secure.ssl.client.auth": "required",
        "listener.name.secure.plain.sasl.jaas.config": _LOGIN,
        "sasl.enabled.mechanisms": "PLAIN",
    }
    secrets = {
        "authority": {"ca.crt": certificate},
        "certificate": {"tls.crt": certificate, "tls.key": key},
        "login": {"username": "daemon", "password": "made-up"},
    }
    with KafkaCluster(properties=properties, listeners={"SECURE": "SASL_SSL"}) as cluster:
        kafka = Client(cluster.bootstrap_servers)
        kafka.create_topic("tweets.raw")
        kafka.write("tweets.raw", [b'{"text": "zq", "by": 7}', b'{"broken'])
        brokers = {"bootstrapServers": f"127.0.0.1:{cluster.ports['SECURE']}"}
        objects = render(EVERYTHING | {"kafka": EVERYTHING["kafka"] | brokers, "gpu": {"enabled": False}})
        with start_pod(objects, secrets, folder) as daemon:
            daemon.wait_ready()
            daemon.wait_until(lambda: kafka.read("tweets.normalized"), "a record")
            yield SimpleNamespace(objects=objects, daemon=daemon, kafka=kafka)
            assert daemon.stop() == 0


@pytest.mark.parametrize("probe", ["startupProbe", "readinessProbe", "livenessProbe"])
def test_probe(running, probe):
    (container,) = pod_of(running.objects)["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert ports[container[probe]["httpGet"]["port"]] == settings_of(running.objects)["http_port"]
    assert running.daemon.get(container[probe]["httpGet"]["path"])[0] == 200


def test_the_lexicon_the_bundle_and_the_settings_take_effect(running):
    (record,) = [json.loads(message.value()) for message in running.kafka.read("tweets.normalized")]
    assert (record["normalized"], record["meta"]["by"]) == ("café 👩‍🔬", 7)
    assert record["model"].startswith("paper@")


def test_every_metric_and_label_of_the_dashboard_and_alerts_is_in_a_scrape(running):
    (endpoint,) = running.objects["PodMonitor", "stream-norm"]["spec"]["podMetricsEndpoints"]

    def scrape():
        families = text_string_to_metric_families(running.daemon.get(endpoint["path"])[1])
        return {sample.name: sample.labels.keys() for family in families for sample in family.samples}

    running.daemon.wait_until(lambda: "stream_norm_lag_messages" in scrape(), "the lag")
    labels_by_metric = scrape()
    for expression in expressions():
        metrics = re.findall(r"(\w+)\{", expression)
        assert metrics, expression
        assert set(metrics) <= labels_by_metric.keys(), expression
        grouped_by = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", expression))))
        for metric in metrics:
            assert grouped_by <= {"job", "instance", *labels_by_metric[metric]}, expression
