#include "generate/array/access.h"

#include <stdlib.h>

#include "generate/array/placed.h"

/* A long name gives way to the dimensions' numbers. */
struct label access_group(const struct problem *p, unsigned group) {
    struct text name = {0};
    for (int d = 0; d < p->rank; d++)
        if (group >> d & 1)
            text_join(&name, "_", p->dims[d].name);
    const struct label label =
        name.length < 40 ? label_format("%s", name.data) : label_format("gt_dims%u", group);
    text_free(&name);
    return label;
}

char *access_extent_of(const struct problem *p, const unsigned *groups, int count) {
    struct text product = {0};
    for (int i = 0; i < count; i++)
        text_addf(&product, "%s%s_extent", i ? " * " : "", access_group(p, groups[i]).text);
    text_add(&product, count ? "" : "1");
    return text_take(&product);
}

/* Lists how each group's index follows from one that counts through them all. */
static void describe_positions(const struct problem *p, const unsigned *groups, int count,
                               const char *whole, const char *cast, struct scope *scope,
                               const char *list) {
    for (int i = 0; i < count; i++) {
        struct scope *item = scope_append(scope, list);
        struct text position = {0};
        text_add(&position, whole);
        for (int later = count - 1; later > i; later--)
            text_addf(&position, " / %s%s_extent", cast, access_group(p, groups[later]).text);
        if (i > 0)
            text_addf(&position, " %% %s%s_extent", cast, access_group(p, groups[i]).text);
        scope_set(item, "group", "%s", access_group(p, groups[i]).text);
        set_taken(item, "position", &position);
    }
}

/* How far along an outer group one of a thread's rows is from its first: that of the k-th vector,
 * or with no part the `line`. Empty if they do not differ there. */
static struct label line_step(const struct writer *w, unsigned group, const char *part) {
    int inside = 1, i = w->nest.outer_count - 1;
    for (; w->nest.outer[i] != group; i--)
        inside *= MAX(w->nest.spans[i], 1);
    return w->nest.spans[i] > 1 ? label_format("%s / %d %% %d", part ? "k / VECTORS" : "line",
                                               inside, w->nest.spans[i])
                                : (struct label){""};
}

static void add_line_offset(const struct writer *w, const struct operand *o, const char *part,
                            struct text *out) {
    for (const unsigned *group = w->nest.outer; group < w->nest.outer + w->nest.outer_count;
         group++)
        if (*group & o->dims && *line_step(w, *group, part).text)
            text_addf(out, "%s%s * %s_stride_%s", out->length ? " + " : "",
                      line_step(w, *group, part).text, o->name,
                      w->problem->dims[last_dim(*group)].name);
}

static void add_index(const struct writer *w, unsigned group, const char *part, struct text *out) {
    if (group & w->nest.outer_dims)
        text_addf(out, *line_step(w, group, part).text ? "(%s_index + %s)" : "%s_index%s",
                  access_group(w->problem, group).text, line_step(w, group, part).text);
    else if (!part)
        text_add(out, "0");
    else if (w->nest.row_count > 1)
        text_addf(out, "%s_of_%s(k)", access_group(w->problem, group).text, part);
    else
        text_addf(out, "%s_place(k)", part);
}

static void add_offset(const struct writer *w, const struct operand *o, const unsigned *groups,
                       int count, const char *part, struct text *out) {
    const enum access_kind kind = nest_kind(w->problem, &w->nest, o);
    const unsigned dense = kind == ACCESS_DENSE    ? w->nest.inner
                           : kind == ACCESS_STAGED ? w->nest.turned
                                                   : 0;
    for (int i = 0; i < count; i++) {
        if (!(groups[i] & o->dims))
            continue;
        text_add(out, out->length || !part ? " + " : "");
        if (groups == w->nest.row && !w->nest.counted)
            text_addf(out, part ? "%s_step(k)" : "%s_first",
                      access_group(w->problem, groups[i]).text);
        else if (groups == w->nest.outer)
            text_addf(out, "%s_index", access_group(w->problem, groups[i]).text);
        else
            add_index(w, groups[i], part, out);
        if (groups[i] != dense)
            text_addf(out, " * %s_stride_%s", o->name, w->problem->dims[last_dim(groups[i])].name);
    }
}

