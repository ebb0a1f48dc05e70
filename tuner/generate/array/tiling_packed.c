/* The tiling for short dims, such as three channels. A thread takes a brick: all of those
 * dims, and vector_width steps along another. The extents are constants, so each array's part of
 * the brick moves in the widest chunks that its own order allows, and totals stay in the thread. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/placed.h"
#include "generate/array/tilings.h"
#include "generate/generator.h"

enum { WIDEST_CHUNK = 16, TINY_RUN = 8 };

static int64_t extent_of(const struct schedule *s, unsigned dims) {
    return extents_product(&s->known, dims);
}

/* Adds an operand's last dims for as long as they have at most `most` elements together. */
static void pack_last(const struct problem *p, const struct schedule *s, const struct operand *o,
                      int64_t most, struct loop_nest *nest) {
    unsigned last = 0;
    for (int d = o->rank; d-- > 0; most = MIN(most, TINY_RUN)) {
        const unsigned group = nest_group(nest, 1U << o->index[d]);
        last |= group;
        if (group & ~nest->packed && (!extent_of(s, last) || extent_of(s, last) > most ||
                                      extent_of(s, nest->packed | last) > packed_most(p)))
            return;
        nest->packed |= group;
    }
}

/* The short dims are those that are reduced, and those that would keep a large array from having
 * wide chunks. The steps go along the guide's last dim of the rest. */
static void nest(const struct problem *p, const struct schedule *s, struct loop_nest *nest) {
    const struct operand *guide = problem_guide(p);
    nest->packed = p->reduced;
    pack_last(p, s, guide, guide->is_placed ? TINY_RUN : packed_most(p), nest);
    EACH_OPERAND (o, p)
        if (o->rank == guide->rank)
            pack_last(p, s, o, TINY_RUN, nest);
    for (int d = 0; d < guide->rank; d++)
        if (!(nest->packed >> guide->index[d] & 1))
            nest->stepped = nest_group(nest, 1U << guide->index[d]);
    nest_add(nest, p->reduced ? p->reduced : nest->packed ? nest->packed : nest->stepped, true);
}

static const char *refuses(const struct problem *p, const struct schedule *s,
                           const struct loop_nest *nest) {
    const int64_t elements = extent_of(s, nest->packed) * s->width;
    if (!schedule_is_exact(s) || p->halo_dims)
        return "edges=packed needs an " EXACT_PARAMETER " here, and takes no halos";
    EACH_OPERAND (o, p)
        if ((o->is_placed && o->stores) || p->phases)
            return "edges=packed takes no output with an `at`, a short dim or a packed type, and "
                   "totals along only one set of dims";
    if (p->ragged)
        return "edges=packed takes no lengths here";
    if (!nest->stepped || !nest->packed)
        return "edges=packed needs short dims, and one in the largest array that is not";
    return elements < 1 || elements > packed_most(p)
               ? "with edges=packed, the short dims times vector_width can have at most 64 "
                 "elements, or 256 in a window"
               : NULL;
}

/* How many of a group's indices a brick has. */
static int64_t span_of(const struct schedule *s, const struct loop_nest *nest, unsigned group) {
    return group == nest->stepped ? s->width : group & nest->packed ? extent_of(s, group) : 1;
}

/* Outermost first. */
static int groups_of(const struct loop_nest *nest, const struct operand *o, unsigned *groups) {
    int count = 0;
    for (int d = 0; d < o->rank; d++) {
        groups[count] = nest_group(nest, 1U << o->index[d]);
        count += last_dim(groups[count]) == o->index[d];
    }
    return count;
}

int packed_chunk_width(const struct schedule *s, const struct loop_nest *nest,
                       const struct operand *o) {
    unsigned groups[MAX_DIMS];
    int64_t run = 1;
    for (int i = groups_of(nest, o, groups); !o->has_strides && !o->is_placed && i-- > 0;) {
        run *= span_of(s, nest, groups[i]);
        if (!(groups[i] & nest->packed))
            break;
    }
    return (int)MIN(run & -run, MAX(WIDEST_CHUNK / o->type->bytes, 1));
}

