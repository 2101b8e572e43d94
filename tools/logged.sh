# shellcheck shell=bash

# Waits for a line of a log to match a pattern, and prints the rest of that line.
# Usage: logged PATTERN FILE
logged() {
  for _ in {1..200}; do
    sed -n "s|.*$1 ||p" "$2" 2>/dev/null | grep . && return
    sleep 0.05
  done
  cat "$2" >&2
  return 1
}