char *access_offset(const struct writer *w, const struct operand *o, const char *part) {
    struct text sum = {0};
    add_offset(w, o, w->nest.row, w->nest.row_count, part, &sum);
    const size_t within = sum.length;
    add_line_offset(w, o, part, &sum);
    const bool plain = w->nest.row_count == 1 &&
                       nest_kind(w->problem, &w->nest, o) == ACCESS_DENSE && sum.length == within;
    char *offset =
        plain ? text_format("%s_place", part) : text_format("[&](int k) { return %s; }", sum.data);
    text_free(&sum);
    return offset;
}

/* With `lanes`, of each element of the vector. */
static char *flat_index(const struct writer *w, const char *part, bool lanes) {
    struct text flat = {0};
    for (int d = 0; d < w->problem->rank; d++) {
        const unsigned group = nest_group(&w->nest, 1U << d);
        if (d != last_dim(group))
            continue;
        char *so_far = text_take(&flat);
        if (*so_far)
            text_addf(&flat, "(%s) * %s_extent + ", so_far, access_group(w->problem, group).text);
        add_index(w, group, part, &flat);
        text_add(&flat, lanes && group == w->nest.inner ? " + lane" : "");
        free(so_far);
    }
    return text_take(&flat);
}

char *access_flat_index(const struct writer *w, const char *part) {
    return flat_index(w, part, false);
}

/* The indices that are used, among `dims`. Their dimensions are never merged. A mask changes
 * nothing, but shows the compiler which lanes share a chunk of an array, or a draw of gt_random. */
static void describe_indices(const struct writer *w, unsigned dims, const char *part,
                             struct scope *scope, const char *list) {
    const struct problem *p = w->problem;
    for (int d = 0; d < p->rank; d++) {
        if (!(dims >> d & 1) || !p->dims[d].index_used)
            continue;
        struct text index = {0};
        char *name = text_format("i_%s", p->dims[d].name);
        add_index(w, 1U << d, part, &index);
        const bool lanes = part && 1U << d == w->nest.inner;
        const bool masks =
            lanes && p->has_placed && w->schedule.width > 1 && w->schedule.edges != EDGES_PEELED;
        append_assignment(scope, list, name, masks ? "((long long)(%s) & -WIDTH)%s" : "%s%s",
                          index.data, lanes ? " + lane" : "");
        if (masks)
            placed_describe_lane(index.data, "lane", scope, list);
        free(name);
        text_free(&index);
    }
    if (dims != w->nest.row_dims || !p->flat_index_used)
        return;
    const bool whole = part && w->schedule.width > 1 && w->schedule.edges != EDGES_PEELED &&
                       last_dim(w->nest.inner) + 1 == p->rank;
    char *flat = flat_index(w, part, part && !whole);
    append_assignment(scope, list, "i", whole ? "((long long)(%s) & -WIDTH) + lane" : "%s", flat);
    free(flat);
}

static void add_ends(const struct problem *p, const struct operand *o, struct text *out) {
    text_addf(out, ", %s_ptr, %s_ptr", o->name, o->name);
    for (const int *dim = o->index; dim < o->index + o->rank; dim++)
        text_addf(out, " + (%s_extent - 1) * %s_stride_%s", p->dims[*dim].name, o->name,
                  p->dims[*dim].name);
}

bool access_is_spaced(const struct writer *w, const struct operand *o) {
    return nest_kind(w->problem, &w->nest, o) == ACCESS_STRIDED && o->loads && !o->unit &&
           w->schedule.width > 1 && w->nest.inner >> o->index[o->rank - 1] & 1;
}

enum transfer { LOAD, LAST_LOAD, STORE };

