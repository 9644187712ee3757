#!/usr/bin/env bash
# Makes an installed tree relocatable, by copying in the libraries that it needs. Usage: bundle.sh ENVIRONMENT TREE
# shellcheck disable=SC2016 # $ORIGIN is for the loader.
set -euo pipefail
prefix=$1 tree=$2
export PATH=$prefix/bin:$PATH
tool() { "$(gcc -print-prog-name="$1")" "${@:2}"; }

# These serve back ends of ImGui and a ZeroMQ mechanism that we never call.
unused='^lib(SDL2|vulkan|gssapi)'
# The core is loaded into other people's processes, which may have their own builds of these.
renamed=(libzmq.so.5 libsodium.so.26)

# Copies what a file needs into a folder. libGL belongs with the host's drivers, so ours is a spare,
# which lets a server that has none run headless.
bundle() {
  local library folder
  for library in $(patchelf --print-needed "$1"); do
    [[ $library == libGL.so.1 ]] && folder=$tree/lib/spare || folder=$2
    [[ -e $prefix/lib/$library && ! -e $folder/$library && ! $library =~ $unused ]] || continue
    cp -L "$prefix/lib/$library" "$folder/"
    bundle "$folder/$library" "$folder"
  done
}
mkdir -p "$tree/lib/spare"
for file in "$tree"/bin/* "$tree/lib/libpixelloom.so"; do bundle "$file" "$tree/lib"; done
tool strip --strip-unneeded "$tree"/bin/* "$tree"/lib/*.so* "$tree"/lib/spare/*

# The loader insists on the unused symbols all the same, so a library of traps stands in for them.
users=("$tree/lib/libimgui.so" "$tree/lib/libzmq.so.5")
tool nm -D --undefined-only --without-symbol-versions "${users[@]}" |
  awk '$2 ~ /^(SDL_|vk|gss_|GSS_)/ { print "void " $2 "(void) { __builtin_trap(); }" }' |
  gcc -shared -fPIC -x c - -o "$tree/lib/libloom-unused.so" -Wl,--version-script=<(echo 'gssapi_krb5_2_MIT { gss_*; GSS_*; };')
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

for library in "${renamed[@]}"; do
  patchelf --set-soname "loom-$library" "$tree/lib/$library"
  mv "$tree/lib/$library" "$tree/lib/loom-$library"
done
for file in "$tree"/bin/* "$tree"/lib/*.so* "$tree"/lib/spare/*; do
  for library in "${renamed[@]}"; do patchelf --replace-needed "$library" "loom-$library" "$file"; done
  patchelf --set-rpath '$ORIGIN' "$file"
done
patchelf --set-rpath '$ORIGIN/../lib:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib:$ORIGIN/../lib/spare' "$tree"/bin/*
