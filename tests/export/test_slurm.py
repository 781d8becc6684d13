"""Exports under real Slurm, on two nodes that were probed over SSH. The second is unlike the first."""
import tempfile
from pathlib import Path

import pytest
from exports import DGX_RAILS, IMAGE, PYXIS, SGLANG, VLLM, Ranks, export
from fakenode import dgx
from schedulers import Slurm
from weft_paths import WEFT, weft

pytestmark = pytest.mark.lab
ENOUGH_MEMLOCK = ("--min-memlock", "64")
EXPECTED = {"n1": (DGX_RAILS, "eno1", "3"), "n2": ("=" + ",".join(f"mlx5_{i}" for i in range(8)), "bond0", "5")}
PORT = "/sys/class/infiniband/mlx5_4/ports/1"


@pytest.fixture(scope="module")
def slurm():
    other = dgx("n2", 2, gid_index=5, storage=False)
    other["netdevs"][0]["name"] = "bond0"
    with Slurm([dgx("n1", 1), other]) as cluster:
        cluster.snapshot = cluster.dir / "cluster.json"
        done = cluster.lab.run([WEFT, "probe", "n1", "n2", "-F", cluster.lab.ssh_config, "-o", cluster.snapshot])
        assert done.returncode == 0, done.stderr
        yield cluster


@pytest.fixture
def ranks(tmp_path):
    return Ranks(tmp_path, stand_ins={})


def submit(slurm, ranks, *options, sbatch=()):
    script = ranks.folder / "job.sbatch"
    script.write_text(export("slurm", "--cluster", slurm.snapshot, "--nccl", "2.20", "--set", f"PATH={ranks.path}",
                             *options, command=[ranks.record, "two words", "$(it's)"]))
    if "--image" in options:
        sbatch = (*sbatch, f"--export=ALL,PATH={ranks.path}")
    return slurm.sbatch(script, *sbatch, cwd=ranks.folder)


@pytest.mark.parametrize("launcher", ("torchrun", "tasks"))
@pytest.mark.parametrize("shape", ("bare", "export-none", "pyxis", "apptainer"))
def test_every_rank_has_its_settings_rank_and_rendezvous(slurm, ranks, launcher, shape):
    if shape == "pyxis":
        ranks.install("srun", PYXIS)
    image = {"pyxis": ("--image", IMAGE), "apptainer": ("--image", "/images/train.sif")}.get(shape, ())
    done = submit(slurm, ranks, "--launcher", launcher, *image, *ENOUGH_MEMLOCK,
                  sbatch=["--export=NONE"] * (shape == "export-none"))
    assert done.returncode == 0, done.stdout + done.stderr
    found = ranks.take()
    for rank in found:
        assert (rank["NCCL_IB_HCA"], rank["NCCL_SOCKET_IFNAME"], rank["NCCL_IB_GID_INDEX"]) == EXPECTED[rank["HOST"]]
        assert rank["NCCL_NET"] == "IB" and rank["ARGV"] == ["two words", "$(it's)"]
        assert rank["MASTER_ADDR"] == "10.0.0.3" and ("STAND_IN_IMAGE" in rank) == bool(image)
    assert len({rank["MASTER_PORT"] for rank in found}) == 1
    if launcher == "tasks":
        assert sorted((int(r["RANK"]), r["HOST"], int(r["LOCAL_RANK"]), r["WORLD_SIZE"]) for r in found) == [
            (i, f"n{1 + i // 8}", i % 8, "16") for i in range(16)]
        assert all(r["PMIX_RANK"] == r["RANK"] for r in found)
        assert all(r["OMPI_MCA_btl_tcp_if_include"] == EXPECTED[r["HOST"]][1] for r in found)
    else:
        assert sorted((r["HOST"], r["TORCHRUN_node_rank"], r["TORCHRUN_nnodes"], r["TORCHRUN_master_addr"])
                      for r in found) == [("n1", "0", "2", "10.0.0.3"), ("n2", "1", "2", "10.0.0.3")]
    lines = sorted(line for line in done.stdout.splitlines() if line.startswith("weft preflight"))
    assert len(lines) == 2 and "n1: ok" in lines[0] and "mlx5_11" in lines[0] and lines[1].endswith("GID" + " 5" * 8)