static char *transfer(const struct writer *w, const struct operand *o, const char *part,
                      enum transfer kind) {
    const struct problem *p = w->problem;
    const bool stores = kind == STORE, is_tail = text_equal(part, "tail"),
               wide = w->schedule.width > 1 && !is_tail;
    const bool turns = !is_tail && nest_turns(p, &w->schedule, &w->nest, o);
    const bool strided = turns || (wide && nest_kind(p, &w->nest, o) == ACCESS_STRIDED);
    const bool spaced = strided && !stores && access_is_spaced(w, o);
    const bool unsure =
        wide && !strided && w->schedule.edges == EDGES_PEELED && o - p->operands != w->nest.leader;
    const bool last = kind == LAST_LOAD && !is_tail && nest_kind(p, &w->nest, o) == ACCESS_DENSE;
    /* A store need not repeat the last vector, so its places can be plainer. */
    const bool plainer = stores && !is_tail && (w->nest.row_count == 1 || w->nest.turned);
    char *offset = access_offset(w, o,
                                 plainer                                ? "stored"
                                 : w->reaches && !o->stores && !is_tail ? "read"
                                                                        : part);
    struct text call = {0};
    text_addf(&call, "gt::%s%s%s(%s_%s%s, %s_row, %s", turns ? "Turning<BLOCK, ROW_THREADS>::" : "",
              strided ? (stores ? "scatter" : "gather") : (stores ? "store" : "load"),
              spaced   ? "_spaced"
              : unsure ? "_any"
              : last   ? "_last"
                       : "",
              o->name, part, stores ? "_out" : "", o->name, offset);
    if (stores)
        text_addf(&call, ", %s_live", part);
    if (strided && o->dims & w->nest.inner)
        text_addf(&call, ", %s_stride_%s", o->name, p->dims[last_dim(w->nest.inner)].name);
    else if (strided)
        text_add(&call, ", 0");
    if (spaced)
        add_ends(p, o, &call);
    text_add(&call, ")");
    free(offset);
    return text_take(&call);
}

char *access_load(const struct writer *w, const struct operand *o, const char *part, bool last) {
    return transfer(w, o, part, last ? LAST_LOAD : LOAD);
}

/* As struct Axis of stencil.cuh has it. A thread has a brick, or else a vector. */
static void add_axis(const struct writer *w, int dim, const char *stride, const char *part,
                     bool wide, struct text *out) {
    static const char *const places[] = {"lane, WIDTH", "k, VECTORS", "plane, PLANES"};
    const struct loop_nest *nest = &w->nest;
    const bool bricks = part && !nest->counted;
    const bool general = w->schedule.any_call;
    const bool vectors = part && !general && !text_equal(part, "tail");
    const char *name = w->problem->dims[dim].name, *place = general ? "0, 0" : "0, 1";
    for (int side = 0; side < (bricks ? MIN(nest->row_count, 3) : vectors); side++)
        place = nest->row[nest->row_count - 1 - side] == 1U << dim ? places[side] : place;
    text_add(out, out->length ? ", {" : "{");
    if (bricks && nest->row_dims >> dim & 1)
        text_addf(out, "%s_first", name);
    else
        add_index(w, 1U << dim, part, out);
    text_addf(out, ", %s_extent, %s, %s, %s}", name, stride, place, wide ? "true" : "false");
}

/* Lists the assignments that give an element its neighbours, and its own value. */
static void describe_stencil(const struct writer *w, const struct operand *o, const char *part,
                             struct scope *scope, const char *list) {
    const bool general = w->schedule.any_call;
    const char *name = o->name;
    struct text origin = {0}, axes = {0}, zeros = {0};
    text_addf(&origin, "%s_ptr", name);
    for (int d = 0; d < o->rank; d++) {
        const int dim = o->index[d];
        const bool dense = part && !general && o->unit == w->nest.inner && o->unit == 1U << dim;
        char *stride =
            dense ? mem_string("1") : text_format("%s_stride_%s", name, w->problem->dims[dim].name);
        if (o->edge == BORDER_PADDED && o->halo[d])
            text_addf(&origin, " + %d * %s", o->halo[d], stride);
        add_axis(w, dim, stride, part, dense && nest_stencil_is_wide(&w->schedule, &w->nest, o),
                 &axes);
        text_join(&zeros, ", ", "0");
        free(stride);
    }
    char *stencil = text_format("gt_stencil_%s", name);
    append_assignment(scope, list, stencil, "{%s, (%s)(%s), {%s}, true}", origin.data,
                      o->type->computed, o->beyond, axes.data);
    append_assignment(scope, list, name, "%s.%s(%s)", text_equal(list, "commons") ? "common" : "at",
                      stencil, zeros.data);
    free(stencil);
    text_free(&origin);
    text_free(&axes);
    text_free(&zeros);
}

