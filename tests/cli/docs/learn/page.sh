#!/bin/bash
# Usage: page.sh PAGE
# Runs the `sh` blocks of a page in the current folder, and prints the page with each `text` or `cuda`
# block replaced by what the commands before it printed on 80 columns. After a line
# <!-- sections: A|B -->, a block keeps only the paragraphs that start with A or B.
set -euo pipefail
export COLUMNS=80

output() { # SECTIONS
    awk '!/^ / { notice = /^gridtune: there is no file/ } !notice' printed |
        awk -v RS= -v wanted="^ *($1)" '$0 ~ wanted { print (shown++ ? "\n" : "") $0 } END { exit !shown }' ||
        { echo "page.sh: nothing that starts with '$1' came of: $(cat commands)" >&2 && false; }
}

sections= inside=
while IFS= read -r line; do
    if [ "$inside" = sh ] && [ "$line" = '```' ]; then
        bash -e commands >printed 2>&1 </dev/null || { cat commands printed >&2 && false; }
    elif [ "$inside" = sh ]; then
        printf '%s\n' "$line" >>commands
    elif [ -n "$inside" ] && [ "$line" != '```' ]; then
        continue
    fi
    printf '%s\n' "$line"
    case $line in
    '```') inside= sections= ;;
    '```sh') inside=sh && : >commands ;;
    '```text' | '```cuda') inside=output && output "$sections" ;;
    '<!-- sections: '*) sections=${line:15:-4} ;;
    esac
done <"$1"
