#!/usr/bin/env bash
# The second half of demo.sh --console: leaves examples/hospital running, with traffic.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=tools/logged.sh
source tools/logged.sh

segue=$PWD/build/release/segue
hours=2
work=$(mktemp -d)
cp -r examples/hospital/{segue.toml,lockers} "$work"
password=$("$segue" user add demo --operate '*' --generate --config "$work/segue.toml")

# Port 0 picks a free port, so that the demo disturbs nothing that is running already.
run_hospital() {
  trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$work"' EXIT
  "$segue" listen 127.0.0.1:0 >/dev/null 2>"$work/receiver.log" &
  sed -i -e "s/127.0.0.1:2576/$(logged 'listening on' "$work/receiver.log")/" \
    -e 's/127.0.0.1:\(2575\|2577\|8444\)"/127.0.0.1:0"/' "$work"/{segue,lockers/*}.toml
  "$segue" run "$work/segue.toml" &
  python3 examples/hospital/feed.py "$(logged 'Analyser.* listening on' "$work/log")" \
    "$(logged 'Front desk.* listening on' "$work/log")" $((hours * 3600)) &
  wait $!
}

set -m # In a process group of its own, it outlives this script and a Ctrl-C.
run_hospital </dev/null &>"$work/log" &
address=$(logged 'the console is at' "$work/log")
cat <<END

The console is at  $address
User               demo
Password           $password

Look for the patient 100007, or repair a message in the error queue.
The demo ends after $hours hours and leaves nothing behind. To end it sooner: kill $!
END
