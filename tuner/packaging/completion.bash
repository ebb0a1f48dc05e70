# Bash completion for gridtune. It asks the program's --help, so it knows every command and flag.

# PROGRAM HEADING [COMMAND]: the indented lines under that heading of the help.
_gridtune_help() {
    COLUMNS=10000 "$1" ${3:+"$3"} --help 2>/dev/null | sed -n "/^$2:/,/^\$/s/^  //p"
}

_gridtune() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} words='' value
    value=$(_gridtune_help "$program" Options "$command" |
        awk -F '  ' -v flag="$previous" '{
            count = split($1, parts, /,? /)
            for (i = 1; i < count; i++)
                if (parts[i] == flag && parts[count] !~ /^-/) print parts[count]
        }')
    COMPREPLY=()
    if [ "$COMP_CWORD" = 1 ]; then
        words="$(_gridtune_help "$program" Commands | cut -d ' ' -f 1) --help --version"
    elif [ -n "$value" ]; then
        [[ $value != *\|* ]] || words=${value//|/ }
    elif [[ $word = -* ]]; then
        words=$(_gridtune_help "$program" Options "$command" | sed 's/  .*//' |
            grep -oE -- '(^| )--?[A-Za-z][a-z0-9-]*')
    elif "$program" "$command" --help 2>/dev/null | grep -q '^Usage:.*SCRIPT'; then
        words=$(_gridtune_help "$program" 'Bundled examples')
        mapfile -t COMPREPLY < <(compgen -f -X '!*.lua' -- "$word" || true; compgen -d -- "$word" || true)
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$word" || true)
}

complete -o default -o filenames -F _gridtune gridtune
