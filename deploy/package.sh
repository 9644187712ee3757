#!/usr/bin/env bash
# Makes the relocatable archive and the wheel, in dist/. Run by `./run package`.
set -euo pipefail
cd "$(dirname "$0")/.."
name=pixelloom-$(build/bin/loom-renderer --version)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist

for component in core renderer bundle; do
  cmake --install build --prefix "$stage/$name" --component "$component" >/dev/null
done
cp -r README.md docs "$stage/$name/"
tar -C "$stage" --owner=0 --group=0 -cf - "$name" | xz >"dist/$name.tar.xz"

CMAKE_PREFIX_PATH=$CONDA_PREFIX CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
  python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir dist .
ls -1 "$PWD/dist/${name%%-linux*}"-*
