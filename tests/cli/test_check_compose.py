"""Compose files, and manifests as Helm and Kustomize print them."""
import pytest
import yaml
from exports import demo, save
from weft_paths import weft, weft_json

SERVICE = """services:
  cache:
    image: redis:7
  train:
    image: registry.example/train:1
    command: torchrun --nnodes 2 --nproc-per-node 8 train.py --note "a b"
    network_mode: host
    ipc: host
    devices: [/dev/infiniband]
    ulimits: {memlock: {soft: -1, hard: -1}}
    deploy: {resources: {reservations: {devices: [{capabilities: [gpu], count: all}]}}}
"""
RENDERED = """---
# Source: train/templates/unused.yaml
# nothing is enabled
---
# Source: train/templates/job.yaml
kind: List
items:
- kind: Job
  spec:
    parallelism: 2
    template:
      spec:
        hostNetwork: true
        hostIPC: true
        containers:
        - name: main
          securityContext: {capabilities: {add: [IPC_LOCK]}}
          resources:
            limits:
              nvidia.com/gpu: 8
              rdma/ib: 1
          env:
          - name: NCCL_IB_HCA
            value: "mlx9"
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / next(iter(files))


def alarms(*files, status=None):
    report = weft_json("check", *files, "--cluster", "demo:gcp-roce", status=status)
    return {finding["rule"]: finding for finding in report["findings"] if finding["severity"] != "note"}


@pytest.mark.parametrize("line, rule, advice", [
    ("network_mode", "ifname-virtual", "network_mode: host"), ("ipc", "shm-too-small", "ipc: host"),
    ("devices", "rdma-resource-missing", "devices:"), ("ulimits", "memlock-low", "ulimits:")])
def test_a_service_is_judged_as_its_docker_run(tmp_path, line, rule, advice):
    assert not alarms(write(tmp_path, {"compose.yaml": SERVICE}), status=0)
    found = alarms(write(tmp_path, {"compose.yaml": SERVICE.replace(f"    {line}:", f"    x-{line}:")}))
    assert advice in found[rule]["fix"]["text"]


@pytest.mark.parametrize("added, others, edited", [
    ("    environment:\n      NCCL_IB_HCA: mlx9\n", {}, "compose.yaml"),
    ("    environment:\n    - NCCL_IB_HCA=mlx9\n", {}, "compose.yaml"),
    ("    environment: ['NCCL_IB_HCA=${HCA:-mlx9}']\n", {}, "compose.yaml"),
    ("    environment:\n      NCCL_IB_HCA: ${HCA:-mlx5}\n", {".env": "HCA='mlx9' # ours\n"}, ".env"),
    ("    environment: [NCCL_IB_HCA]\n", {".env": "NCCL_IB_HCA=mlx9\n"}, ".env"),
    ("    env_file: fabric.env\n", {"fabric.env": 'export NCCL_IB_HCA="mlx9"\n'}, "fabric.env"),
    ("    extends: {file: base.yaml, service: b}\n",
     {"base.yaml": "services:\n  b:\n    environment: {NCCL_IB_HCA: mlx9}\n"}, "base.yaml"),
    ("    environment: {NCCL_IB_HCA: mlx5}\n",
     {"compose.override.yaml": "services:\n  train:\n    environment: [NCCL_IB_HCA=mlx9]\n"}, "compose.override.yaml")])
def test_a_value_is_mended_where_it_is_written(tmp_path, added, others, edited):
    files = {"compose.yaml": SERVICE + added, **others}
    job = write(tmp_path, files)
    assert list(alarms(job, status=1)) == ["hca-no-match"]
    save(tmp_path, {**demo("gcp-roce"), "synthetic": False})
    weft("check", job, "--cluster", tmp_path / "cluster.json", "--fix", status=0)
    assert [name for name, text in files.items() if (tmp_path / name).read_text() != text] == [edited]


@pytest.mark.parametrize("environment", ["", "    environment:\n      A: b\n", "    environment:\n    - A=b\n"])
def test_a_setting_is_added_to_the_service(tmp_path, environment):
    job = write(tmp_path, {"compose.yaml": SERVICE + environment})
    weft("check", job, "--cluster", "demo:dgx-roce", "--against", "dgx-roce", "--fix", status=None)
    services = yaml.safe_load(job.read_text())["services"]
    assert "NCCL_IB_TC" in str(services["train"]["environment"]) and job.read_text().count("environment:") == 1


@pytest.mark.parametrize("entry", ["      NCCL_IB_DISABLE: 1\n", "    - NCCL_IB_DISABLE=1\n"])
def test_the_last_setting_takes_its_key_along(tmp_path, entry):
    job = write(tmp_path, {"compose.yaml": SERVICE + "    environment:\n" + entry})
    save(tmp_path, {**demo("gcp-roce"), "synthetic": False})
    weft("check", job, "--cluster", tmp_path / "cluster.json", "--fix", status=0)
    assert job.read_text() == SERVICE


def test_an_override_that_is_given_is_laid_over_its_base(tmp_path):
    base = write(tmp_path, {"a.yaml": SERVICE, "b.yaml": "services:\n  train:\n    devices: !reset []\n"})
    assert list(alarms(base, tmp_path / "b.yaml")) == ["rdma-resource-missing"]


def test_a_setting_that_only_dot_env_has_is_not_passed(tmp_path):
    job = write(tmp_path, {"compose.yaml": SERVICE, ".env": "NCCL_IB_TC=106\n"})
    assert "`.env` only fills in the Compose file" in weft("check", job, status=4).stdout


def test_helms_output_is_traced_to_its_template_and_not_edited(tmp_path):
    job = write(tmp_path, {"all.yaml": RENDERED})
    finding = alarms(job, status=1)["hca-no-match"]
    assert "Helm made this from `train/templates/job.yaml`" in finding["evidence"]
    assert "in the chart" in finding["fix"]["text"]
    save(tmp_path, {**demo("gcp-roce"), "synthetic": False})
    weft("check", job, "--cluster", tmp_path / "cluster.json", "--fix", status=1)
    assert job.read_text() == RENDERED


@pytest.mark.parametrize("old, new, rule", [
    ("rdma/ib: 1", "rdma/ib: ", "rdma-resource-missing"),
    ('NCCL_IB_HCA\n            value: "mlx9"', 'NCCL_BUFFSIZE\n            value: "4.194304e+06"', "value-invalid")])
def test_what_a_chart_makes_of_a_value(tmp_path, old, new, rule):
    assert rule in alarms(write(tmp_path, {"all.yaml": RENDERED.replace(old, new).replace("mlx9", "mlx5")}))


@pytest.mark.parametrize("value, cause", [('"{{ .Values.hca }}"', "helm template"), ("{{ hca }}", "is a template")])
def test_a_template_is_refused(tmp_path, value, cause):
    text = RENDERED.replace("# Source", "#").replace('"mlx9"', value)
    said = weft("check", write(tmp_path, {"job.yaml": text}), status=2).stderr
    assert cause in said and "job.yaml:24" in said


def test_a_kustomization_is_not_understood(tmp_path):
    job = write(tmp_path, {"kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"})
    assert "kustomize build" in weft("check", job, "--cluster", "demo:dgx-faults", status=4).stdout


@pytest.mark.parametrize("value, status", [("106", 0), ("41", 4)])
def test_a_setting_of_a_service_without_gpus_is_listed_unless_it_is_judged_elsewhere(tmp_path, value, status):
    text = SERVICE.replace("redis:7", f"redis:7\n    environment: [NCCL_IB_TC={value}]")
    weft("check", write(tmp_path, {"compose.yaml": text + "    environment: {NCCL_IB_TC: 106}\n"}), status=status)


@pytest.mark.parametrize("lines, is_alone", [
    ("", True), ("    network_mode: host\n", False), ("    environment: [NODE_RANK=1]\n", False),
    ("    command: start --nnodes 2\n", False), ("    environment: [NCCL_SOCKET_IFNAME=eth0]\n", False)])
def test_a_service_that_nothing_joins_to_other_nodes_needs_no_rdma(tmp_path, lines, is_alone):
    service = "services:\n  chat:\n    image: chat:1\n    gpus: all\n    ipc: host\n"
    job = write(tmp_path, {"compose.yaml": service + lines})
    verdict = weft_json("check", job, "--cluster", "demo:infiniband", status=0 if is_alone else 1)
    assert any("by itself" in line for line in verdict["assumptions"]) == is_alone
    assert ("rdma-resource-missing" in {one["rule"] for one in verdict["findings"]}) != is_alone
