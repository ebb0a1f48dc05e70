//@if tied_stage
// The reference again, to tell which places of an output tie with the wanted ones in `workspace`.
//@else
// The reference and the baseline. It shares only the script's code with the variants: it finds each
// element by division, and works out each total apart, in double where that is float.
//@if first_kernel
//@if cell_bytes
//@include array_reference_cell.cu
//@end
//@include array_reference_helpers.cu
//@end
//@end
extern "C" __global__ void __launch_bounds__(1024) $entry$($parameters$) {
    constexpr int RANK = $rank$, ALONG = $along$;
    const long long extents[RANK] = {$extents$};
    long long rows = 1, length = 1;
    for (int d = 0; d < RANK; d++)
        (ALONG >> d & 1 ? length : rows) *= extents[d];
    //@each declarations
    $declaration$
    //@end
    //@include array_reference_placed.cu
    //@include array_noted.cu

    //@if totals
    // If rows are few and long, the grid's y cuts each into parts, whose blocks wait for each other
    // by taking a launch for each pass and a few more. The grid's z tells which launch this is.
    constexpr int AUDIT = $pass_count$, STORE = AUDIT + 1, STORE_ROW = AUDIT + 2;
    const int parts = $parts$, phase = gridDim.z - 1;
    if (blockIdx.z != phase || blockIdx.y >= parts)
        return;
    for (long long row = blockIdx.x; row < rows; row += gridDim.x) {
        //@if offsets
        //@include array_reference_offsets.cu
        //@end
        const long long low = length / parts * blockIdx.y, high = blockIdx.y + 1 < parts ? low + length / parts : length;
        const long long start = low + threadIdx.x, step = blockDim.x;
        char *const notes = (char *)workspace + $finding_bytes$ + (rows * length * $element_notes$ + gt_TOTAL_BYTES - 1) / gt_TOTAL_BYTES * gt_TOTAL_BYTES + row * (gt_BODY * parts * gt_TOTAL_BYTES + $outcome_bytes$); // used only with parts
    //@else
    //@if offsets
    for (long long row = blockIdx.x; row < rows; row += gridDim.x) {
        //@include array_reference_offsets.cu
        const long long start = threadIdx.x, step = blockDim.x, high = length;
    //@else
    for (long long row = 0; row < rows; row++) {
        const long long start = (long long)blockIdx.x * blockDim.x + threadIdx.x, step = (long long)gridDim.x * blockDim.x, high = length;
    //@end
    //@end
        long long index[RANK], flat;
        const auto element = [&](long long j) {
            long long rests[] = {row, $begin$j}, weight = 1;
            flat = 0;
#pragma unroll
            for (int d = RANK - 1; d >= 0; d--) {
                const long long extent = extents[d] > 0 ? extents[d] : 1;
                index[d] = rests[ALONG >> d & 1] % extent;
                rests[ALONG >> d & 1] /= extent;
                flat += length > 0 ? index[d] * weight : 0;
                weight *= extents[d];
            }
            //@if offsets
            flat /= extents[RANK - 1];
            //@end
            gt_values at = {};
            //@each sources
            at.$name$ = $value$;
            //@end
            return at;
        };
        //@if totals

        gt_totals totals = {};
        //@if doubts
        doubtful = false;
        //@end
        //@if running
        static_assert(sizeof totals <= $totals_bytes$, "a total of more than 8 bytes needs the option `type`, so that there is room for it");
        const auto totals_at = [&](long long j) -> gt_totals & {
            return j < 0 || j >= length ? totals : ((gt_totals *)((char *)workspace + $finding_bytes$))[$row_start$ + j];
        };
        //@else
        const auto totals_at = [&](long long) -> gt_totals & { return totals; };
        //@end
        //@end
        //@each own_totals
        {
            //@include array_reference_total.cu
        }
        //@end

        //@if totals
        gt_values leading = {};
        //@if row_stores
        if (parts == 1 || phase == AUDIT) {
            leading = element(0);
            $run_leading$;
        }
        //@end
        // The stores change the arrays, so from here on a launch takes what the audit has noted.
        struct Outcome { gt_totals totals; gt_values leading; } *const outcome = (Outcome *)(notes + gt_BODY * parts * gt_TOTAL_BYTES);
        static_assert(sizeof(Outcome) <= $outcome_bytes$, "");
        if (parts > 1 && phase == AUDIT && start == 0)
            *outcome = {totals, leading};
        if (parts > 1 && phase > AUDIT)
            totals = outcome->totals, leading = outcome->leading;
        const auto now = [&](int wanted) { return parts == 1 || phase == wanted; };
        //@end
        //@if row_stores
        // An output of the whole row has no one value unless every element gives it the same.
        const auto agree = [&](gt_values at, long long j) {
            //@if within
            if (!gt_within<~0u>(at))
                return;
            //@end
            gt_element<gt_BODY>(at, totals_at(j));
            //@each row_stores
            if (at.$arg$ != leading.$arg$ && (at.$arg$ == at.$arg$ || leading.$arg$ == leading.$arg$))
                *(int *)workspace = $position$ + 1;
            //@end
        };
        for (long long j = start; now(AUDIT) && j < high; j += step)
            agree(element(j), j);
        //@each probes
        if (now(AUDIT) && length > 0 && threadIdx.x < 6) {
            gt_values at = element(0);
            at.$name$ = $value$;
            agree(at, 0);
        }
        //@end
        //@if probes_scans
        if (now(AUDIT) && length > 0) // as if no term had come yet
            agree(element(0), -1);
        //@end
        __syncthreads();
        //@end
        //@if stores
        for (long long j = start; $stores_now$j < high; j += step) {
            gt_values at = element(j);
            $run_body$;
            //@each stores
            $store$;
            //@end
        }
        //@end
        //@if row_stores
        __syncthreads();
        element(0);
        if (now(STORE_ROW) && start == 0) {
            //@each row_stores
            $store$;
            //@end
        }
        //@end
        //@if leaves
        if (now(STORE_ROW) && start == 0)
            *noted$leaves$(element(0)) = totals;
        //@end
    }
}
