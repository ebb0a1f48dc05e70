#!/bin/bash
# Checks that the C code sets each name that a template asks for, since a misspelt flag would only
# be off, and that each file which a template includes exists.
cd "$(dirname "$0")/.."
templates=(templates/*/* include/gridtune/*)
known=$(grep -rhoE '"\w+"' --include='*.[ch]' tuner | tr -d '"' | sort -u)
{
    grep -HnoP '//@(if|each) !?\K.*|\$\w+\$' "${templates[@]}" | tr -d '$' |
        awk -F: 'NR == FNR { known[$0]; next } !($3 in known)' <(echo "$known") - |
        sed 's/$/   <- no C code sets this name/'
    grep -HnoP '//@include \K[^$]+$' "${templates[@]}" |
        awk -F: 'NR == FNR { known[$0]; next } !($3 in known)' <(printf '%s\n' "${templates[@]##*/}") - |
        sed 's/$/   <- there is no such template/'
} | { ! grep .; }
