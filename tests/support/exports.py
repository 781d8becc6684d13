"""Runs exports without their schedulers, and records what each rank was given."""
import json
import os
import re
import subprocess
from pathlib import Path

import yaml
from weft_paths import weft

PROFILES = ("amd-roce aws-efa azure-ib coreweave-ib coreweave-ib-sharp coreweave-roce dgx-roce gcp-roce infiniband"
            " lumi-slingshot oci-roce pcie roce tcp").split()
KUBERNETES = ("pod", "indexed-job", "mpijob", "pytorchjob", "jobset", "trainjob")
SERVERS = ("lws", "prefill-decode")  # they need a command
SCRIPTS = ("env", "slurm", "docker", "healthcheck")
TARGETS = (*SCRIPTS, "nccl-conf", *KUBERNETES)
IMAGE = "registry.example/team/train:1.0"
DGX_RAILS = "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"
NOT_OFFERED = {
    "aws-efa": {"nccl-conf"}, "coreweave-roce": {"nccl-conf"}, "gcp-roce": {"nccl-conf"},
    "lumi-slingshot": {"docker", *KUBERNETES, *SERVERS},
    "pcie": {"healthcheck", *KUBERNETES[1:], *SERVERS}, "tcp": {"prefill-decode"},
}
OFFERS = [(profile, target) for profile in PROFILES for target in TARGETS if target not in NOT_OFFERED.get(profile, ())]
SERVER_OFFERS = [(profile, target) for profile in PROFILES for target in SERVERS
                 if target not in NOT_OFFERED.get(profile, ())]
VLLM = ("vllm", "serve", "example/model")
SGLANG = ("sglang", "serve", "--model-path", "example/model")

# What an image would define, over anything that was exported outside it.
IMAGE_ENV = "NCCL_NET_PLUGIN=from-image NCCL_SOCKET_IFNAME=from-image LD_LIBRARY_PATH=/image/lib"
STAND_INS = {
    "torchrun": """for option; do
    case $option in --) shift; break ;; --*) export "TORCHRUN_${option#--}"; shift ;; *) break ;; esac
done
exec "$@"
""",
    "apptainer": f"""if [ "$1" = pull ]; then echo "$4" >"$3"; echo "pulled $4"; exit; fi
shift
while [ "${{1#-}}" != "$1" ]; do [ "$1" = --bind ] && shift; shift; done
export STAND_IN_IMAGE=$(cat "$1" 2>/dev/null || echo "$1"); shift
exec env {IMAGE_ENV} "$@"
""",
    "docker": f"""shift; passed=()
while [ "${{1#-}}" != "$1" ]; do
    [ "$1" = --env ] && case $2 in *=*) passed+=("$2") ;; *) passed+=("$2=${{!2}}") ;; esac
    [ "$1" = --entrypoint ] && entrypoint=$2
    [ "$1" = --rm ] || shift; shift
done
shift
exec env -i PATH="$PATH" {IMAGE_ENV} "${{passed[@]}}" "${{entrypoint:-false}}" "$@"
""",
}
# For a real srun that lacks pyxis.
PYXIS = f"""options=()
while [ "${{1#-}}" != "$1" ]; do
    case $1 in
    --container-image=*) export STAND_IN_IMAGE=${{1#*=}} ;;
    --container-* | --no-container-*) ;;
    *) options+=("$1") ;;
    esac
    shift
done
exec /usr/bin/srun "${{options[@]}}" env {IMAGE_ENV} "$@"
"""
WITHOUT_SCHEDULER = {
    "srun": 'while [ "${1#-}" != "$1" ]; do shift; done\n'
            'SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NTASKS=1 exec "$@"\n',
    "scontrol": "echo NodeAddr=first-node\n",
    "mpirun": """passed=()
while [ "$1" != bash ]; do
    [ "$1" = -x ] && case $2 in *=*) passed+=("$2") ;; *) passed+=("$2=${!2}") ;; esac
    shift
done
exec env -i PATH="$PATH" OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_LOCAL_RANK=0 "${passed[@]}" "$@"
""",
}


def export(target, *options, command=(), **more):
    """The text of an export, with an image where the target needs one."""
    image = ["--image", IMAGE] if target in ("docker", *KUBERNETES, *SERVERS) else []
    return weft("export", target, *image, *options, *(["--", *command] if command else []), **more).stdout


