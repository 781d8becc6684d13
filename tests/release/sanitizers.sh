#!/usr/bin/env bash
# All tests under the address and undefined-behaviour sanitizers, and the concurrent code under the thread sanitizer.
set -euo pipefail
ASAN_OPTIONS=detect_leaks=0 WEFT_PRESET=asan ./dev test
TSAN_OPTIONS=halt_on_error=1 WEFT_PRESET=tsan ./dev test --tests-regex 'probe|remote'
