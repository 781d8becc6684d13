"""Before NCCL 2.26, a Pod on a macvlan looks up its own GID index as it starts."""
import subprocess

import pytest
from exports import KUBERNETES, container_process, demo, export_demo, pod_templates, prose_of
from macvlan import MACVLAN, add_address, pod_on, start_pod
from weft_paths import weft_json


@pytest.fixture(scope="module")
def host():
    return demo("roce")["nodes"][0]


def exported(*options, target="pod", nccl="2.22.3"):
    return export_demo("roce", target, *MACVLAN, "--nccl", nccl, *options)


def indexes_in(folder, pod, manifest, target="pod"):
    done, ranks = start_pod(folder, pod, manifest, target)
    assert done.returncode == 0, done.stderr
    return {rank.get("NCCL_IB_GID_INDEX") for rank in ranks}


@pytest.mark.parametrize("target", KUBERNETES)
def test_each_kind_of_workload_finds_the_index_and_checks_clean(target, host, tmp_path):
    manifest = exported(target=target)
    assert indexes_in(tmp_path, pod_on(host, others=2), manifest, target) == {"15"}
    (tmp_path / "job.yaml").write_text(manifest)
    verdict = weft_json("check", tmp_path / "job.yaml", "--cluster", "demo:roce", "--nccl", "2.22.3")
    assert [finding["rule"] for finding in verdict["findings"] if finding["severity"] != "note"] == []


@pytest.mark.parametrize("nccl, options, index", [
    ("2.18.6", [], "7"), ("2.25.1", ["--no-preflight"], "7"), ("2.26.2", [], None),
    ("2.22.3", ["--answer", "gid-index=7"], "7"), ("2.22.3", ["--set", "NCCL_IB_ROCE_VERSION_NUM=2"], "7")])
def test_only_an_older_release_gets_an_index(nccl, options, index, host, tmp_path):
    assert indexes_in(tmp_path, pod_on(host), exported(*options, nccl=nccl)) == {index}


def test_entries_of_the_host_are_passed_over_where_the_kernel_shows_them(host, tmp_path):
    pod = pod_on(host, hides=False)
    for gid in pod["hcas"][0]["ports"][0]["gids"][:4]:
        gid["netdev"] = "eth0"
    for hca in pod["hcas"][1:]:
        hca["ports"][0]["gids"][3]["netdev"] = "eth0"
    assert indexes_in(tmp_path, pod, exported()) == {"7"}


@pytest.mark.parametrize("nccl, options, address", [
    ("2.22.3", ["--answer", "address-family=AF_INET6"], "fd00::5"),
    ("2.20.5", ["--answer", "address-family=AF_INET6"], "fd00::5"),
    ("2.22.3", ["--set", "NCCL_IB_ADDR_RANGE=172.20.0.0/14"], "::ffff:172.21.0.5")])
def test_the_family_and_the_range_choose_among_the_pods_entries(nccl, options, address, host, tmp_path):
    pod = pod_on(host)
    for rail, hca in enumerate(pod["hcas"], 1):
        add_address(hca["ports"][0], address, f"net{rail}")
    assert indexes_in(tmp_path, pod, exported(*options, nccl=nccl)) == {"9"}


@pytest.mark.parametrize("others", [1, None])
def test_a_pod_stops_where_no_one_index_fits_every_rail(others, host, tmp_path):
    pod = pod_on(host)
    pod["hcas"][2] = pod_on(host, others)["hcas"][2] if others else host["hcas"][2]
    done, ranks = start_pod(tmp_path, pod, exported("--no-preflight"))
    assert (done.returncode, ranks) == (1, [])
    assert done.stderr == "weft preflight: gpu01: rail mlx5_2 has no GID of the Pod's at index 7, as the others have\n"
    (tmp_path / "pod.log").write_text(done.stderr)
    assert weft_json("log", tmp_path / "pod.log", status=1)["findings"][0]["rule"] == "gid-empty"


def test_the_lookup_passes_shellcheck():
    argv, _ = container_process(pod_templates(exported())[0]["spec"]["containers"][0], "gpu01")
    subprocess.run(["shellcheck", "--shell=bash", "--exclude=SC2154", "-"], input=argv[2], text=True, check=True)


def test_without_a_version_the_header_asks_for_2_26():
    assert "Right for NCCL 2.26 and later" in prose_of(export_demo("roce", "pod", *MACVLAN))
