"""An MPIJob's launcher and workers, started as its operator starts them, with real Open MPI and a stock OpenSSH."""
import fcntl
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from exports import DGX_RAILS, Ranks, container_process, export, pod_templates
from fakenode import dgx
from lab import Lab
from weft_paths import WEFT

pytestmark = pytest.mark.lab
ODD = ["it's \"two\" words", "$(x) `y` $$ $(NODE_NAME)", "a\nb", ":", "", "é; #"]
WORKERS = {"n1": "train-worker-0.train.default.svc", "n2": "train-worker-1.train.default.svc"}
# What kubeflow/mpi-operator adds to the launcher's `env`.
OPERATORS_ENV = {"K_MPI_JOB_ROLE": "launcher", "OMPI_MCA_orte_keep_fqdn_hostnames": "true",
                 "OMPI_MCA_orte_default_hostfile": "/etc/mpi/hostfile", "OMPI_MCA_orte_set_default_slots": "2",
                 "OMPI_MCA_plm_rsh_args": "-o ConnectionAttempts=10"}
# A container's own files: $1 holds the Secret, the hostfile and the names that DNS knows.
CONTAINER = """mount -t tmpfs run /run/sshd; mkdir /run/sshd/proc; mount --rbind /run/proc /run/sshd/proc
mount --rbind /run/sshd /run; mount --bind "$1/root" /root
mount -t overlay etc -o "lowerdir=$1/etc:/etc" /etc; mount --bind "$1/hosts" /etc/hosts; shift; exec "$@"
"""
OPEN_MPI_5 = Path("/var/cache/weft-lab/openmpi5")


def open_mpi_5():
    OPEN_MPI_5.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{OPEN_MPI_5}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (OPEN_MPI_5 / "complete").exists():
            subprocess.run(["micromamba", "create", "-yq", "-p", OPEN_MPI_5, "-c", "conda-forge", "openmpi=5"],
                           check=True)
            (OPEN_MPI_5 / "complete").touch()
    return f"{OPEN_MPI_5}/bin:"


def write_volumes(folder):
    for part in ("root/.ssh", "etc/mpi", "etc/ssh"):
        (folder / part).mkdir(parents=True)
    keys = folder / "root/.ssh"
    subprocess.run(["ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", keys / "id_rsa"], check=True)
    shutil.copy(keys / "id_rsa.pub", keys / "authorized_keys")
    keys.chmod(0o1777)
    (folder / "etc/mpi/hostfile").write_text("".join(f"{name} slots=2\n" for name in WORKERS.values()))
    (folder / "etc/passwd").write_text("root:*:0:0::/root:/bin/bash\nsshd:*:103:65534::/run/sshd:/bin/false\n")
    for config in ("ssh_config", "sshd_config"):
        (folder / "etc/ssh" / config).touch()
    (folder / "hosts").write_text(f"127.0.0.1 localhost\n10.0.0.3 n1 {WORKERS['n1']}\n10.0.0.4 n2\n")


def publish_second_worker(folder):
    with (folder / "hosts").open("a") as hosts:
        hosts.write(f"10.0.0.4 {WORKERS['n2']}\n")


@pytest.mark.parametrize("release", (4, pytest.param(5, marks=pytest.mark.conda)))
def test_mpirun_gives_every_rank_its_settings(release):
    assert shutil.which("mpirun"), "install openmpi-bin"
    own_path = open_mpi_5() if release == 5 else ""
    launcher = {"name": "launcher", "netdevs": [{"name": "eth0", "default_route": True, "addrs": ["10.244.0.9/24"]}]}
    # Each node has a /tmp of its own.
    with (Lab([dgx("n1", 1), dgx("n2", 2, storage=False), launcher]) as lab,
          tempfile.TemporaryDirectory(dir="/dev/shm") as name):
        folder = Path(name)
        ranks, snapshot = Ranks(folder, stand_ins={}), folder / "cluster.json"
        assert lab.run([WEFT, "probe", "n1", "n2", "-F", lab.ssh_config, "-o", snapshot]).returncode == 0
        # Kubernetes knows the nodes by other names than their own, so only NODE_NAME can tell them apart.
        snapshot.write_text(snapshot.read_text().replace('"hostname":"n', '"hostname":"k8s-n'))
        values = {f"ODD_{i}": text for i, text in enumerate(ODD)}
        text = export("mpijob", "--cluster", snapshot, "--min-memlock", "64", "--answer", "gpus-per-node=2",
                      "--answer", "rdma-resource=rdma/rails",
                      *(word for name, value in values.items() for word in ("--set", f"{name}={value}")),
                      command=[ranks.record, *ODD])
        first, worker = (pod["spec"] for pod in pod_templates(text))
        write_volumes(folder)
        lab.spaces["launcher"].ip(["route add 10.0.0.0/24 dev eth0"])
        for node in WORKERS:
            lab.spaces[node].ip(["route add 10.244.0.0/24 dev eno1"])

        def start(pod, node, variables, **options):
            argv, env = container_process(pod["containers"][0], f"k8s-{node}")
            image = {"PATH": own_path + ranks.path, "LD_LIBRARY_PATH": "/image/lib", "HOME": "/root"}
            space = lab.spaces[node]
            space.children.append(subprocess.Popen(
                [*space.enter(), "unshare", "--mount", "sh", "-ec", CONTAINER, "pod", folder, *argv],
                env=image | env | variables, stdin=subprocess.DEVNULL, **options))
            return space.children[-1]

        for node in WORKERS:
            start(worker, node, {"K_MPI_JOB_ROLE": "worker"})
        # On the host's network, the launcher may land beside a worker.
        process = start(first, "n1" if first.get("hostNetwork") else "launcher", OPERATORS_ENV,
                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        late = threading.Timer(4, publish_second_worker, [folder])
        late.start()
        said = process.communicate(timeout=120)[0]
        late.join()
        assert process.returncode == 0, said
        found = ranks.take()

    plain = "=" + ",".join(f"mlx5_{i}" for i in range(8))
    assert sorted((r["RANK"], r["NODE_NAME"], r["NCCL_IB_HCA"]) for r in found) == [
        ("0", "k8s-n1", DGX_RAILS), ("1", "k8s-n1", DGX_RAILS), ("2", "k8s-n2", plain), ("3", "k8s-n2", plain)]
    for rank in found:
        assert {name: rank[name] for name in values} == values and rank["ARGV"] == ODD
        assert rank["NCCL_SOCKET_IFNAME"] == "eno1" and "/image/lib" in rank["LD_LIBRARY_PATH"].split(":")
        assert ("PRTE_LAUNCHED" in rank) == (release == 5)
    assert said.count(": ok, ") == 2
