using Fine = gt_finer<gt_$name$_term>::type;
using Way = $way$<Fine>;
const auto term = [&](long long j) {
    gt_values at = element(j);
    const gt_$name$_term value = gt_element<$stage$>(at, totals_at(j));
    return Fine(value);
};
//@if picks
using Total = gt_placed<Fine>;
const Total identity = {0, -1};
const auto one = [&](long long j) { return Total{term(j), j}; };
const auto combine = [](Total a, Total b) {
    const bool tie = !Way::beats(a.term, b.term) && !Way::beats(b.term, a.term);
    return a.place < 0 || (b.place >= 0 && (tie ? b.place < a.place : Way::beats(b.term, a.term))) ? b : a;
};
const auto note = [&](long long j, Total total) { totals_at(j).$name$ = total.place; };
//@else
//@if exponential
struct Total { double top, sum; }; // the sum means nothing unless the top is finite
const Total identity = {-INFINITY, 0};
const auto one = [&](long long j) { return Total{term(j), 1}; };
const auto combine = [](Total a, Total b) {
    const double top = Way::combine(a.top, b.top);
    return Total{top, isfinite(top) ? a.sum * exp(a.top - top) + b.sum * exp(b.top - top) : 0};
};
const auto note = [&](long long j, Total total) {
    totals_at(j).$name$ = isfinite(total.top) ? total.top + log(total.sum) : total.top;
    totals_at(j).$name$_max = total.top;
    totals_at(j).$name$_sum = total.top == -INFINITY ? 0 : isfinite(total.top) ? total.sum : NAN;
};
//@else
const Fine identity = Way::identity();
const auto one = term;
const auto combine = [](Fine a, Fine b) { return Way::combine(a, b); };
const auto note = [&](long long j, Fine total) { totals_at(j).$name$ = total; };
//@end
//@end
//@if is_running
gt_along_row(length, $reverse$, $exclusive$, identity, one, combine, note);
//@else
const auto total = gt_over_row(length, identity, one, combine);
note(-1, total);
//@if running
for (long long j = threadIdx.x; j < length; j += blockDim.x)
    note(j, total);
__syncthreads();
//@end
//@end
//@each ties

// A place that differs from the wanted one passes if rounding could account for that.
const double size = gt_over_row(length, 0.0, [&](long long j) { return fabs((double)term(j)); }, [](double a, double b) { return a + b; }) / length;
element(0);
if (threadIdx.x == 0) {
    $stored$ &want = (($stored$ *)workspace)[$dense_place$];
    const long long got = $place$;
    if (got >= 0 && got < length && want >= 0 && want < length &&
        fabs((double)term(got) - (double)term(want)) <= (sizeof(gt_$name$_term) > 4 ? 2e-15 : 1e-6) * fmax(size, fabs((double)term(want))))
        want = got;
}
continue;
//@end
