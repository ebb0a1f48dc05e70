//@each passes
// The totals that one pass over a row works out together.
struct gt_pass$pass$ {
    //@each own
    $total_type$ $name$_total;
    //@end

    static __device__ __forceinline__ gt_pass$pass$ empty() { return {$empties$}; }

    // The terms of the thread's k-th vector. One that is not live takes no branch, or the compiler
    // would move its load there, behind the work on those before it.
    template <int WIDTH, typename Values>
    __device__ __forceinline__ void add(Values values, int k, const gt_totals &totals, bool live, long long place) {
        //@each own
        gt_$name$_term $name$_terms[WIDTH];
        //@end
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++) {
            //@each own
            gt_values $name$_at = values(k, lane);
            $name$_terms[lane] = gt_element<$stage$>($name$_at, totals);
            //@end
        }
        gt_pass$pass$ with = *this;
        //@each own
        with.$name$_total.add($name$_terms, place);
        //@end
        *this = live ? with : *this;
    }

    __device__ __forceinline__ void add(const gt_values &at, const gt_totals &totals, bool live, long long place) {
        add<1>([&](int, int) { return at; }, 0, totals, live, place);
    }

    __device__ __forceinline__ void join(const gt_pass$pass$ &other) {
        //@each own
        $name$_total.join(other.$name$_total);
        //@end
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
        //@each own
        $name$_total.share<LANES, WHOLE>();
        //@end
    }

    // An exclusive scan's totals are those `before` the element.
    __device__ __forceinline__ void publish(gt_totals &totals, const gt_pass$pass$ &before) const {
        //@each own
        //@each results
        totals.$result$ = $source$$name$_total.$reading$;
        //@end
        //@end
    }
};

//@end
