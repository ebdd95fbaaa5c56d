# shellcheck shell=bash
# The program knows its own words. Where it offers none, Bash completes a file name.
_myofield_cli() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _myofield_cli myofield-cli
