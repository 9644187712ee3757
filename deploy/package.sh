#!/usr/bin/env bash
# Makes the relocatable archive. Usage: package.sh ENVIRONMENT BUILD OUT
set -euo pipefail
prefix=$1 build=$2 out=$3
root=$(dirname "$(dirname "$(realpath "$0")")")
name=pixelloom-$("$build/bin/loom-renderer" --version)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name

cmake --install "$build" --prefix "$tree" --component renderer >/dev/null
cmake --install "$build" --prefix "$tree" --component core >/dev/null
cp -r "$root/README.md" "$root/docs" "$tree/"

# These belong with the host's drivers. SDL and Vulkan serve ImGui back ends that we never call.
from_host='^lib(OpenCL|GL|GLX|OpenGL|GLdispatch|X11|Xext)\.so'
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

for file in "$tree"/bin/* "$tree"/lib/*.so*; do
  [[ -L $file ]] && continue
  "$("$CC" -print-prog-name=strip)" --strip-unneeded "$file"
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN/../lib' "$file"
done

mkdir -p "$out"
tar -C "$stage" --owner=0 --group=0 -cf - "$name" | xz >"$out/$name.tar.xz"
echo "$out/$name.tar.xz"
