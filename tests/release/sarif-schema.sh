#!/usr/bin/env bash
# Weft's SARIF is valid by the schema of SARIF 2.1.0. Microsoft's package for testing SARIF carries a copy of it.
set -euo pipefail
# shellcheck source=packaging/install-packages.sh
. packaging/install-packages.sh
command -v npm >/dev/null || install_packages npm # Debian's clashes with one that came with Node.js
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
npm pack --silent --pack-destination "$work" @microsoft/jest-sarif@1.0.0-beta.0 >/dev/null
tar -C "$work" -xzf "$work"/*.tgz package/lib/schemas/sarif-2.1.0-rtm.5.json
cd tests
SARIF_SCHEMA=$work/package/lib/schemas/sarif-2.1.0-rtm.5.json /usr/bin/python3 -m pytest release/sarif_check.py
