# The facts of judge.awk, read twice, less what `forget` deletes for a card, a size and an origin,
# any of which may be empty. To forget a measurement revives no older definition.
function is_doomed() {
    return (!card || $4 == card) && (!size || $6 == size) && (!origin || $7 == origin)
}

function has_rival(edition, other) {
    for (other in editions)
        if (other != edition) return 1
}

{ is_trial = $1 == "passed" || $1 == "failed" }

NR == FNR {
    if (is_trial && !is_doomed()) { editions[$2]; devices[$4, $7] }
    next
}

$1 == "tuned" && !(($4, $5) in devices) && !($5 == "measured" && has_rival($2)) { $1 = "attempted" }
is_trial ? !is_doomed() : $1 != "limited" || $2 in editions
