#!/usr/bin/env bash
# What an operator does first, with the `weft` on PATH and nothing from the source tree. With --window, also weft-gui.
set -euo pipefail
trap 'echo "The main job failed at: $BASH_COMMAND" >&2' ERR
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# exits STATUS COMMAND...: its output is left in the file "said"
exits() {
    local status=0
    "${@:2}" >said 2>&1 || status=$?
    [ "$status" = "$1" ] || { cat said && echo "Exit status $status, not $1, from: ${*:2}" && exit 1; } >&2
}

exits 0 weft probe --via local -o here.json.gz
exits 0 weft show here.json.gz --json
grep -qF "\"$(uname -n | cut -d. -f1)" said

cat >node-gpu01.txt <<'PASTE'
$ ibstat
CA 'mlx5_0'
	Port 1:
		State: Active
		Rate: 400
		Link layer: InfiniBand
PASTE
exits 0 weft import node-gpu01.txt -o pasted.json
exits 0 weft show pasted.json --node gpu01
grep -q mlx5_0 said

exits 0 weft demo dgx-roce -o cluster.json
exits 0 weft export slurm --cluster cluster.json -o job.sbatch
grep -q 'NCCL_IB_HCA=.*mlx5_11' job.sbatch
exits 0 weft check job.sbatch --cluster cluster.json
exits 0 weft export jobset --cluster cluster.json --image registry.example/train:1 -o job.yaml
exits 0 weft check job.yaml --cluster cluster.json

printf '#!/bin/bash\n#SBATCH --nodes=4\nexport NCCL_IB_HCA=ibp\nsrun ./train\n' >old.sbatch
exits 1 weft check old.sbatch --cluster cluster.json
grep -q hca-no-match said
# A demo's values are not written into a job.
sed 's/"synthetic": *true/"synthetic": false/' cluster.json >own.json
exits 0 weft check old.sbatch --cluster own.json --fix

if [ "${1:-}" = --window ]; then
    exits 0 xvfb-run -a weft-gui cluster.json --job job.sbatch --screenshot window.png
    [ "$(stat -c %s window.png)" -gt 20000 ] # a window without text is far smaller
fi
echo "The main job ran with $(command -v weft)."
