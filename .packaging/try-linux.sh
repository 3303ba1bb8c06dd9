#!/usr/bin/env bash
# Build the Linux archive in a fresh virtual environment, unpack it elsewhere, and use it.
#     .packaging/try-linux.sh [a folder to work in, which is kept]
set -euo pipefail
scratch=$(realpath -m "${1:-$(mktemp -d)}")
cd "$(dirname "$0")/.."
python3 -m venv --clear "$scratch/venv"
"$scratch/venv/bin/pip" install -q --no-compile '.[freeze]'
rm -f "$scratch"/dist/Limen-*.tar.xz
"$scratch/venv/bin/python" .packaging/build.py --dist "$scratch/dist" --work "$scratch/build"
xvfb-run -a -s '-screen 0 1366x768x24' tests/installed/frozen.sh "$scratch"/dist/Limen-*.tar.xz
