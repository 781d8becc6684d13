#!/usr/bin/env bash
# Real torchrun, started by an export under real Slurm, completes a Gloo all-reduce across two nodes.
set -euo pipefail
cd tests
/usr/bin/python3 -m pytest release/torchrun_check.py
