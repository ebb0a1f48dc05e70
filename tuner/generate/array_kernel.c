/* What the kernel templates of all schedules are filled with: the indices, offsets, loads and
 * stores of a sweep. Every name that comes from the script carries a suffix there. */
#include <stdlib.h>

#include "generate/array.h"

/* A long name gives way to the dimensions' numbers. */
struct label kernel_group(const struct job *job, unsigned group) {
    struct text name = {0};
    for (size_t d = 0; d < job->rank; d++)
        if (group >> d & 1)
            text_join(&name, "_", job->dims[d]);
    const struct label label =
        name.length < 40 ? label_format("%s", name.data) : label_format("gt_dims%u", group);
    text_free(&name);
    return label;
}

char *kernel_extent(const struct job *job, const unsigned *groups, int count) {
    struct text product = {0};
    for (int i = 0; i < count; i++)
        text_addf(&product, "%s%s_extent", i ? " * " : "", kernel_group(job, groups[i]).text);
    text_add(&product, count ? "" : "1");
    return text_take(&product);
}

/* Lists how each group's index follows from one that counts through them all. */
static void describe_positions(const struct job *job, const unsigned *groups, int count,
                               const char *whole, const char *cast, struct scope *scope,
                               const char *list) {
    for (int i = 0; i < count; i++) {
        struct scope *item = scope_append(scope, list);
        struct text position = {0};
        text_add(&position, whole);
        for (int later = count - 1; later > i; later--)
            text_addf(&position, " / %s%s_extent", cast, kernel_group(job, groups[later]).text);
        if (i > 0)
            text_addf(&position, " %% %s%s_extent", cast, kernel_group(job, groups[i]).text);
        scope_set(item, "group", "%s", kernel_group(job, groups[i]).text);
        set_taken(item, "position", &position);
    }
}

void kernel_add_index(const struct writing *w, unsigned group, const char *part, struct text *out) {
    if (group & w->sweep.outer_dims)
        text_addf(out, "%s_index", kernel_group(w->job, group).text);
    else if (!part)
        text_add(out, "0");
    else if (w->sweep.row_count > 1)
        text_addf(out, "%s_of_%s(k)", kernel_group(w->job, group).text, part);
    else
        text_addf(out, "%s_place(k)", part);
}

static void add_offset(const struct writing *w, const struct argument *argument,
                       const unsigned *groups, int count, const char *part, struct text *out) {
    const enum manner manner = w->sweep.manners[argument - w->job->arguments];
    const unsigned dense = manner == MANNER_DENSE    ? w->sweep.inner
                           : manner == MANNER_STAGED ? w->sweep.turned
                                                     : 0;
    for (int i = 0; i < count; i++) {
        if (!(groups[i] & argument_dims(argument)))
            continue;
        text_add(out, out->length || !part ? " + " : "");
        if (groups == w->sweep.row && !w->sweep.counted)
            text_addf(out, part ? "%s_step(k)" : "%s_first", kernel_group(w->job, groups[i]).text);
        else
            kernel_add_index(w, groups[i], part, out);
        if (groups[i] != dense)
            text_addf(out, " * %s_stride_%s", argument->name, w->job->dims[last_dim(groups[i])]);
    }
}

char *kernel_offset(const struct writing *w, const struct argument *argument, const char *part) {
    struct text sum = {0};
    add_offset(w, argument, w->sweep.row, w->sweep.row_count, part, &sum);
    const bool plain =
        w->sweep.row_count == 1 && w->sweep.manners[argument - w->job->arguments] == MANNER_DENSE;
    char *offset =
        plain ? text_format("%s_place", part) : text_format("[&](int k) { return %s; }", sum.data);
    text_free(&sum);
    return offset;
}

static unsigned group_at(const struct sweep *sweep, int dim) {
    for (int i = 0; i < MAX_RANK; i++)
        if ((sweep->row[i] | sweep->outer[i]) >> dim & 1)
            return sweep->row[i] >> dim & 1 ? sweep->row[i] : sweep->outer[i];
    return 0;
}

