/* The calls at which an array variant is checked besides the tuned one: the ends of its domain,
 * sizes that leave its tiles part full, and arrays with gaps and offsets. They follow from its
 * plan. */
#include "generate/array.h"

/* Gives the dimensions about `length` elements in all, and no more unless `multiple` forces it. */
static void spread(struct size *size, int64_t dims, int64_t length, int64_t multiple, bool exact) {
    for (int d = 0; d < MAX_RANK; d++) {
        if (!(dims >> d & 1))
            continue;
        const bool last = dims >> d == 1;
        int64_t part = length >= 6 * multiple ? 2 + d % 2 : 1;
        while (exact && (length / multiple) % part)
            part--;
        size->dim[d] = last ? MAX(length / multiple, 1) * multiple : part;
        length /= part;
    }
}

static int64_t clamped(int64_t length, const struct stretch *stretch) {
    return MAX(stretch->least, stretch->most ? MIN(length, stretch->most) : length);
}

/* `along` and `across` are for the first two axes of the grid. */
static struct size size_for(const struct job *job, const struct plan *plan, int64_t along,
                            int64_t across) {
    const struct step *step = plan->steps;
    const struct stretch *stretches = plan->domain.stretches;
    const int64_t row = step->covers[0] ? step->covers[0] : job->along;
    const bool tiled = stretches[0].dims && stretches[0].dims != row;
    const struct stretch none = {0}, *of_row = tiled ? &none : stretches,
                         *of_rest = &stretches[tiled ? 0 : 2];
    struct size size = size_1d(1);
    along = clamped(along, of_row);
    across = clamped(across, of_rest);
    spread(&size, row, along, MAX(stretches[1].multiple, 1),
           along == of_row->least || along == of_row->most);
    spread(&size, step->covers[1], across, MAX(of_rest->multiple, 1), across == of_rest->least);
    spread(&size, step->covers[2], step->covers[2] & (step->covers[2] - 1) ? 6 : 2, 1, false);
    return size;
}

size_t array_awkward(const struct job *job, struct size tuned, const struct plan *plan, int width,
                     struct awkward_case *cases) {
    (void)tuned, (void)width;
    const struct domain *domain = &plan->domain;
    const struct step *step = plan->steps;
    const bool lenient = domain->stretches[1].align <= 1,
               held = job->along && domain->stretches[0].most;
    /* Enough rows that an output with one value for each has a typical size. */
    const int64_t tile = step->tile[0], few = 5, many = MAX(2 * step->tile[1] + 1, few);
    const int64_t unit = MAX(domain->stretches[1].multiple, 1),
                  beyond = held ? INT32_MAX : 2 * tile + 5 * unit;
    const enum shift shifts[] = {lenient ? SHIFT_ALL_BY_3 : SHIFT_NONE,
                                 lenient ? SHIFT_EACH_ITS_OWN : SHIFT_NONE};
    const enum spacing loose = domain->stretches[2].arrays ? SPACING_DENSE
                               : lenient                   ? SPACING_ODD
                                                           : SPACING_PADDED;
    const int64_t rows = MIN(few, MAX(1, (1 << 20) / tile));
    size_t count = 0;
    cases[count++] = (struct awkward_case){size_for(job, plan, 3, many), shifts[0], .max_blocks = 2,
                                           .spacing = SPACING_DENSE};
    cases[count++] = (struct awkward_case){size_for(job, plan, beyond, rows), shifts[0],
                                           .spacing = SPACING_DENSE};
    cases[count++] =
        (struct awkward_case){size_for(job, plan, tile * 5 / 8 + 3, step->tile[1] + rows),
                              shifts[1], .max_blocks = 2, .spacing = loose};
    if (lenient)
        cases[count++] = (struct awkward_case){size_for(job, plan, 197, 9), SHIFT_NONE,
                                               .spacing = SPACING_DENSE};
    if (!domain->stretches[0].dims)
        cases[count++] = (struct awkward_case){size_for(job, plan, 37, 7), SHIFT_ALL_BY_1,
                                               .spacing = SPACING_SPREAD};
    if (!domain->stretches[0].dims && job->contract.runs_when_empty &&
        job->reference == REFERENCE_NAIVE) {
        cases[count] = (struct awkward_case){size_for(job, plan, 1, few), SHIFT_NONE,
                                             .spacing = SPACING_DENSE};
        cases[count++].size.dim[__builtin_ctz(job->along)] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        cases[i].joined = cases[i].spacing == SPACING_DENSE ? 0 : domain->joined;
        cases[i].innermost = domain->stretches[2].arrays ? domain->stretches[2].dims : 0;
    }
    return count;
}
