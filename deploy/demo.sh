#!/usr/bin/env bash
# Runs a demo trainer beside a renderer. The arguments go to `loom-publisher demo`.
set -euo pipefail
started=()
scratch=
finish() {
  ((${#started[@]} == 0)) || kill "${started[@]}" 2>/dev/null || true
  wait
  [[ -z $scratch ]] || rm -rf "$scratch"
}
trap finish EXIT
trap 'exit 0' INT TERM

is_listening() { loom-renderer status >/dev/null 2>&1; }

# Fails if the renderer ends first, having said why.
start_renderer() {
  loom-renderer "$@" &
  renderer=$!
  started+=("$renderer")
  until is_listening; do
    kill -0 "$renderer" 2>/dev/null || return 1
    sleep 0.05
  done
}

# The renderer must listen where the trainer sends.
arguments=()
while (($#)); do
  case $1 in
    --endpoint) export PIXELLOOM_ENDPOINT=${2:?--endpoint needs a value} && shift ;;
    --endpoint=*) export PIXELLOOM_ENDPOINT=${1#*=} ;;
    -h | --help) exec loom-publisher demo --help ;;
    *) arguments+=("$1") ;;
  esac
  shift
done

if [[ -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
  echo "There is no display, so the demo runs headless."
  scratch=$(mktemp -d)
  export PIXELLOOM_ENDPOINT=ipc://$scratch/socket
  [[ " ${arguments[*]}" == *" --steps"* ]] || arguments+=(--steps 2000)
  start_renderer --headless --size 256x256
  loom-publisher demo "${arguments[@]}"
  loom-renderer screenshot --size 720x720 -o pixelloom-demo.png
  echo "Saved $PWD/pixelloom-demo.png"
  exit
fi

if is_listening; then
  echo "A renderer is running already, so the demo goes to that one."
  exec loom-publisher demo "${arguments[@]}"
fi
start_renderer
loom-publisher demo "${arguments[@]}" &
trainer=$!
started+=("$trainer")
cat <<END
The trainer is process $trainer and the renderer $renderer. Kill either, and the other carries on. Start it again with
  ./run exec loom-publisher demo${arguments[*]:+ ${arguments[*]@Q}}    or    ./run exec loom-renderer
Esc in the window, or Ctrl+C here, ends the demo.
END

# A process that was killed leaves the other running. Closing the window, or an error, ends both.
status=0
wait -n || status=$?
((status == 0 || status > 128)) || exit "$status"
if kill -0 "$renderer" 2>/dev/null; then
  wait "$renderer"
elif ((status != 0)); then
  wait "$trainer"
fi