def export_demo(profile, target, *options, **more):
    return export(target, "--cluster", f"demo:{profile}", "--profile", profile, *options, **more)


def demo(name):
    return json.loads(weft("demo", name).stdout)


def save(folder, snapshot):
    path = Path(folder, "cluster.json")
    path.write_text(json.dumps(snapshot))
    return path


def code_of(text):
    return "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("# "))


def prose_of(text):
    """The comments as one line."""
    return " ".join(" ".join(line.lstrip()[1:] for line in text.splitlines() if line.lstrip().startswith("# ")).split())


def pod_templates(text):
    """Each Pod of a manifest, as {"metadata", "spec"}."""
    def walk(node):
        if isinstance(node, dict) and "containers" in node.get("spec", {}):
            yield node
        elif isinstance(node, (dict, list)):
            for child in node.values() if isinstance(node, dict) else node:
                yield from walk(child)
    return list(walk(list(yaml.safe_load_all(text))))


def expand(text, variables):
    """Kubernetes' expansion of $(NAME) and $$."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[0] == "$$" else variables.get(m[1], m[0]), text)


def container_process(container, node):
    """The argument list and the environment that the kubelet would give it."""
    variables = {}
    for entry in container.get("env", []):
        variables[entry["name"]] = expand(entry["value"], variables) if "value" in entry else node
    return [expand(word, variables) for word in container["command"] + container.get("args", [])], variables


class Ranks:
    """A folder with stand-ins, and a program `record` that saves its arguments and environment."""

    def __init__(self, folder, stand_ins=WITHOUT_SCHEDULER):
        self.folder = Path(folder)
        self.bin, self.out = self.folder / "bin", self.folder / "out"
        self.bin.mkdir()
        self.out.mkdir()
        self.out.chmod(0o777)
        record = (f'file=$(mktemp {self.out}/XXXXXX)\n'
                  '{ HOST=$(uname -n) env -0; printf "\\0"; printf "%s\\0" "$#" "$@"; } >"$file"\n')
        for name, body in {**STAND_INS, **stand_ins, "record": record, "all_reduce_perf": record}.items():
            self.install(name, body)
        self.record = str(self.bin / "record")
        self.path = f"{self.bin}:/usr/bin:/bin"

    def install(self, name, body):
        (self.bin / name).write_text("#!/bin/bash\n" + body)
        (self.bin / name).chmod(0o755)

    def take(self):
        """The environment of each rank so far, with its arguments under "ARGV"."""
        ranks = []
        for file in self.out.iterdir():
            variables, arguments = file.read_bytes().decode().split("\0\0", 1)
            ranks.append(dict(entry.split("=", 1) for entry in variables.split("\0")))
            ranks[-1]["ARGV"] = arguments.split("\0")[1:-1]
            file.unlink()
        return ranks

    def start(self, target, text, node="some-node", template=0, **variables):
        """Runs an export here, as a Pod of that template or on its first node."""
        env = {"PATH": self.path, "SLURMD_NODENAME": node, "SLURM_JOB_ID": "7", "NODE_RANK": "0",
               "MASTER_ADDR": "first-node", **variables}
        if target in (*KUBERNETES, *SERVERS):
            argv, own = container_process(pod_templates(text)[template]["spec"]["containers"][0], node)
            env = {"PATH": self.path, "JOB_COMPLETION_INDEX": "0", "RANK": "0", "PET_NODE_RANK": "0",
                   "PET_MASTER_ADDR": "given", "PET_MASTER_PORT": "29500", **variables, **own}
        else:
            script = self.folder / "job.sh"
            script.write_bytes(text.encode())
            argv = ["dash", "-c", '. "$0"; exec record', script] if target == "env" else ["bash", script]
        return subprocess.run(argv, env=env, capture_output=True, text=True, timeout=60, cwd=self.folder,
                              stdin=subprocess.DEVNULL)

    def run(self, target, text, **options):
        done = self.start(target, text, **options)
        assert done.returncode == 0, done.stdout + done.stderr + text
        return self.take()


def settings(*options):
    """The variables that an `env` export leaves in an empty shell."""
    done = subprocess.run(["dash", "-c", export("env", *options) + "exec env -0"], capture_output=True, text=True,
                          env={"PATH": os.defpath}, check=True)
    found = dict(entry.split("=", 1) for entry in done.stdout.split("\0")[:-1])
    return {name: value for name, value in found.items() if name not in ("PATH", "PWD")}