/* With `lanes`, of each element of the vector. */
static char *flat_index(const struct writing *w, const char *part, bool lanes) {
    struct text flat = {0};
    for (int d = 0; d < (int)w->job->rank; d++) {
        const unsigned group = group_at(&w->sweep, d);
        if (d != last_dim(group))
            continue;
        char *so_far = text_take(&flat);
        if (*so_far)
            text_addf(&flat, "(%s) * %s_extent + ", so_far, kernel_group(w->job, group).text);
        kernel_add_index(w, group, part, &flat);
        text_add(&flat, lanes && group == w->sweep.inner ? " + lane" : "");
        free(so_far);
    }
    return text_take(&flat);
}

char *kernel_flat_index(const struct writing *w, const char *part) {
    return flat_index(w, part, false);
}

/* The indices that the code reads, among `dims`. Their dimensions are never merged. */
static void describe_indices(const struct writing *w, unsigned dims, const char *part,
                             struct scope *scope, const char *list) {
    const struct job *job = w->job;
    for (int d = 0; d < (int)job->rank; d++) {
        if (!(dims >> d & 1) || !code_names_index(job, d))
            continue;
        struct text index = {0};
        char *name = text_format("i_%s", job->dims[d]);
        kernel_add_index(w, 1U << d, part, &index);
        add_assignment(scope, list, name, "%s%s", index.data,
                       part && 1U << d == w->sweep.inner ? " + lane" : "");
        free(name);
        text_free(&index);
    }
    if (dims != w->sweep.row_dims || !code_names(job, "i"))
        return;
    /* The mask changes nothing, but shows the compiler which lanes share a draw of gt_random. */
    const bool whole = part && w->tactic.width > 1 && w->tactic.edges != EDGES_PEELED &&
                       last_dim(w->sweep.inner) + 1 == (int)job->rank;
    char *flat = flat_index(w, part, part && !whole);
    add_assignment(scope, list, "i", whole ? "((long long)(%s) & -WIDTH) + lane" : "%s", flat);
    free(flat);
}

static void describe_transfer(const struct writing *w, const struct argument *argument,
                              const char *part, bool stores, struct scope *item) {
    const int position = (int)(argument - w->job->arguments);
    const bool wide = w->tactic.width > 1 && !text_equal(part, "single");
    const bool strided = wide && w->sweep.manners[position] == MANNER_STRIDED;
    const bool unsure =
        wide && !strided && w->tactic.edges == EDGES_PEELED && position != w->sweep.leader;
    const char *name = argument->name;
    /* A store need not repeat the last vector, so its places can be plainer. */
    const bool plainer =
        stores && !text_equal(part, "single") && (w->sweep.row_count == 1 || w->sweep.turned);
    char *offset = kernel_offset(w, argument, plainer ? "stored" : part);
    struct text call = {0};
    text_addf(&call, "gt::%s%s(%s_%s%s, %s_row, %s",
              strided ? (stores ? "scatter" : "gather") : (stores ? "store" : "load"),
              unsure ? "_any" : "", name, part, stores ? "_out" : "", name, offset);
    if (stores)
        text_addf(&call, ", %s_live", part);
    if (strided && argument_dims(argument) & w->sweep.inner)
        text_addf(&call, ", %s_stride_%s", name, w->job->dims[last_dim(w->sweep.inner)]);
    else if (strided)
        text_add(&call, ", 0");
    text_add(&call, ")");
    set_taken(item, stores ? "store" : "load", &call);
    free(offset);
    if (strided || unsure)
        scope_flag(w->needs, "gathers", true);
    if (unsure)
        scope_flag(w->needs, "peels", true);
}