def test_the_ranks_meet_where_rank_0_is(slurm, ranks):
    (ranks.folder / "hosts").write_text("n2\nn1\n")
    done = submit(slurm, ranks, "--no-preflight", "--answer", "srun-options=--label --distribution=arbitrary",
                  sbatch=[f"--export=ALL,SLURM_HOSTFILE={ranks.folder}/hosts"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert {(r["HOST"], r["TORCHRUN_node_rank"], r["MASTER_ADDR"]) for r in ranks.take()} == {
        ("n2", "0", "10.0.0.4"), ("n1", "1", "10.0.0.4")}


def test_apptainer_fetches_an_image_once_and_leaves_no_file(slurm, ranks):
    done = submit(slurm, ranks, "--image", IMAGE, "--answer", "container=apptainer", *ENOUGH_MEMLOCK)
    assert done.returncode == 0 and done.stdout.count("pulled") == 1, done.stdout
    assert [rank["STAND_IN_IMAGE"] for rank in ranks.take()] == [f"docker://{IMAGE}"] * 2
    assert not list(ranks.folder.glob("*.sif"))


def serve(slurm, ranks, *options, command):
    """What each node's stand-in server was given."""
    for program in ("vllm", "sglang"):
        ranks.install(program, 'exec record "$@"\n')
    script = ranks.folder / "job.sbatch"
    script.write_text(export("slurm", "--cluster", slurm.snapshot, "--set", f"PATH={ranks.path}", *ENOUGH_MEMLOCK,
                             *options, command=command))
    done = slurm.sbatch(script, cwd=ranks.folder)
    assert done.returncode == 0, done.stdout + done.stderr
    found = sorted(ranks.take(), key=lambda rank: rank["HOST"])
    return [rank | {"ARGV": " ".join(rank["ARGV"])} for rank in found], done.stdout


def test_one_server_spans_the_nodes(slurm, ranks):
    (first, second), output = serve(slurm, ranks, command=(*VLLM, "-tp", "8", "-pp", "2"))
    meeting = f"--master-addr 10.0.0.3 --master-port {first['MASTER_PORT']}"
    assert first["ARGV"].endswith(f"--port 8000 --nnodes 2 --node-rank 0 {meeting}")
    assert second["ARGV"].endswith(f"--headless --nnodes 2 --node-rank 1 {meeting}")
    assert [rank["VLLM_HOST_IP"] for rank in (first, second)] == ["10.0.0.3", "10.0.0.4"]
    assert "will listen on http://10.0.0.3:8000" in output


def test_under_ray_the_server_starts_once_all_nodes_have_joined(slurm, ranks):
    joined = ranks.folder / "joined"
    ranks.install("ray", f"""case $* in
status) [ -e {joined} ] && echo ' 0.0/16.0 GPU' || echo ' 0.0/8.0 GPU' ;;
*--head*) record ray "$@" ;;
*) record ray "$@"; touch {joined} ;;
esac""")
    found, _ = serve(slurm, ranks, command=(*VLLM, "-tp", "16", "--distributed-executor-backend", "ray"))
    server, head, worker = sorted(found, key=lambda rank: (rank["HOST"], rank["ARGV"].startswith("ray")))
    port = head["MASTER_PORT"]
    assert head["ARGV"] == f"ray start --head --port={port} --node-ip-address=10.0.0.3 --num-gpus=8"
    assert worker["ARGV"] == f"ray start --address=10.0.0.3:{port} --node-ip-address=10.0.0.4 --num-gpus=8 --block"
    assert (worker["NCCL_IB_HCA"], worker["GLOO_SOCKET_IFNAME"]) == EXPECTED["n2"][:2]
    assert server["RAY_ADDRESS"] == f"10.0.0.3:{port}" and "--nnodes" not in server["ARGV"]


def test_a_prefill_and_a_decode_server_share_the_allocation(slurm, ranks):
    found, output = serve(slurm, ranks, "--answer", "prefill-decode=yes", command=(*SGLANG, "--tp", "8"))
    for rank, role, address in zip(found, ("prefill", "decode"), ("10.0.0.3", "10.0.0.4"), strict=True):
        assert f"--disaggregation-mode {role}" in rank["ARGV"] and "--nnodes" not in rank["ARGV"]
        assert rank["SGLANG_HOST_IP"] == address and "cuda" in rank["UCX_TLS"]
        assert f"the {role} server will listen on http://{address}:30000" in output


@pytest.fixture
def change(slurm):
    """Changes a file of n2 until the test ends."""
    undo = []

    def write(path, text):
        undo.append((path, (slurm.lab.dir / "n2" / path.lstrip("/")).read_text()))
        slurm.lab.write("n2", path, text)
    yield write
    for path, text in undo:
        slurm.lab.write("n2", path, text)


@pytest.mark.parametrize("file, text, cause", [
    ("state", "1: DOWN\n", "rail mlx5_4 is down"),
    ("gid_attrs/types/5", "IB/RoCE v1\n", "rail mlx5_4 has no routable RoCE v2 GID at index 5")])
def test_the_preflight_stops_a_job_whose_rail_broke_after_the_probe(slurm, ranks, change, file, text, cause):
    change(f"{PORT}/{file}", text)
    done = submit(slurm, ranks, *ENOUGH_MEMLOCK)
    assert done.returncode != 0 and f"n2: {cause}" in done.stdout and ranks.take() == []


def test_the_preflight_stops_a_job_with_low_memlock(slurm, ranks):
    ranks.install("srun", 'exec /usr/bin/srun --ntasks=2 bash -c \'ulimit -l 64; exec "$@"\' - "${@: -3}"')
    done = submit(slurm, ranks, sbatch=[f"--export=ALL,PATH={ranks.path}"])
    assert done.returncode != 0 and "memlock is 64 KiB" in done.stdout and ranks.take() == []


def on_node(slurm, node, script, *arguments):
    return slurm.run([*slurm.lab.spaces[node].enter(), "env", "-i",
                      "/bin/bash", "-s", "--", *arguments], input=script)


@pytest.mark.parametrize("path, text, cause", [
    (None, None, "ok, no plugin needed, rails mlx5_0"),
    (f"{PORT}/state", "2: INIT\n", "rail mlx5_4 is down"),
    (f"{PORT}/rate", "200 Gb/sec (4X HDR)\n", "rail mlx5_4 runs at a rate of 200 Gb/s, not 400"),
    (f"{PORT}/gids/5", "0000:0000:0000:0000:0000:ffff:a9fe:0001\n", "rail mlx5_4 has no routable RoCE v2 GID"),
    ("/sys/class/net/enp154s0np0/mtu", "1500\n", "rail mlx5_4 has MTU 1500, not 9000"),
    ("/sys/class/infiniband_verbs/uverbs4/ibdev", "other\n", "rail mlx5_4 has no usable device file")])
def test_the_healthcheck_holds_a_node_to_the_snapshot(slurm, change, path, text, cause):
    if path:
        change(path, text)
    script = export("healthcheck", "--cluster", slurm.snapshot, *ENOUGH_MEMLOCK)
    done = on_node(slurm, "n2", script)
    assert done.returncode == bool(path) and done.stderr == ""
    assert done.stdout.startswith(f"n2: {cause}") and done.stdout.count("\n") == 1
    assert on_node(slurm, "n1", script).returncode == 0


def test_a_link_local_address_that_nccl_would_take_fails_the_node(slurm, change):
    change(f"{PORT}/gids/1", "0000:0000:0000:0000:0000:ffff:a9fe:0001\n")
    options = ("healthcheck", "--cluster", slurm.snapshot, *ENOUGH_MEMLOCK)
    done = on_node(slurm, "n2", export(*options))
    assert done.returncode == 1 and "link-local one at index 1" in done.stdout
    assert on_node(slurm, "n2", export(*options, "--set", "NCCL_IB_ADDR_RANGE=10.20.0.0/16")).returncode == 0


def test_the_healthcheck_names_a_missing_rail_and_finds_rails_without_a_snapshot(slurm):
    script = export("healthcheck", "--profile", "dgx-roce", "--answer", "model=H100", *ENOUGH_MEMLOCK)
    assert on_node(slurm, "n2", script).stdout == "n2: rail mlx5_9 is missing\n"
    done = on_node(slurm, "n2", export("healthcheck", "--profile", "roce", *ENOUGH_MEMLOCK))
    assert done.returncode == 0 and done.stdout.count("mlx5_") == 8


@pytest.mark.parametrize("library, release, cause", [
    (None, "2.50", "the Site plugin (libnccl-net.so) is not on the library path"),
    ("ncclNetPlugin_v4\0ncclNetPlugin_v5", "2.50", "too old: its API is v5"),
    ("ncclNetPlugin_v5\0ncclNetPlugin_v10", "2.26", "too old: it is of release 2.26"),
    ("ncclNetPlugin_v5\0ncclNetPlugin_v10", "2.50", "ok, plugin ")])
def test_the_plugin_must_be_there_and_recent(slurm, library, release, cause):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "VERSION").write_text(f"HPC-X v{release}\nucx-1.19\n")
        (folder / "site.yaml").write_text(
            f"extends: roce\nsettings: [{{prepend: LD_LIBRARY_PATH, value: {folder}, reason: The plugin.}}]\n"
            f"plugin: {{name: Site, files: libnccl-net.so, version-file: {folder}/VERSION, oldest: '2.50'}}")
        if library:
            (folder / "libnccl-net.so").write_text(library)
        script = export("healthcheck", "--cluster", slurm.snapshot, "--profile", folder / "site.yaml", "--nccl", "2.27",
                        *ENOUGH_MEMLOCK)
        done = on_node(slurm, "n1", script, "--plugin")
    assert cause in done.stdout and done.returncode == (not cause.startswith("ok"))


def test_the_dry_run_asks_the_real_scheduler(slurm):
    command = ("export", "slurm", "--cluster", slurm.snapshot, "--dry-run")
    assert "to start at" in weft(*command, env=slurm.env).stderr
    assert "partition" in weft(*command, "--partition", "missing", env=slurm.env, status=1).stderr
    assert slurm.run(["squeue", "-h"]).stdout == ""
