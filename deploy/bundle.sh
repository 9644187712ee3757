#!/usr/bin/env bash
# Makes an installed tree relocatable, by copying in the libraries that it needs. Usage: bundle.sh ENVIRONMENT TREE
set -euo pipefail
prefix=$1 tree=$2
CC=$prefix/bin/gcc

# These belong with the host's drivers. SDL and Vulkan serve ImGui back ends that we never call.
from_host='^lib(GL|GLX|GLdispatch|X11|Xext)\.so'
unused='^lib(SDL2|vulkan)'

bundle_needs_of() {
  local library
  for library in $(patchelf --print-needed "$1"); do
    [[ -e $prefix/lib/$library && ! -e $tree/lib/$library && ! $library =~ $from_host && ! $library =~ $unused ]] || continue
    cp -L "$prefix/lib/$library" "$tree/lib/"
    bundle_needs_of "$tree/lib/$library"
  done
}
mkdir -p "$tree/lib"
for file in "$tree"/bin/* "$tree"/lib/*.so; do [[ ! -f $file ]] || bundle_needs_of "$file"; done

# The loader insists on ImGui's SDL and Vulkan symbols, so a library of traps stands in for both.
if [[ -e $tree/lib/libimgui.so ]]; then
  nm -D --undefined-only "$tree/lib/libimgui.so" | awk '$2 ~ /^(SDL_|vk)/ { print "void " $2 "(void) { __builtin_trap(); }" }' |
    "$CC" -shared -fPIC -x c - -o "$tree/lib/libloom-unused.so"
  for library in $(patchelf --print-needed "$tree/lib/libimgui.so" | grep -E "$unused"); do
    patchelf --replace-needed "$library" libloom-unused.so "$tree/lib/libimgui.so"
  done
fi

# The OpenCL loader must read the host's list of drivers. This is how conda itself moves such a path.
python - "$tree/lib/libOpenCL.so.1" "$prefix" <<'END'
import os, pathlib, re, sys
path, prefix = pathlib.Path(sys.argv[1]), os.fsencode(sys.argv[2])
pattern = re.escape(prefix) + rb"(/etc/OpenCL[^\0]*)"
path.write_bytes(re.sub(pattern, lambda found: found[1] + bytes(len(prefix)), path.read_bytes()))
END

for file in "$tree"/bin/* "$tree"/lib/*.so*; do
  [[ -L $file ]] && continue
  "$("$CC" -print-prog-name=strip)" --strip-unneeded "$file"
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN/../lib' "$file"
done
