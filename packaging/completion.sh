# shellcheck shell=bash
# Commands and options come from the program, and anything else is taken for a file.
_segue() {
  mapfile -t COMPREPLY < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _segue segue
