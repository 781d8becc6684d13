"""A real kube-apiserver, with the operators' own definitions, validates each manifest strictly."""
import json

import pytest
import yaml
from exports import (KUBERNETES, OFFERS, SERVER_OFFERS, SERVERS, SGLANG, VLLM, demo, export, export_demo, pod_templates,
                     save)
from schedulers import KubeApi
from weft_paths import SHARED, weft

pytestmark = [pytest.mark.kube, pytest.mark.shared]
EVERY_OPTION = [word for answer in (
    "namespace=default", "queue=gpu", "selector=pool=1 example.com/spot=true", "mounts=/data data:/ckpt /etc/x:/x:ro",
    "tolerations=nvidia.com/gpu:NoSchedule team=on", "resources=cpu=96 memory=900Gi", "claim-template=channel",
    "keep-together=topology.kubernetes.io/zone", "name=" + "n" * 40, "nodelist=dgx[01-12]", "attachment=sriov",
    "rdma-resource=example.com/vf", "networks=rails", "set=A='$(B): \"é\"'") for word in ("--answer", answer)]


@pytest.fixture(scope="module")
def kube():
    with KubeApi() as server:
        server.install_crds("\n---\n".join(path.read_text() for path in sorted((SHARED / "crds").rglob("*.yaml"))))
        yield server


def assert_accepted(kube, texts):
    """The server checks only the schema of a custom resource, so each template is also sent as a Pod."""
    pods = [json.dumps({"apiVersion": "v1", "kind": "Pod", "spec": pod["spec"],
                        "metadata": pod.get("metadata", {}) | {"name": "template"}})
            for text in texts for pod in pod_templates(text)]
    done = kube.apply("\n---\n".join(texts + pods))
    assert done.returncode == 0 and done.stderr == "", done.stderr
    assert len(json.loads(done.stdout)["items"]) == len(pods) + sum(len(list(yaml.safe_load_all(t))) for t in texts)


@pytest.mark.parametrize("target", KUBERNETES)
def test_every_profile_is_accepted(kube, target):
    assert_accepted(kube, [export_demo(profile, target) for profile, offered in OFFERS if offered == target])


@pytest.mark.parametrize("target", KUBERNETES)
def test_every_option_is_accepted(kube, target):
    assert_accepted(kube, [export(target, "--cluster", "demo:dgx-faults", *EVERY_OPTION, command=["train.py", "a\n b"]),
                           export(target, "--cluster", "demo:roce", "--nodes", "1", command=["train.py", "\ufeff"])])


@pytest.mark.parametrize("target", KUBERNETES)
def test_a_job_held_to_an_nvlink_domain_is_accepted(kube, target, tmp_path):
    cluster = demo("nvl72")
    for node in cluster["nodes"]:
        node["labels"] = {"nvidia.com/gpu.clique": node["gpus"][0]["fabric"]["cluster_uuid"] + ".32766"}
    del cluster["nodes"][20:]
    size = () if target == "pod" else ("--nodes", "4", "--answer", "keep-together=topology.kubernetes.io/zone")
    assert_accepted(kube, [export(target, "--cluster", source, *size)
                           for source in ("demo:nvl72", save(tmp_path, cluster))])


def test_every_server_is_accepted(kube):
    texts = [export_demo(profile, target, command=(*VLLM, "-tp", "8")) for profile, target in SERVER_OFFERS]
    for target in SERVERS:
        texts += [export(target, "--cluster", "demo:dgx-faults", *EVERY_OPTION, command=(*SGLANG, "--tp", "16")),
                  export(target, "--cluster", "demo:nvl72", command=["./serve", "--port", "9000"])]
    assert_accepted(kube, texts)


def test_claimed_rails_are_accepted(kube):
    texts = [export_demo("dgx-roce", target, "--attachment", "dra", command=VLLM) for target in (*KUBERNETES, *SERVERS)]
    texts += [export_demo(profile, "jobset", "--attachment", "dra") for profile in ("aws-efa", "coreweave-roce")]
    assert_accepted(kube, [*texts, export("pod", "--profile", "roce", "--attachment", "dra")])


def test_pods_that_prefer_some_leaves_are_accepted(kube):
    texts = [export(target, "--cluster", "demo:superpod", "--nodes", "4", command=VLLM)
             for target in (*KUBERNETES[1:], *SERVERS)]
    for text in texts:
        affinity = pod_templates(text)[-1]["spec"]["affinity"]["nodeAffinity"]
        assert affinity["preferredDuringSchedulingIgnoredDuringExecution"]
    assert_accepted(kube, texts)


def test_the_server_reads_odd_text_as_it_was_given(kube):
    odd = "a: 'b' \"c\" # é\n\t\ufeff\\"
    pod = json.loads(kube.apply(export_demo("tcp", "pod", "--set", f"ODD={odd}")).stdout)
    assert {"name": "ODD", "value": odd} in pod["spec"]["containers"][0]["env"]


def test_the_dry_run_asks_the_real_server(kube):
    command = ("export", "jobset", "--cluster", "demo:roce", "--image", "x", "--dry-run")
    assert "server dry run" in weft(*command, env=kube.env).stderr
    assert "not found" in weft(*command, "--namespace", "missing", env=kube.env, status=1).stderr