static void plan(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                 struct plan *plan) {
    struct dim_group *dim_groups = plan->domain.dim_groups;
    plan->steps[0].covers[0] = p->all;
    plan->steps[0].tile[0] = extent_of(s, nest->packed) * s->width * s->vectors * s->block;
    plan->steps[0].tile[1] = plan->steps[0].tile[2] = 1;
    dim_groups[GROUP_ROW] = (struct dim_group){nest->stepped, .multiple = s->width};
    dim_groups[GROUP_VECTORS] = (struct dim_group){p->all, .align = 1};
    dim_groups[GROUP_ALL] =
        (struct dim_group){p->all, .most = extent_of(s, nest->packed) * s->width * INT32_MAX};
    EACH_OPERAND (o, p)
        if (packed_chunk_width(s, nest, o) > 1) {
            dim_groups[GROUP_VECTORS].arrays |= (int64_t)((uint64_t)1 << (o - p->operands));
            dim_groups[GROUP_VECTORS].align =
                MAX(dim_groups[GROUP_VECTORS].align, packed_chunk_width(s, nest, o));
        }
}

/* Nothing for a factor of 1. */
static struct label by(const char *operation, int64_t factor) {
    return label_format(factor > 1 ? " %s %" PRId64 : "%.0s", operation, factor);
}

/* The part of a group's index that lies within the brick, from the `line` and the `lane`. */
static void add_digit(const struct writer *w, unsigned group, struct text *out) {
    const struct loop_nest *nest = &w->nest;
    const bool in_row = group & nest->row_dims;
    int64_t inside = 1;
    for (int i = in_row ? nest->row_count : nest->outer_count; i-- > 0;) {
        const unsigned other = (in_row ? nest->row : nest->outer)[i];
        if (other == group)
            break;
        inside *= span_of(&w->schedule, nest, other);
    }
    text_addf(out, "%s%s %% %" PRId64, in_row ? "lane" : "line", by("/", inside).text,
              span_of(&w->schedule, nest, group));
}

static char *index_of(const struct writer *w, unsigned group) {
    struct text index = {0};
    if (!(group & w->nest.packed))
        text_addf(&index, "%s_of_brick(v) + ", access_group(w->problem, group).text);
    add_digit(w, group, &index);
    return text_take(&index);
}

/* Its part of a brick has a slot for each element, in its own order. */
static void describe_operand(const struct writer *w, const struct operand *o, struct scope *scope) {
    struct scope *item = append_operand(scope, "packed", o);
    struct text slot = {0}, offset = {0};
    unsigned groups[MAX_DIMS];
    const int width = packed_chunk_width(&w->schedule, &w->nest, o);
    int64_t slots = 1;
    for (int i = groups_of(&w->nest, o, groups); i-- > 0;) {
        const int64_t span = span_of(&w->schedule, &w->nest, groups[i]);
        text_add(&offset, offset.length ? " + (" : "(");
        if (!(groups[i] & w->nest.packed))
            text_addf(&offset, "%s_of_brick(v)%s", access_group(w->problem, groups[i]).text,
                      span > 1 ? " + " : "");
        if (span > 1 || groups[i] & w->nest.packed) {
            text_addf(&offset, "slot%s %% %" PRId64, by("/", slots).text, span);
            text_add(&slot, slot.length ? " + " : "");
            add_digit(w, groups[i], &slot);
            text_add(&slot, by("*", slots).text);
        }
        text_addf(&offset, ") * %s_stride_%s", o->name, w->problem->dims[last_dim(groups[i])].name);
        slots *= span;
    }
    text_add(&slot, slot.length ? "" : "0");
    text_add(&offset, offset.length ? "" : "0");
    set_taken(item, "slot", &slot);
    set_taken(item, "offset", &offset);
    scope_set(item, "width", "%d", width);
    scope_set(item, "chunks", "%" PRId64, slots / width);
    scope_flag(item, "loads", o->loads);
    scope_flag(item, "stores", o->stores);
    if (o->stores)
        append_closing(scope,
                       "gt::store_chunks(%s_lanes, %s_chunks, %s_ptr, %s_offset, [&](int chunk) { "
                       "return first + chunk / %" PRId64 " * BLOCK < bricks; });",
                       o->name, o->name, o->name, o->name, slots / width);
}

