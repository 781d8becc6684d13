#!/usr/bin/env bash
# Released UCX libraries, on stand-in devices, choose what Weft predicts. With --add VERSION, takes a release in.
# It needs root, micromamba and a C compiler.
set -euo pipefail
PYTHONPATH=tests/support:tests/lab exec /usr/bin/python3 -B tests/release/ucx/check.py "$@"
