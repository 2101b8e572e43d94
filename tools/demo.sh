#!/usr/bin/env bash
# Installs what is missing, builds the program, and sends HL7 through examples/relay.toml.
# Usage: demo.sh [--console]    With that, it leaves examples/hospital running, for a browser.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $* != "" && $* != --console ]]; then
  echo "usage: $0 [--console]" >&2
  exit 2
fi

tools/install-deps.sh
cmake --preset release --log-level=WARNING
cmake --build --preset release --target segue

[[ $* != --console ]] || exec tools/demo-console.sh

segue=build/release/segue
count=200000
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$work"' EXIT

# shellcheck source=tools/logged.sh
source tools/logged.sh

# Port 0 picks a free port, so that the demo disturbs nothing that is running already.
$segue listen 127.0.0.1:0 > >(sed -n '1,/^$/w /dev/stdout' >"$work/first") 2>"$work/receiver.log" &
receiver=$!
receiver_address=$(logged 'listening on' "$work/receiver.log")
sed -e 's/127.0.0.1:2575/127.0.0.1:0/' -e "s/127.0.0.1:2576/$receiver_address/" \
  examples/relay.toml >"$work/segue.toml"
$segue run "$work/segue.toml" >"$work/engine.log" 2>&1 &
engine=$!
engine_address=$(logged 'listening on' "$work/engine.log")

printf '\nsender -> MLLP -> route Intake -> router -> route Deliver -> MLLP -> receiver\n'
printf '\nOne message goes in, and the engine acknowledges it:\n\n'
$segue send "$engine_address" examples/admission.hl7 2>&1

printf '\nNow %d more, each flushed to disk, acknowledged and delivered:\n\n' $count
$segue send "$engine_address" examples/admission.hl7 --repeat $count --window 64 --quiet 2>&1

# A stop would leave what is undelivered in the journal, for the next run.
for _ in {1..600}; do
  $segue status --config "$work/segue.toml" >"$work/status"
  grep -q 'messages to deliver: 0$' "$work/status" && break
  sleep 0.1
done
for process in $engine $receiver; do
  kill "$process"
  wait "$process"
done
tail -n 1 "$work/receiver.log"
grep -q "^$((count + 1)) received" "$work/receiver.log"
printf '\nThe first one, as it came out at the receiver:\n\n'
cat "$work/first"
printf 'What segue status said at the end:\n\n'
cat "$work/status"
printf '\nThe log of the engine:\n\n'
cat "$work/engine.log"