static void describe(struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    const struct loop_nest *nest = &w->nest;
    const int64_t length = extent_of(s, nest->row_dims),
                  elements = extent_of(s, nest->packed) * s->width;
    struct text count = {0}, rest = {0};
    text_add(&rest, "brick(v)");
    for (int i = nest->outer_count; i-- > 0;) {
        const struct label group = access_group(w->problem, nest->outer[i]);
        const bool steps = nest->outer[i] == nest->stepped;
        if (nest->outer[i] & nest->packed)
            continue;
        char *extent = text_format("unsigned(%s_extent%s)", group.text, steps ? " / WIDTH" : "");
        append_assignment(scope, "corners", group.text, "%s%s%s%s", rest.data, i ? " % " : "",
                          i ? extent : "", steps ? " * (long long)WIDTH" : "");
        text_addf(&rest, " / %s", extent);
        text_join(&count, " * ", extent);
        free(extent);
    }
    set_taken(scope, "bricks", &count);
    text_free(&rest);
    scope_set(scope, "lines", "%" PRId64, elements / length);
    scope_set(scope, "line_length", "%" PRId64, length);
    append_closing(scope, "}");
    EACH_OPERAND (o, w->problem)
        if (!o->is_scalar && !o->is_placed)
            describe_operand(w, o, scope);
    append_remark(scope, "Each thread takes %s of %" PRId64 " elements, with whole rows in them.",
                  label_count(s->vectors, "brick").text, elements);
    append_remark(scope, "Launch a block of %d threads for each %" PRId64 " elements.", s->block,
                  elements * s->vectors * s->block);
}

static void describe_part(const struct writer *w, struct scope *item) {
    const struct problem *p = w->problem;
    char *flat = mem_string("0");
    scope_set(item, "WIDTH", "LENGTH");
    scope_set(item, "COUNT", "1");
    if (p->skips_repeats)
        append_assignment(item, "values", "gt_outside", "first + v * BLOCK >= bricks");
    for (int d = 0; d < p->rank; d++) {
        const unsigned group = nest_group(&w->nest, 1U << d);
        if (d != last_dim(group))
            continue;
        char *index = index_of(w, group), *name = text_format("i_%s", p->dims[d].name),
             *so_far = flat;
        if (p->dims[d].index_used)
            append_assignment(item, "values", name, "%s", index);
        if (p->has_placed && group == w->nest.stepped) {
            struct text lane = {0};
            add_digit(w, group, &lane);
            placed_describe_lane(label_format("%s_of_brick(v)", access_group(p, group).text).text,
                                 lane.data, item, "values");
            text_free(&lane);
        }
        flat = text_format("(%s) * %s_extent + %s", so_far, access_group(p, group).text, index);
        free(so_far);
        free(name);
        free(index);
    }
    if (p->flat_index_used)
        append_assignment(item, "values", "i", "%s", flat);
    free(flat);
    EACH_OPERAND (o, p) {
        const int width = packed_chunk_width(&w->schedule, &w->nest, o);
        if (o->loads && !o->is_placed)
            append_assignment(
                item, "values", o->name, "%s_chunks[%s_slot(lane) / %d].%s(%s_slot(lane) %% %d)",
                o->name, o->name, width, type_is_fp8(o->type) ? "widen" : "get", o->name, width);
        if (o->stores)
            scope_set(append_operand(item, "placed", o), "target",
                      "%s_lanes[%s_slot(lane) / %d][%s_slot(lane) %% %d]", o->name, o->name, width,
                      o->name, width);
    }
}

static void narrate(const struct schedule *s, const struct plan *plan,
                    const struct extents *extents, struct text *out) {
    (void)extents;
    text_addf(out,
              "Some dims are short, so each thread takes all of them, in %s of %" PRId64
              " elements. Each array's part of a brick moves in wide chunks, and no thread waits "
              "for another.",
              label_count(s->vectors, "brick").text,
              plan->steps[0].tile[0] / s->vectors / s->block);
}

const struct tiling tiling_packed = {"array_packed.cu",  .nest = nest,
                                     .plan = plan,       .describe = describe,
                                     .narrate = narrate, .has_long_places = places_are_brief,
                                     .refuses = refuses, .describe_part = describe_part};
