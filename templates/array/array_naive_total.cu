using Fine = gt_finer<gt_$name$_term>::type;
const auto term = [&](long long j) {
    gt_values at = element(j);
    const gt_$name$_term value = gt_element<$stage$>(at, totals_at(j));
    return Fine(value);
};
//@if Pick
using Way = $way$<Fine>;
using Total = gt_placed<Fine>;
const Total identity = {0, -1};
const auto one = [&](long long j) { return Total{term(j), j}; };
const auto combine = [](Total a, Total b) {
    const bool tie = !Way::beats(a.term, b.term) && !Way::beats(b.term, a.term);
    return a.place < 0 || (b.place >= 0 && (tie ? b.place < a.place : Way::beats(b.term, a.term))) ? b : a;
};
const auto note = [&](long long j, Total total) { totals_at(j).$name$ = total.place; };
//@end
//@if LogSumExp
struct Total { double top, sum; }; // the sum means nothing unless the top is finite
const Total identity = {-INFINITY, 0};
const auto one = [&](long long j) { return Total{term(j), 1}; };
const auto combine = [](Total a, Total b) {
    const double top = a.top != a.top || a.top > b.top ? a.top : b.top;
    return Total{top, isfinite(top) ? a.sum * exp(a.top - top) + b.sum * exp(b.top - top) : 0};
};
const auto note = [&](long long j, Total total) {
    totals_at(j).$name$ = isfinite(total.top) ? total.top + log(total.sum) : total.top;
    totals_at(j).$name$_max = total.top;
    totals_at(j).$name$_sum = total.top == -INFINITY ? 0 : isfinite(total.top) ? total.sum : NAN;
};
//@end
//@if Moments
struct Total { double count, mean, squares; };
const Total identity = {0, 0, 0};
const double origin = length > 0 ? term($reverse$ ? length - 1 : 0) : 0;
const auto one = [&](long long j) { const double t = term(j) - origin; return Total{1, t + (t - t), t - t}; };
const auto combine = [](Total a, Total b) {
    const double count = a.count + b.count, gap = b.mean - a.mean;
    return a.count == 0 ? b : b.count == 0 ? a
         : Total{count, a.mean + gap * b.count / count, a.squares + b.squares + gap * gap * a.count * b.count / count};
};
const auto note = [&](long long j, Total total) {
    totals_at(j).$name$_mean = total.count > 0 ? origin + total.mean : NAN;
    totals_at(j).$name$_var = total.squares / total.count;
};
//@end
//@if Fold
using Way = $way$<Fine>;
const Fine identity = Way::identity();
const auto one = term;
const auto combine = [](Fine a, Fine b) { return Way::combine(a, b); };
const auto note = [&](long long j, Fine total) { totals_at(j).$name$ = total; };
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
//@if Pick
//@if tied_stage

// A place that differs from the wanted one passes if rounding could account for that.
if ($stage$ == $tied_stage$) {
    const auto size_of = [&](long long j) { return isfinite((double)term(j)) ? fabs((double)term(j)) : 0.0; };
    const double size = gt_over_row(length, 0.0, size_of, [](double a, double b) { return a + b; }) / length;
    const double tolerance = sizeof(gt_$name$_term) > 4 ? 1e-14 : 4e-6;
    element(0);
    if (threadIdx.x == 0) {
        $tied_type$ &want = (($tied_type$ *)workspace)[$dense_place$];
        const long long got = $tied_place$;
        if (got >= 0 && got < length && want >= 0 && want < length && gt_$name$_term(1) / 2 > 0 &&
            fabs((double)term(got) - (double)term(want)) <= tolerance * fmax(size, size_of(want)))
            want = got;
    }
    continue;
}
//@end
//@end
