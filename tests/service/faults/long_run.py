"""`make faults`: too slow for every change, so pytest collects this file only when it is named."""

import time

import pytest

from tests.kafka.broker import KafkaCluster
from tests.kafka.client import Client
from tests.service.faults.campaign import Campaign
from tests.service.pipeline import GUARANTEES, Pipeline

MIX = {"sigkill": 40, "sigterm": 25, "scale": 25, "freeze": 12, "restart_broker": 5, "add_input_partition": 3}


@pytest.mark.parametrize("delivery", GUARANTEES)
def test_many_faults(pipeline, cluster, delivery):
    with Campaign(pipeline, cluster, delivery=delivery) as campaign:
        campaign.inject([name for name, count in MIX.items() for _ in range(count)])
    campaign.assert_sound(may_repeat=delivery == "at-least-once")


@pytest.mark.parametrize("delivery", GUARANTEES)
def test_leaders_and_instances_killed_among_three_nodes(kafka_jars, delivery):
    with (
        KafkaCluster(3, properties={"min.insync.replicas": 2}) as cluster,
        Pipeline(Client(cluster.bootstrap_servers)) as pipeline,
    ):
        with Campaign(pipeline, cluster, delivery=delivery) as campaign:
            campaign.inject(["kill_leader", "sigkill"] * 5)
        campaign.assert_sound(may_repeat=delivery == "at-least-once")


def test_the_broker_gone_for_minutes(kafka, cluster):
    with Pipeline(kafka) as one, Pipeline(kafka) as other:
        with (
            Campaign(one, cluster, delivery="at-least-once") as at_least_once,
            Campaign(other, cluster, delivery="exactly-once") as exactly_once,
        ):
            cluster.kill()
            time.sleep(240)
            for daemon in at_least_once.daemons + exactly_once.daemons:
                assert (daemon.get("/healthz")[0], daemon.get("/readyz")[0]) == (200, 503)
            cluster.start()
        at_least_once.assert_sound(may_repeat=True)
        exactly_once.assert_sound(may_repeat=False)
