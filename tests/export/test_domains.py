"""An export keeps a job within one NVLink domain where it fits, and says so where it does not."""
import re

import pytest
import yaml
from exports import KUBERNETES, SERVERS, VLLM, code_of, demo, export, pod_templates, prose_of, save

CLIQUE = "nvidia.com/gpu.clique"


def racks(folder, keep=lambda number: True, labelled=False):
    """The two racks of the demo as a real snapshot, with the trays whose numbers `keep` admits."""
    cluster = demo("nvl72") | {"synthetic": False}
    cluster["nodes"] = [node for node in cluster["nodes"] if keep(int(node["name"][4:]))]
    for node in cluster["nodes"] if labelled else ():
        fabric = node["gpus"][0]["fabric"]
        node["labels"] = {CLIQUE: f"{fabric['cluster_uuid']}.{fabric['clique_id']}"}
    return save(folder, cluster)


def nodelist(text):
    return "".join(re.findall(r"^#SBATCH --nodelist=(.*)", text, re.M))


def affinity(text):
    """The topology keys, and the host names, that the Pods with GPUs are held to."""
    found = pod_templates(text)[-1]["spec"].get("affinity", {})
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    terms = found.get("nodeAffinity", {}).get(required, {}).get("nodeSelectorTerms", [])
    return ([term["topologyKey"] for term in found.get("podAffinity", {}).get(required, [])],
            [name for term in terms for rule in term["matchExpressions"] for name in rule["values"]])


@pytest.mark.parametrize("options, pinned", [
    (("--nodes", "4"), "tray[19-22]"),
    (("--nodes", "7"), "tray[01-07]"),
    (("--nodes", "3", "--answer", "nodelist=tray[17-22]"), "tray[19-21]"),
    (("--nodes", "4", "--answer", "sbatch-options=--segment=4"), ""),
    (("--nodes", "1"), ""),
])
def test_slurm_takes_the_smallest_domain_that_fits(tmp_path, options, pinned):
    assert nodelist(export("slurm", "--cluster", racks(tmp_path, lambda number: number <= 24), *options)) == pinned


def test_a_tray_outside_the_fabric_is_passed_over(tmp_path):
    cluster = demo("nvl72")
    cluster["nodes"][1]["gpus"][0]["fabric"] = {"state": "Not Started"}
    assert nodelist(export("slurm", "--cluster", save(tmp_path, cluster), "--nodes", "3")) == "tray[01,03-04]"


@pytest.mark.parametrize("target", ("slurm", "jobset", "docker"))
def test_a_job_that_does_not_fit_says_so(tmp_path, target):
    text = export(target, "--cluster", racks(tmp_path, labelled=True), "--nodes", "19")
    assert "does not fit in one NVLink domain: it takes 19 nodes, and the largest has 18" in prose_of(text)
    assert "podAffinity" not in text and nodelist(text) == ""


def test_a_sample_cannot_tell_whether_a_job_fits(tmp_path):
    text = export("slurm", "--cluster", racks(tmp_path, lambda number: number <= 2), "--nodes", "16")
    assert "may not fit in one NVLink domain" in prose_of(text)


@pytest.mark.parametrize("target", KUBERNETES[1:])
def test_pods_agree_in_the_clique_label(tmp_path, target):
    assert affinity(export(target, "--cluster", racks(tmp_path, labelled=True), "--nodes", "4")) == ([CLIQUE], [])


def test_pods_keep_off_a_domain_that_is_too_small(tmp_path):
    cluster = racks(tmp_path, lambda number: 17 <= number <= 22, labelled=True)
    assert affinity(export("jobset", "--cluster", cluster, "--nodes", "3", "--answer", "keep-together=zone")) == (
        [CLIQUE, "zone"], ["tray19", "tray20", "tray21", "tray22"])


def test_without_the_label_pods_are_held_by_name(tmp_path):
    cluster = racks(tmp_path, lambda number: 17 <= number <= 21)
    text = export("jobset", "--cluster", cluster, "--nodes", "3", "--answer", "compute-domain=no")
    assert affinity(text) == ([], ["tray19", "tray20", "tray21"])
    assert "ComputeDomain" not in code_of(text) and "NVIDIA_IMEX_CHANNELS" in text


@pytest.mark.parametrize("target", (*KUBERNETES, *SERVERS))
def test_each_pod_with_gpus_claims_the_channel_of_a_compute_domain(target):
    size = () if target == "pod" else ("--nodes", "4")
    text = export(target, "--cluster", "demo:nvl72", "--namespace", "team", *size, command=VLLM)
    (domain,) = [one for one in yaml.safe_load_all(text) if one["kind"] == "ComputeDomain"]
    assert domain["metadata"]["namespace"] == "team" and "NVIDIA_IMEX_CHANNELS" not in text
    for pod in pod_templates(text)[target == "mpijob":]:
        (claim,) = pod["spec"]["resourceClaims"]
        assert claim["resourceClaimTemplateName"] == domain["spec"]["channel"]["resourceClaimTemplate"]["name"]
        assert pod["spec"]["containers"][0]["resources"]["claims"] == [{"name": claim["name"]}]
    assert affinity(text)[0] == [CLIQUE] * (target != "pod") and "IMEX was running on tray[01-36]" in prose_of(text)


def test_a_channel_of_ones_own_takes_the_place_of_the_compute_domain():
    text = export("jobset", "--cluster", "demo:nvl72", "--answer", "claim-template=mine")
    assert "ComputeDomain" not in code_of(text)
    (claim,) = pod_templates(text)[0]["spec"]["resourceClaims"]
    assert claim["resourceClaimTemplateName"] == "mine"
