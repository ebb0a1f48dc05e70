/* How the kernels of every schedule read an array with a halo. */
#include <stdlib.h>

#include "generate/array.h"

bool argument_has_halo(const struct argument *argument) {
    int reach = 0;
    for (int d = 0; d < argument->rank; d++)
        reach += argument->halo[d];
    return reach > 0;
}

unsigned array_halo_dims(const struct job *job) {
    unsigned dims = 0;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        dims |= argument_has_halo(a) ? argument_dims(a) : 0;
    return dims;
}

void array_describe_halos(const struct job *job, struct scope *scope) {
    static const char *const edges[] = {"PADDED", "CLAMP", "WRAP", "CONSTANT"};
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (argument_has_halo(a)) {
            struct scope *item = append_array(scope, "halos", a);
            scope_set(item, "arg_rank", "%d", a->rank);
            scope_set(item, "edge", "%s", edges[a->border]);
        }
}

/* It wraps round at most once, and along the vectors its stride is known. */
void halo_domain(const struct job *job, const struct sweep *sweep, struct domain *domain) {
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *a = &job->arguments[i];
        for (int d = 0; a->border == BORDER_WRAP && d < a->rank; d++)
            domain->sizes.least[a->dims[d]] = MAX(domain->sizes.least[a->dims[d]], a->halo[d]);
        if (argument_has_halo(a) && a->unit == sweep->inner) {
            domain->stretches[STRETCH_HALOS].dims = sweep->inner;
            domain->stretches[STRETCH_HALOS].arrays |= (int64_t)((uint64_t)1 << i);
        }
    }
}

/* As struct Axis of array_near.cu has it. A stencil's thread has a brick, and any other a vector.
 */
static void add_axis(const struct writing *w, int dim, const char *stride, const char *part,
                     struct text *out) {
    static const char *const places[] = {"lane, WIDTH", "k, VECTORS", "plane, PLANES"};
    const struct sweep *sweep = &w->sweep;
    const bool bricks = part && w->tactic.schedule == SCHEDULE_stencil;
    const bool general = w->tactic.schedule == SCHEDULE_general;
    const bool vectors = part && !general && !text_equal(part, "single");
    const char *name = w->job->dims[dim], *place = general ? "0, 0" : "0, 1";
    for (int side = 0; side < (bricks ? MIN(sweep->row_count, 3) : vectors); side++)
        place = sweep->row[sweep->row_count - 1 - side] == 1U << dim ? places[side] : place;
    text_add(out, out->length ? ", {" : "{");
    if (bricks && sweep->row_dims >> dim & 1)
        text_addf(out, "%s_first", name);
    else
        kernel_add_index(w, 1U << dim, part, out);
    text_addf(out, ", %s_extent, %s, %s}", name, stride, place);
}

void halo_describe(const struct writing *w, const struct argument *argument, const char *part,
                   struct scope *scope, const char *list) {
    const bool general = w->tactic.schedule == SCHEDULE_general;
    const char *name = argument->name;
    struct text origin = {0}, axes = {0}, zeros = {0};
    text_addf(&origin, "%s_ptr", name);
    for (int d = 0; d < argument->rank; d++) {
        const int dim = argument->dims[d];
        const bool dense =
            part && !general && argument->unit == w->sweep.inner && argument->unit == 1U << dim;
        char *stride =
            dense ? mem_string("1") : text_format("%s_stride_%s", name, w->job->dims[dim]);
        if (argument->border == BORDER_PADDED && argument->halo[d])
            text_addf(&origin, " + %d * %s", argument->halo[d], stride);
        add_axis(w, dim, stride, part, &axes);
        text_join(&zeros, ", ", "0");
        free(stride);
    }
    char *near = text_format("gt_near_%s", name);
    add_assignment(scope, list, near, "{%s, (%s)(%s), {%s}, true}", origin.data,
                   argument->type->computed, argument->beyond ? argument->beyond : "0", axes.data);
    add_assignment(scope, list, name, "%s.%s(%s)", text_equal(list, "commons") ? "common" : "at",
                   near, zeros.data);
    free(near);
    text_free(&origin);
    text_free(&axes);
    text_free(&zeros);
}
