"""Nodes in the shape of an NVL72 and of DGX Sparks, from a probe over SSH to a job under real Slurm."""
import contextlib
import json

import pytest
from exports import Ranks, export
from machines import TRAY_RAILS, spark_pair, tray
from schedulers import Slurm
from weft_paths import WEFT, weft, weft_json

pytestmark = pytest.mark.lab
TRAYS = {"tray1": 0, "tray2": 1, "tray3": 1}


@contextlib.contextmanager
def probed(nodes):
    with Slurm(nodes) as slurm:
        slurm.snapshot = slurm.dir / "cluster.json"
        done = slurm.lab.run([WEFT, "probe", *slurm.names, "-F", slurm.lab.ssh_config, "-o", slurm.snapshot])
        assert done.returncode == 0, done.stderr
        yield slurm


def alarms(*arguments):
    findings = weft_json("check", *arguments, status=None)["findings"]
    return [finding["message"] for finding in findings if finding["severity"] != "note"]


def submit(slurm, folder, *options, inherited=()):
    """Exports a job, checks it and runs it. Returns its result, and the environment of each rank."""
    ranks, script = Ranks(folder, stand_ins={}), folder / "job.sbatch"
    script.write_text(export("slurm", "--cluster", slurm.snapshot, "--launcher", "tasks", "--min-memlock", "64",
                             *options, command=[ranks.record]))
    assert alarms(script, "--cluster", slurm.snapshot) == []
    return slurm.sbatch(script, ",".join(["--export=ALL", *inherited]), cwd=folder), ranks.take()


class TestNvl72:
    @pytest.fixture(scope="class")
    def slurm(self):
        with probed([tray(name, i, rack) for i, (name, rack) in enumerate(TRAYS.items())]) as running:
            yield running

    def test_the_trays_are_healthy_and_in_two_domains(self, slurm):
        assert alarms("--cluster", slurm.snapshot) == []
        domains = weft_json("show", slurm.snapshot)["nvlink_domains"]
        assert [domain["nodes"] for domain in domains] == [["tray1"], ["tray2", "tray3"]]

    def test_each_rank_has_the_rails_and_nvlink_whatever_it_inherits(self, slurm, tmp_path):
        done, ranks = submit(slurm, tmp_path, inherited=["NCCL_CUMEM_ENABLE=0", "NCCL_MNNVL_ENABLE=0"])
        assert done.returncode == 0, done.stdout + done.stderr
        assert sorted(rank["HOST"] for rank in ranks) == sorted([*TRAYS] * 4)
        for rank in ranks:
            assert (rank["NCCL_IB_HCA"], rank["NCCL_NET"]) == ("=" + ",".join(TRAY_RAILS), "IB")
            assert rank["NCCL_SOCKET_IFNAME"] == "enP6p3s0f0np0" and "NCCL_IB_GID_INDEX" not in rank
            assert (rank["NCCL_CUMEM_ENABLE"], rank["NCCL_MNNVL_ENABLE"]) == ("1", "1")

    def test_a_job_that_fits_in_a_domain_stays_in_it(self, slurm, tmp_path):
        done, ranks = submit(slurm, tmp_path, "--nodes", "2")
        assert done.returncode == 0, done.stdout + done.stderr
        assert {rank["HOST"] for rank in ranks} == {"tray2", "tray3"}


class TestSparks:
    @pytest.fixture(scope="class")
    def slurm(self):
        with probed(spark_pair()) as running:
            yield running

    def test_a_pair_on_one_cable_is_healthy(self, slurm):
        assert alarms("--cluster", slurm.snapshot) == []
        assert [node["gpus"][0]["model"] for node in json.loads(slurm.snapshot.read_text())["nodes"]] == [
            "NVIDIA GB10"] * 2

    @pytest.mark.parametrize("options, interface, gid_index", [
        ((), "enP7s7", None), (("--nccl", "2.20", "--answer", "interface=enp1s0f1np1"), "enp1s0f1np1", "3")])
    def test_each_rank_has_both_halves_of_the_cable_and_no_gpudirect(self, slurm, tmp_path, options, interface,
                                                                     gid_index):
        done, ranks = submit(slurm, tmp_path, *options)
        assert done.returncode == 0, done.stdout + done.stderr
        assert sorted(rank["HOST"] for rank in ranks) == ["spark1", "spark2"]
        assert done.stdout.count("rails roceP2p1s0f1 rocep1s0f1, GID 3 3") == 2
        for rank in ranks:
            assert (rank["NCCL_IB_HCA"], rank["NCCL_NET"]) == ("=roceP2p1s0f1,rocep1s0f1", "IB")
            assert (rank["NCCL_SOCKET_IFNAME"], rank.get("NCCL_IB_GID_INDEX")) == (interface, gid_index)
            assert [name for name in rank if "GDR" in name or "DMABUF" in name or "SUBNET" in name] == []

    def test_the_preflight_stops_a_spark_that_has_lost_its_address(self, slurm, tmp_path):
        gid = "sys/class/infiniband/rocep1s0f1/ports/1/gids/3"
        before = (slurm.lab.dir / "spark2" / gid).read_text()
        slurm.lab.write("spark2", gid, ":".join(["0000"] * 8) + "\n")
        try:
            done, ranks = submit(slurm, tmp_path)
        finally:
            slurm.lab.write("spark2", gid, before)
        assert "spark2: rail rocep1s0f1 has no RoCE v2 GID in 169.254/16" in done.stdout
        assert done.returncode != 0 and ranks == []
        weft("export", "env", "--cluster", slurm.snapshot, "--answer", "addresses=routable", status=1)
