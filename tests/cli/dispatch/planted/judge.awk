# Judges a database's answers by what the history has told it. It reads the facts and then the
# answers, prints how each verified one was matched, and exits 1 if one should not be.
#   passed|failed EDITION BLOCK CARD MODE SIZE ORIGIN
#   limited EDITION              a constraint kept blocks of 96 to sizes up to 2000
#   tuned|attempted EDITION STEP CARD ORIGIN       the latter may or may not have become current
#   answer EDITION BLOCK CARD MODE SIZE TRUST MATCH
$1 == "passed" { passed[$2, $3]; passed_at[$2, $3, $6]; passed_on[$2, $3, $6, $4] }
$1 == "failed" { failed[$2, $3]; failed_at[$2, $3, $6] }
$1 == "failed" && $7 == "measured" { failed_on[$2, $3, $4] }
$1 == "limited" { limited[$2] }
$1 == "tuned" && $3 > latest { latest = $3 }
($1 == "tuned" || $1 == "attempted") && $3 > step[$2] { step[$2] = $3 }

function objection(edition, block, card, size) {
    if (edition == 0) return "its reference cannot tell"
    if (!((edition, block) in passed)) return "it never passed"
    if (step[edition] < latest) return "its definition is superseded"
    if ((edition, block, size) in failed_at) return "it failed at this size"
    if ((edition, block) in failed && !((edition, block, size) in passed_at))
        return "it failed at another size, and never passed at this one"
    if ((edition, block, card) in failed_on && !((edition, block, size, card) in passed_on))
        return "it failed on this GPU, and never passed on it at this size"
    if (edition in limited && block == 96 && size > 2000) return "the constraint forbids it"
}

$1 == "answer" && $7 == "verified" {
    why = objection($2, $3, $4, $6)
    if (why) {
        print $0 ", but " why > "/dev/stderr"
        status = 1
    }
    print $8
    if (($2, $3) in failed) print "despite a failure elsewhere"
}

END { exit status }
