#!/usr/bin/env bash
# Makes the pictures in docs/images from the demo clusters. Needs a built weft-gui and xvfb-run.
set -euo pipefail
cd "$(dirname "$0")/.."
gui=${WEFT_BIN:-build/bin}/weft-gui
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# picture NAME ARGUMENT...
picture() {
    xvfb-run -a -s "-screen 0 1366x768x24" "$gui" "${@:2}" --screenshot "docs/images/$1.png"
}

cat >"$scratch/train.sbatch" <<'JOB'
#!/bin/bash
#SBATCH --job-name=train
#SBATCH --nodes=4
#SBATCH --gpus-per-node=8

# Copied from the last cluster.
export NCCL_IB_HCA=mlx5
export NCCL_IB_GID_INDEX=1
export NCCL_SOCKET_IFNAME=eno3
export NCCL_IB_TIMEOUT=22
export NCCL_DEBGU=WARN

srun torchrun --nnodes=4 --nproc-per-node=8 train.py
JOB

picture cluster demo:dgx-faults --theme light
picture node demo:dgx-faults --theme dark --page node --node dgx15
picture plan demo:dgx-roce --theme light --page plan
picture check demo:dgx-roce --theme light --job "$scratch/train.sbatch"
