#!/usr/bin/env bash
# Released NCCL libraries, on stand-in devices, choose what Weft predicts. With --add VERSION, makes a release's vectors.
# It needs Linux on x86-64, micromamba, and the right to make a network namespace; each release takes up to 1 GB.
set -euo pipefail
PYTHONPATH=tests/support:tests/lab exec /usr/bin/python3 -B tests/release/nccl/check.py "$@"
