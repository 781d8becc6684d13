#!/usr/bin/env bash
# Makes the pictures in docs/images from the demo clusters. Needs a built weft-gui.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=packaging/install-packages.sh
. packaging/install-packages.sh
install_packages screenshots

gui=$(cd "${WEFT_BIN:-build/bin}" && pwd)/weft-gui
images=$PWD/docs/images
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# picture NAME ARGUMENT...
picture() {
    xvfb-run -a -s "-screen 0 1366x768x24" "$gui" "${@:2}" --screenshot "$1.png"
    convert "$1.png" +dither -colors 255 -strip "PNG8:$images/$1.png"
}

cat >train.sbatch <<'JOB'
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

# An invented log, in which the third node has no libibverbs.
for rank in 0 1 2 3; do
    devices='NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/RoCE [2]mlx5_2:1/RoCE [3]mlx5_3:1/RoCE [RO]' network=IB
    if [ "$rank" = 2 ]; then devices='Failed to open libibverbs.so[.1]' network=Socket; fi
    for line in "Bootstrap: Using eno1:10.0.0.1$((rank + 1))<0>" 'NCCL version 2.27.7+cuda12.9' "$devices" \
        "Using network $network" "comm 0x1 rank $rank nranks 4 cudaDev 0 busId 1b000 commId 0x9 - Init START"; do
        echo "$rank: gpu0$((rank + 1)):41:41 [0] NCCL INFO $line"
    done
done >slurm-4711.out

# A saved cluster with three looks at it. Between the last two, a port was mended and another has gone down.
export XDG_DATA_HOME=$scratch/data
look() {
    "$(dirname "$gui")/weft" demo dgx-faults | jq "del(.synthetic, .name) | $1" >look.json
    "$(dirname "$gui")/weft" import look.json -o @lab >/dev/null 2>&1
}
port() { echo "(.nodes[$1].hcas[] | select(.name == \"$2\").ports[0])"; }
look "$(port 8 mlx5_0).state = \"DOWN\" | $(port 13 mlx5_6).state = \"DOWN\""
look .
picture cluster @lab --theme light
look "$(port 5 mlx5_9).rate = 400 | $(port 10 mlx5_3) += {state: \"DOWN\", counters: {link_downed: 9}}"
picture repair @lab --theme light --page repair
picture node demo:dgx-faults --theme dark --page node --node dgx15
picture what-if demo:dgx-roce --theme light --nccl 2.18 --port-down dgx03:mlx5_4
picture fabric demo:superpod --theme light --page fabric
picture plan demo:dgx-roce --theme light --page plan
picture check demo:dgx-roce --theme light --job train.sbatch
picture logs --theme light --log slurm-4711.out
picture learn --theme dark --lab cross-rack-hang
