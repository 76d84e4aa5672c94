"""Stands in for the kubelet: starts the real daemon as the chart's pod describes it."""

from tests.deploy.chart import ROOT, pod_of
from tests.kafka.daemon import DaemonProcess


def start_pod(objects, secrets, folder):
    """`folder` takes the place of the root. `secrets` holds each Secret's keys by its name."""
    pod = pod_of(objects)["spec"]
    (container,) = pod["containers"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}

    def rerooted(text):
        return text.replace("/mnt/", f"{folder}/mnt/")

    for mount in container["volumeMounts"]:
        volume, place = volumes[mount["name"]], folder / mount["mountPath"].lstrip("/")
        place.parent.mkdir(exist_ok=True)
        if "persistentVolumeClaim" in volume:
            place.symlink_to(ROOT / "models")
            continue
        place.mkdir()
        for name, content in _files(volume, objects, secrets).items():
            (place / name).write_text(rerooted(content), encoding="utf-8")

    environment = {}
    for variable in container["env"]:
        key = variable.get("valueFrom", {}).get("secretKeyRef")
        environment[variable["name"]] = (
            secrets[key["name"]][key["key"]] if key else rerooted(variable["value"])
        )
    (command,) = container["args"]
    # Flags outrank the chart: a test listens on loopback alone, and on any free port.
    return DaemonProcess({"http_host": "127.0.0.1"}, command=command, environment=environment)


def _files(volume, objects, secrets):
    if "configMap" in volume:
        return objects["ConfigMap", volume["configMap"]["name"]]["data"]
    if "secret" not in volume:
        return {}
    keys = secrets[volume["secret"]["secretName"]]
    return {item["path"]: keys[item["key"]] for item in volume["secret"].get("items", ())} or keys
