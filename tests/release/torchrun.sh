#!/usr/bin/env bash
# Real torchrun, started by an export under real Slurm, completes a Gloo all-reduce across two nodes.
# So does an export's own test, the default job where there is no nccl-tests. Both need Debian's python3-torch.
set -euo pipefail
cd tests
/usr/bin/python3 -m pytest release/torchrun_check.py
