"""The probe through real kubectl and kube-apiserver."""
import json

import pytest
from exports import export, pod_templates
from ibfabric import SCANNER, on_infiniband
from lab import Lab, dgx
from probing import Operator
from schedulers import KUBE_CACHE, KubeApi
from weft_paths import WEFT

pytestmark = pytest.mark.kube
GROUP = "k8s.cni.cncf.io"
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
    "metadata": {"name": f"network-attachment-definitions.{GROUP}"},
    "spec": {"group": GROUP, "scope": "Namespaced",
             "names": {"plural": "network-attachment-definitions", "kind": "NetworkAttachmentDefinition"},
             "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
                 "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]}}
ATTACHMENT = {
    "apiVersion": f"{GROUP}/v1", "kind": "NetworkAttachmentDefinition",
    "metadata": {"name": "rail0", "annotations": {"k8s.v1.cni.cncf.io/resourceName": "rdma/rail0"}},
    "spec": {"config": json.dumps({"type": "macvlan", "master": "enp24s0np0"})}}
PENDING = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "waiting"},
           "spec": {"containers": [{"name": "main", "image": "lab"}]}}


@pytest.fixture(scope="module")
def kube():
    with Lab([dgx(f"n{i}", i) | {"programs": SCANNER} for i in (1, 2)]) as lab, KubeApi(lab) as api:
        api.install_crds(json.dumps(DEFINITION))
        for item in (ATTACHMENT, PENDING):
            assert api.apply(json.dumps(item), dry_run=False).returncode == 0
        api.run([*api.kubectl, "label", "node", "n2", "ib.coreweave.cloud/speed=400G"], check=True)
        yield api


class KubeUser(Operator):
    def command(self, *arguments):
        return [WEFT, "probe", "--via", "kubectl", "-o", self.output, *arguments]


@pytest.fixture
def user(kube, tmp_path):
    user = KubeUser(kube.lab, tmp_path)
    user.env = kube.env
    return user


def test_pods_by_label_with_what_their_nodes_offer(user):
    probed = user.probe("--selector", "app=lab", "--context", "lab", "--namespace", "default")
    assert list(probed.nodes) == ["pod-n1", "pod-n2"]
    node = probed.nodes["pod-n2"]
    assert (node["scheduler_name"], node["seen"]["in"], node["seen"]["via"]) == ("n2", "pod", "kubectl")
    assert len(node["hcas"]) == 12 and node["netdevs"][1]["addrs"] == ["10.0.0.4/24"]
    assert node["allocatable"]["nvidia.com/gpu"] == "8" and node["labels"]["ib.coreweave.cloud/speed"] == "400G"
    assert probed.snapshot["network_attachments"] == [
        {"name": "rail0", "namespace": "default", "type": "macvlan", "master": "enp24s0np0", "resource": "rdma/rail0"}]


def test_pods_by_name_each_fault_a_row(user):
    probed = user.probe("pod-n1", "waiting", "missing", status=3)
    assert list(probed.nodes) == ["pod-n1"]
    assert "Pending" in probed.failed["waiting"] and "no such Pod" in probed.failed["missing"]
    user.output.unlink()
    assert "sidecar" in user.probe("pod-n1", "--container", "sidecar", status=3).failed["pod-n1"]


def test_a_job_keeps_off_the_node_of_a_pod_that_failed(kube, user):
    stuck = PENDING | {"metadata": {"name": "stuck"}, "spec": PENDING["spec"] | {"nodeName": "n2"}}
    assert kube.apply(json.dumps(stuck), dry_run=False).returncode == 0
    user.probe("pod-n1", "stuck", status=3)
    (pod,) = pod_templates(export("pod", "--cluster", user.output, "--profile", "tcp", "--force", status=None))
    terms = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert {"key": "kubernetes.io/hostname", "operator": "NotIn",
            "values": ["n2"]} in terms["nodeSelectorTerms"][0]["matchExpressions"]


def test_without_pods_the_node_objects_alone(user):
    nodes = user.probe().nodes
    assert list(nodes) == ["n1", "n2"] and nodes["n1"]["allocatable"]["nvidia.com/gpu"] == "8"
    assert "hcas" not in nodes["n1"] and "hcas" in nodes["n1"]["unknown"]


def test_what_kubectl_refuses_is_passed_on(user):
    assert "elsewhere" in user.probe("--context", "elsewhere", status=2).said
    assert "no Pod has the labels" in user.probe("-l", "app=lab", "--namespace", "kube-system", status=2).said
    assert not user.output.exists()


def test_kubectl_runs_on_the_login_node(kube, tmp_path):
    """Only that node has a kubeconfig, and a way to the API server."""
    user, home = Operator(kube.lab, tmp_path), kube.lab.dir / "n1/home/weft"
    config = json.loads((kube.dir / "kubeconfig").read_text())
    config["clusters"][0]["cluster"]["certificate-authority"] = str(home / "ca.crt")
    kube.lab.write("n1", "/home/weft/ca.crt", (kube.dir / "certs/apiserver.crt").read_text())
    kube.lab.write("n1", "/home/weft/.kube/config", json.dumps(config))
    kube.lab.write("n1", "/home/weft/.bashrc", f"PATH={KUBE_CACHE}/bin:$PATH; printf Welcome")
    with kube.reachable_from(kube.lab.spaces["n1"]):
        probed = user.probe("--via", "kubectl", "--login", "n1", "--selector", "app=lab")
    assert list(probed.nodes) == ["pod-n1", "pod-n2"] and len(probed.nodes["pod-n2"]["hcas"]) == 12
    assert user.logins("n1") == 1


def test_a_scan_of_the_fabric_from_a_pod(kube, user):
    with on_infiniband(kube.lab):
        probed = user.probe("--selector", "app=lab", "--scan-fabric")
    assert probed.said.count("scanning the fabric") == 1
    assert probed.nodes["pod-n2"]["hcas"][0]["ports"][0]["peer"] == {"switch": "leaf", "port": "2"}
