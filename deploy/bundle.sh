#!/usr/bin/env bash
# Makes an installed tree relocatable, by copying in the libraries that it needs. Usage: bundle.sh ENVIRONMENT TREE
set -euo pipefail
prefix=$1 tree=$2
CC=$prefix/bin/gcc

# These belong with the host's drivers.
from_host='^lib(GL|GLX|GLdispatch|X11|Xext)\.so'
# These serve back ends of ImGui and a ZeroMQ mechanism that we never call.
unused='^lib(SDL2|vulkan|gssapi)'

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

# The loader insists on their symbols all the same, so a library of traps stands in for them.
users=("$tree/lib/libimgui.so" "$tree/lib/libzmq.so.5")
"$("$CC" -print-prog-name=nm)" -D --undefined-only --without-symbol-versions "${users[@]}" |
  awk '$2 ~ /^(SDL_|vk|gss_|GSS_)/ { print "void " $2 "(void) { __builtin_trap(); }" }' |
  "$CC" -shared -fPIC -x c - -o "$tree/lib/libloom-unused.so" \
    -Wl,--version-script=<(echo 'gssapi_krb5_2_MIT { gss_*; GSS_*; };')
for user in "${users[@]}"; do
  for library in $(patchelf --print-needed "$user" | grep -E "$unused"); do
    patchelf --replace-needed "$library" libloom-unused.so "$user"
  done
done

# The OpenCL loader must read the host's list of drivers. This is how conda itself moves such a path.
python - "$tree/lib/libOpenCL.so.1" "$prefix" <<'END'
import os, pathlib, re, sys
path, prefix = pathlib.Path(sys.argv[1]), os.fsencode(sys.argv[2])
pattern = re.escape(prefix) + rb"(/etc/OpenCL[^\0]*)"
path.write_bytes(re.sub(pattern, lambda found: found[1] + bytes(len(prefix)), path.read_bytes()))
END

# The core is loaded into other people's processes, which may have their own builds of these.
renamed=(libzmq.so.5 libsodium.so.26)
for file in "$tree"/bin/* "$tree"/lib/*.so*; do
  "$("$CC" -print-prog-name=strip)" --strip-unneeded "$file"
  for library in "${renamed[@]}"; do patchelf --replace-needed "$library" "loom-$library" "$file"; done
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN/../lib' "$file"
done
for library in "${renamed[@]}"; do
  patchelf --set-soname "loom-$library" "$tree/lib/$library"
  mv "$tree/lib/$library" "$tree/lib/loom-$library"
done
