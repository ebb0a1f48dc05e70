#!/bin/bash
# Usage: lint.sh FILE...
# Finds checks in shell tests that cannot fail: `set -e` ignores the status of a command before &&,
# and of one after !. Such a line must go on to `|| fail`, or be a condition.
start='(^|; +(do +|then +|else +)?|^ *[\w|* ]+\) ) *'
check='(\w+=\S* +)*(cmp|diff|grep|test|gridtune|python3|\[\[?) '
! grep -HnP "$start($check((?!\|\|)[^;])*&& |! )(?!.*(\|\||; (then|do)\b))" "$@" |
    sed 's/$/   <- its failure would be lost/' | grep .