void kernel_describe_part(const struct writing *w, const char *part, const char *index, bool defers,
                          struct scope *item) {
    const struct job *job = w->job;
    const bool single = text_equal(part, "single"), brief = text_equal(index, "int");
    scope_set(item, "part", "%s", part);
    scope_set(item, "WIDTH", single ? "1" : "WIDTH");
    scope_set(item, "COUNT", single ? "SINGLES" : "VECTORS");
    if (w->sweep.row_count > 1)
        describe_positions(job, w->sweep.row, w->sweep.counted,
                           label_format("%s_place(k)", part).text, brief ? "(unsigned)" : "", item,
                           "inner");
    describe_indices(w, w->sweep.row_dims, part, item, "values");
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        const enum manner manner = w->sweep.manners[a - job->arguments];
        const char *reader = type_is_fp8(a->type) ? "widen" : "get";
        if (manner == MANNER_STAGED && a->role != ROLE_OUTPUT)
            add_assignment(item, "values", a->name, "%s_tile[slot_of(k, lane)]", a->name);
        if (manner == MANNER_PER_LANE && a->role != ROLE_OUTPUT)
            add_assignment(item, "values", a->name, "%s_across[0].%s(lane)", a->name, reader);
        if (manner == MANNER_NEAR && argument_dims(a) & w->sweep.row_dims)
            halo_describe(w, a, part, item, "values");
        if (manner != MANNER_DENSE && manner != MANNER_STRIDED)
            continue;
        if (a->role != ROLE_OUTPUT) {
            const char *when = defers && !totals_name(job, a->name) ? "late" : "early";
            add_assignment(item, "values", a->name, "%s_%s[k].%s(lane)", a->name, part, reader);
            describe_transfer(w, a, part, false, append_array(item, "reads", a));
            describe_transfer(w, a, part, false, append_array(item, when, a));
        }
        if (role_is_written(a->role))
            describe_transfer(w, a, part, true, append_array(item, "writes", a));
    }
}

static void describe_staged(const struct writing *w, const struct argument *argument,
                            struct scope *scope) {
    append_array(scope, "staged", argument);
    if (argument->role != ROLE_OUTPUT)
        set_taken(append_array(scope, "staged_reads", argument), "offset",
                  &(struct text){.data = kernel_offset(w, argument, "turned")});
    if (role_is_written(argument->role))
        set_taken(append_array(scope, "staged_writes", argument), "offset",
                  &(struct text){.data = kernel_offset(w, argument, "unturned")});
}

static void describe_per_lane(const struct writing *w, const struct argument *argument,
                              struct scope *scope) {
    const char *const lists[] = {argument->role != ROLE_OUTPUT ? "lane_reads" : NULL,
                                 role_is_written(argument->role) ? "lane_writes" : NULL};
    for (size_t i = 0; i < LENGTH(lists); i++)
        if (lists[i])
            scope_set(append_array(scope, lists[i], argument), "stride", "%s_stride_%s",
                      argument->name, w->job->dims[last_dim(w->sweep.inner)]);
    scope_flag(w->needs, "gathers", true);
    scope_flag(w->needs, "peels", true);
}

static void describe_arrays(const struct writing *w, struct scope *scope) {
    const struct job *job = w->job;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        const enum manner manner = w->sweep.manners[a - job->arguments];
        struct text offset = {0};
        if (manner == MANNER_NEAR)
            halo_describe(w, a, NULL, scope,
                          argument_dims(a) & w->sweep.row_dims ? "leading" : "commons");
        if (manner == MANNER_SCALAR || manner == MANNER_NEAR)
            continue;
        add_offset(w, a, w->sweep.outer, w->sweep.outer_count, NULL, &offset);
        if (!w->sweep
                 .counted) /* it starts at the brick, so that offsets are alike in all threads */
            add_offset(w, a, w->sweep.row, w->sweep.row_count, NULL, &offset);
        set_taken(append_array(scope, "arrays", a), "row_offset", &offset);
        if (a->role != ROLE_OUTPUT)
            add_assignment(scope, manner == MANNER_PER_ROW ? "commons" : "leading", a->name,
                           "*%s_row", a->name);
        if (manner == MANNER_PER_ROW && role_is_written(a->role))
            append_array(scope, "row_writes", a);
        if (manner == MANNER_PER_ROW && a->role == ROLE_INOUT)
            scope_flag(scope, "reads_row_write", true);
        if (manner == MANNER_STAGED)
            describe_staged(w, a, scope);
        if (manner == MANNER_PER_LANE)
            describe_per_lane(w, a, scope);
    }
}