/* The first of the threads that share a group stores its outputs. */
static void describe_puts(const struct writer *w, const char *part, struct scope *item) {
    const struct problem *p = w->problem;
    EACH_OPERAND (o, p) {
        const bool of_group = p->aside == ASIDE_GROUPS && o->dims == (p->all & ~p->aside_dims);
        if (!o->is_placed || !o->stores || (o->dims != p->all && !of_group))
            continue;
        struct scope *put = scope_append(item, "puts");
        scope_set(put, "condition", "%s", of_group ? " && threadIdx.x % GROUP_THREADS == 0" : "");
        scope_take(put, "put",
                   placed_store(o, run_of(p, &w->schedule, &w->nest, o),
                                label_format("%s_done[k]", part).text,
                                of_group ? "1" : scope_value(item, "WIDTH")));
    }
}

void access_describe_part(const struct writer *w, const char *part, struct scope *item) {
    const struct problem *p = w->problem;
    const bool is_tail = text_equal(part, "tail");
    const bool brief = !w->schedule.tiling->has_long_places(&w->schedule, &w->nest);
    scope_set(item, "part", "%s", part);
    if (w->schedule.tiling->describe_part) {
        w->schedule.tiling->describe_part(w, item);
        for (int common = 1; common >= 0; common--)
            placed_describe_reads(p, p->all, common, item, "values");
        return;
    }
    scope_set(item, "WIDTH", is_tail ? "1" : "WIDTH");
    scope_set(item, "COUNT",
              is_tail                 ? "TAILS"
              : w->schedule.lines > 1 ? "LINES * VECTORS"
                                      : "VECTORS");
    if (w->nest.row_count > 1)
        describe_positions(p, w->nest.row, w->nest.counted, label_format("%s_place(k)", part).text,
                           brief ? "(unsigned)" : "", item, "inner");
    if (p->skips_repeats)
        append_assignment(item, "values", "gt_outside", "!%s_live(k)", part);
    describe_indices(w, w->nest.row_dims, part, item, "values");
    EACH_OPERAND (o, p) {
        const enum access_kind kind = nest_kind(p, &w->nest, o);
        const char *reader = type_is_fp8(o->type) ? "widen" : "get";
        if (kind == ACCESS_STAGED && o->loads)
            append_assignment(item, "values", o->name, "%s_tile[slot_of(k, lane)]", o->name);
        if (kind == ACCESS_PER_LANE && o->loads)
            append_assignment(item, "values", o->name, "%s_across[0].%s(lane)", o->name, reader);
        if (kind == ACCESS_STENCIL && o->dims & w->nest.row_dims)
            describe_stencil(w, o, part, item, "values");
        if (kind != ACCESS_DENSE && kind != ACCESS_STRIDED)
            continue;
        if (o->loads) {
            append_assignment(item, "values", o->name, "%s_%s[k].%s(lane)", o->name, part, reader);
            scope_take(append_operand(item, "reads", o), "load", transfer(w, o, part, LOAD));
        }
        if (o->stores)
            scope_take(append_operand(item, "writes", o), "store", transfer(w, o, part, STORE));
    }
    placed_describe_reads(p, w->nest.row_dims, false, item, "values");
    describe_puts(w, part, item);
}

void access_describe_prefetch(const struct writer *w, const struct operand *o, struct scope *scope,
                              const char *list) {
    const bool staged = nest_kind(w->problem, &w->nest, o) == ACCESS_STAGED;
    scope_take(append_operand(scope, list, o), "offset",
               access_offset(w, o, staged ? "turned" : "vector"));
}

static void describe_operand(const struct writer *w, const struct operand *o, struct scope *scope) {
    const enum access_kind kind = nest_kind(w->problem, &w->nest, o);
    struct text offset = {0};
    add_offset(w, o, w->nest.outer, w->nest.outer_count, NULL, &offset);
    if (!w->nest.counted) /* it starts at the brick, so that offsets are alike in all threads */
        add_offset(w, o, w->nest.row, w->nest.row_count, NULL, &offset);
    set_taken(append_operand(scope, "arrays", o), "row_offset", &offset);
    add_line_offset(w, o, NULL, &offset);
    char *first =
        text_format(offset.length ? "%s_row[%s]" : "*%s_row%s", o->name, text_view(&offset));
    if (o->loads)
        append_assignment(scope, kind == ACCESS_PER_ROW ? "commons" : "leading", o->name, "%s",
                          first);
    if (kind == ACCESS_PER_ROW && o->stores)
        scope_set(append_operand(scope, "row_writes", o), "target", "%s", first);
    text_free(&offset);
    free(first);
    if (kind == ACCESS_PER_ROW && o->stores && o->loads)
        scope_flag(scope, "reads_row_write", true);
    for (int stores = 0; kind == ACCESS_PER_LANE && stores < 2; stores++)
        if (stores ? o->stores : o->loads)
            scope_set(append_operand(scope, stores ? "lane_writes" : "lane_reads", o), "stride",
                      "%s_stride_%s", o->name, w->problem->dims[last_dim(w->nest.inner)].name);
}

