# .ci/templates.sh, which `make lint` runs.

test_a_misspelt_flag_variable_or_include_is_found() {
    cp -R "$ROOT"/{.ci,include,templates,tuner} .
    ok bash .ci/templates.sh
    printf '%s\n' '//@if !peeeled' '$arg$_$prat$' '//@include array_rwo.cu' '//@end' >templates/array/new.cu
    expect 1 bash .ci/templates.sh
    has out "new.cu:1:peeeled   <- no C code sets this name"
    has out "new.cu:2:prat   <- no C code sets this name"
    has out "new.cu:3:array_rwo.cu   <- there is no such template"
}