static void describe_extents(const struct writing *w, struct scope *scope) {
    const struct job *job = w->job;
    for (int d = 0; d < (int)job->rank; d++) {
        const unsigned group = group_at(&w->sweep, d);
        const struct label name = kernel_group(job, group);
        struct text product = {0};
        if (d != last_dim(group) || text_equal(name.text, job->dims[d]))
            continue;
        struct scope *item = scope_append(scope, "merged");
        for (int member = __builtin_ctz(group); member <= d; member++)
            text_addf(&product, "%s%s_extent", product.length ? " * " : "", job->dims[member]);
        scope_set(item, "group", "%s", name.text);
        set_taken(item, "product", &product);
    }
    set_taken(scope, "rows",
              &(struct text){.data = kernel_extent(job, w->sweep.outer, w->sweep.outer_count)});
    set_taken(scope, "length",
              &(struct text){.data = kernel_extent(job, w->sweep.row, w->sweep.counted)});
    scope_set(scope, "direct", "%s", kernel_group(job, w->sweep.inner).text);
}

static void describe_tactic(const struct writing *w, struct scope *scope) {
    const struct tactic *t = &w->tactic;
    struct text comment = {0};
    char *label = config_label(&w->emission->configs[w->position]);
    text_add_comment(&comment, label);
    free(label);
    set_taken(scope, "config", &comment);
    scope_set(scope, "bounds", "%d", t->block);
    scope_set(scope, "block_size", "%d", t->block);
    scope_set(scope, "vector_width", "%d", t->width);
    scope_set(scope, "width_shift", "%d", __builtin_ctz((unsigned)t->width));
    scope_set(scope, "vectors_per_thread", "%d", t->vectors);
    scope_set(scope, "row_threads", "%d", t->row_threads);
    scope_set(scope, "row_blocks", "%d", t->row_blocks);
    scope_set(scope, "head", t->edges == EDGES_PEELED ? "head + " : "%s", "");
    scope_flag(scope, "peeled", t->edges == EDGES_PEELED);
    scope_flag(scope, "packed", t->edges == EDGES_PACKED);
    if (t->edges != EDGES_PEELED)
        return;
    const int align = sweep_head_align(w->job, t, &w->sweep);
    scope_set(scope, "leader", "%s", w->job->arguments[w->sweep.leader].name);
    scope_set(scope, "head_align", "%d", align);
    scope_set(scope, "singles_per_thread", "%d",
              (int)ceiling_of(align + t->width - 2, tactic_sharers(t)));
}

void kernel_set_totals(struct scope *scope, const char *expression) {
    scope_set(scope, "totals_at", "%s", expression);
    scope_set(scope, "run_body", "gt_element<gt_BODY>(at, %s)", expression);
}

void kernel_describe(const struct writing *w, const char *index, struct scope *scope) {
    const struct job *job = w->job;
    describe_tactic(w, scope);
    array_describe_assumptions(w, scope);
    describe_extents(w, scope);
    array_describe_parameters(job, w->emission->chained, scope);
    array_describe_constants(job, scope, "commons");
    describe_positions(job, w->sweep.outer, w->sweep.outer_count, "row", "", scope, "outer");
    describe_indices(w, w->sweep.outer_dims, NULL, scope, "commons");
    describe_indices(w, w->sweep.row_dims, NULL, scope, "leading");
    describe_arrays(w, scope);
    scope_set(scope, "more_parameters", "%s", "");
    scope_set(scope, "index", "%s", index);
    scope_set(scope, "run_body", "gt_element(at)");
    if (job->total_count)
        kernel_set_totals(scope, "totals");
    scope_flag(scope, "totals", job->total_count);
    /* A tile's outputs take the place of its inputs at once, so there is no second attempt. */
    scope_flag(scope, "hastens",
               w->tactic.width > 1 && !w->sweep.turned && arithmetic_hastens(job));
    scope_flag(scope, "chained", w->emission->chained);
}

void kernel_add(const struct writing *w, const char *suffix, const char *file,
                struct scope *scope) {
    const struct label number =
        w->emission->count == 1 ? label_format("%s", "") : label_format("%zu", w->position);
    program_add_kernel(w->program, w->job, w->position,
                       label_format("_kernel%s%s", number.text, suffix).text, file, scope);
    scope_free(scope);
}