/* The outputs of a row that are placed, and its totals if a later phase needs them. */
static void describe_row_puts(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    const bool across = w->nest.row_dims & ~p->reduced;
    const char *list = across ? "lane_writes" : "row_writes";
    EACH_OPERAND (o, p)
        if (o->is_placed && o->stores && p->reduced && o->dims == (p->all & ~p->reduced)) {
            scope_take(scope_append(scope, list), "put",
                       placed_store(o, run_of(p, &w->schedule, &w->nest, o),
                                    across ? "done" : "&at", across ? "WIDTH" : "1"));
            scope_flag(scope, "lane_puts", across);
            if (o->loads)
                scope_flag(scope, "reads_row_write", true);
        }
    if (p->leaves)
        scope_set(scope_append(scope, list), across ? "note" : "put", "*noted%d(at) = %s", p->phase,
                  scope_value(scope, "totals_at"));
    scope_flag(scope, "only_notes", p->leaves);
}

static void describe_extents(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    for (int d = 0; d < p->rank; d++) {
        const unsigned group = nest_group(&w->nest, 1U << d);
        const struct label name = access_group(p, group);
        if (d != last_dim(group) || text_equal(name.text, p->dims[d].name))
            continue;
        char *product = code_product(p, group);
        scope_set(scope_append(scope, "declarations"), "declaration",
                  "const long long %s_extent = %s; // walked as one dim", name.text, product);
        free(product);
    }
    scope_take(scope, "rows", access_extent_of(p, w->nest.outer, w->nest.outer_count));
    scope_take(scope, "length", access_extent_of(p, w->nest.row, w->nest.counted));
    scope_set(scope, "direct", "%s", access_group(p, w->nest.inner).text);
}

void access_describe_rows(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    describe_extents(w, scope);
    code_describe_constants(p, scope, "commons");
    placed_describe(p, &w->schedule, &w->nest, scope);
    if (w->nest.packed)
        return;
    describe_positions(p, w->nest.outer, w->nest.outer_count, "row", "", scope, "outer");
    describe_indices(w, w->nest.outer_dims, NULL, scope, "commons");
    describe_indices(w, w->nest.row_dims, NULL, scope, "leading");
    EACH_OPERAND (o, p)
        if (o->has_halo)
            describe_stencil(w, o, NULL, scope, o->dims & w->nest.row_dims ? "leading" : "commons");
        else if (!o->is_scalar && !o->is_placed && (o->loads || o->stores))
            describe_operand(w, o, scope);
    placed_describe_reads(p, w->nest.row_dims, true, scope, "commons");
    placed_describe_reads(p, w->nest.row_dims, false, scope, "leading");
    describe_row_puts(w, scope);
}

void access_limit_registers(const struct writer *w, int wanted, struct scope *scope) {
    enum { GRANULE = 8, MOST_IN_THREAD = 256, IN_SM = 65536 };
    const int block = w->schedule.block, rounded = (wanted + GRANULE - 1) / GRANULE * GRANULE;
    scope_set(scope, "bounds", "%d, (gt::BLOCKS_WITH<%d, %d>)", block, block,
              MIN(MIN(rounded, MOST_IN_THREAD), IN_SM / block));
}

void access_make_room_for_loads(const struct writer *w, int others, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    const double each = s->lines > 1 ? s->lines * nest_loaded_bytes(w->problem, s, &w->nest)
                                     : problem_loaded_bytes(w->problem);
    access_limit_registers(w, s->vectors * (int)ceiling_of((int64_t)(s->width * each), 4) + others,
                           scope);
}
