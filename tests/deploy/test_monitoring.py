import json
from pathlib import Path

import yaml

from tests.deploy.chart import CHART, ROOT, run

SCENARIOS = Path(__file__).with_name("alert_scenarios.yaml")


def alerts():
    return yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"][0]["rules"]


def expressions():
    panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    return [query.replace("$__rate_interval", "2m") for query in queries] + [
        rule["expr"] for rule in alerts()
    ]


def test_every_query_is_promql(tmp_path):
    rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(expressions())]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "all", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run("promtool", "check", "rules", tmp_path / "rules.yaml")


def test_each_alert_fires_in_its_own_trouble_and_in_no_other(tmp_path):
    scenarios = yaml.safe_load(SCENARIOS.read_text())
    tests = []
    for scenario in scenarios["troubles"]:
        series = scenarios["healthy"] | scenario.get("series", {})
        firing = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in scenario["fires"]]
        tests.append(
            {
                "interval": "1m",
                "input_series": [
                    {"series": f'{name}{{job="stream-norm", instance="a"}}', "values": values}
                    for name, values in series.items()
                ],
                "promql_expr_test": [
                    {
                        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                        "eval_time": scenario.get("at", "30m"),
                        "exp_samples": firing,
                    }
                ],
            }
        )
    suite = {"rule_files": [str(CHART / "files/alerts.yaml")], "evaluation_interval": "1m", "tests": tests}
    (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite))
    assert "SUCCESS" in run("promtool", "test", "rules", tmp_path / "suite.yaml")
    covered = {name for scenario in scenarios["troubles"] for name in scenario["fires"]}
    assert covered == {rule["alert"] for rule in alerts()}


def test_the_docs_explain_every_alert():
    page = (ROOT / "docs/operating.md").read_text(encoding="utf-8")
    assert [rule["alert"] for rule in alerts() if f"`{rule['alert']}`" not in page] == []
