#include "generate/array/sweeps.h"

#include <stdlib.h>

#include "generate/array/element.h"
#include "generate/array/tilings.h"

/* Beyond this many elements in a thread, registers are scarce enough to be worth further work. */
enum { FEW_ELEMENTS = 16 };
/* How many vectors a thread adds up in a row before its cascade takes them. */
enum { CASCADE_VECTORS = 256 };

static const char *const parts[] = {"vector", "tail"};

static int part_count(const struct writer *w) {
    return 1 + (w->schedule.edges == EDGES_PEELED);
}

/* Whether a thread has totals for several rows. */
static bool is_teamed(const struct writer *w) {
    return w->schedule.lines > 1 || (w->nest.counted && w->nest.counted < w->nest.row_count);
}

struct sweep {
    int pass;        /* or the number of passes, for the body */
    const char *how; /* in totals.cuh, if it is for a pass */
    int number;      /* within its kernel */
    bool finishes;   /* it runs the body and stores */
    bool shared;     /* an earlier one has combined a row's totals */
};

/* See Selection in topk.cuh. A warp's lanes then take a loop's turns together. */
static bool selects(const struct writer *w, int pass) {
    return pass < w->problem->passes && pass_reduction(w->problem, pass)->k &&
           schedule_selects(&w->schedule);
}

static bool cascades(const struct writer *w, const struct sweep *sweep) {
    return sweep->how && w->schedule.residency != RESIDENCY_REGISTERS && !selects(w, sweep->pass);
}

/* Every other pass starts where the last one ended, and so finds that much in L2. */
static bool runs_backwards(const struct writer *w, int pass) {
    return w->schedule.residency == RESIDENCY_RELOAD && w->loop_start && !w->schedule.any_call &&
           pass % 2 && !selects(w, pass);
}

/* A thread that holds many elements waits with those that only the body reads. */
static bool loads_now(const struct writer *w, const struct sweep *sweep, const struct operand *o,
                      bool is_tail) {
    const struct schedule *s = &w->schedule;
    const bool defers = s->preset == PRESET_rows && !is_tail &&
                        s->vectors * s->width * s->lines > FEW_ELEMENTS << !s->capped &&
                        !o->feeds_totals;
    return (w->loop_start && !is_tail) || (defers ? !sweep->how : sweep->number == 0);
}

/* A pass that reads a row for the last time makes room in L2 for what it has yet to read again.
 * Runs that are shorter than a line would lose it before their neighbours had their part. */
static bool is_last_read(const struct writer *w, const struct sweep *sweep,
                         const struct operand *o) {
    const struct schedule *s = &w->schedule;
    const int bytes = s->width * o->type->bytes;
    const int abreast = is_teamed(w) ? s->block / s->row_threads : s->row_threads;
    return (w->loop_start || s->combiner == COMBINER_LAUNCH) && sweep->pass > 0 &&
           sweep->pass + 1 == problem_sweeps(w->problem) && o->dims == w->problem->all &&
           !o->stores && bytes >= 16 && bytes * abreast >= LINE_BYTES;
}

static void describe_loads(const struct writer *w, const struct sweep *sweep, int part,
                           const char *list, struct scope *stage) {
    const struct problem *p = w->problem;
    for (int keeps = 0; keeps < 2; keeps++)
        EACH_OPERAND (o, p) {
            const enum access_kind kind = nest_kind(p, &w->nest, o);
            const bool kept = w->schedule.residency == RESIDENCY_SHARED && !part &&
                              nest_holds(p, &w->schedule, &w->nest, o);
            if (!o->loads || (kind != ACCESS_DENSE && kind != ACCESS_STRIDED) ||
                !loads_now(w, sweep, o, part) || (keeps && (!kept || sweep->number)))
                continue;
            scope_take(
                scope_append(stage, list), "statement",
                keeps ? text_format("gt::keep(%s_vector, %s_kept, kept_place)", o->name, o->name)
                : kept && sweep->number
                    ? text_format("gt::load(%s_vector, %s_kept, kept_place)", o->name, o->name)
                    : access_load(w, o, parts[part], is_last_read(w, sweep, o)));
        }
}

/* The memory then stays busy while threads compute, though they have no registers to spare. It
 * comes before the loads, or ptxas would leave it to the end of the round. */
static void describe_next_round(const struct writer *w, struct scope *stage) {
    const struct problem *p = w->problem;
    scope_set(scope_append(stage, "enclosed"), "statement", "first += %s", w->loop_step);
    EACH_OPERAND (o, p) {
        if (!o->loads || o->dims != problem_guide(p)->dims ||
            nest_kind(p, &w->nest, o) < ACCESS_DENSE)
            continue;
        char *offset = access_offset(w, o, "vector");
        scope_set(scope_append(stage, "enclosed"), "statement",
                  "gt::prefetch<VECTORS, %d>(%s_row, %s)", w->schedule.lines, o->name, offset);
        free(offset);
    }
    scope_set(scope_append(stage, "enclosed"), "statement", "first -= %s", w->loop_step);
}

/* The same for a block that takes rows in turn, and waits for the totals of each. */
static void describe_next_row(const struct writer *w, struct scope *stage) {
    const struct problem *p = w->problem;
    EACH_OPERAND (o, p) {
        if (!o->loads || o->dims != p->all || nest_kind(p, &w->nest, o) != ACCESS_DENSE)
            continue;
        char *offset = access_offset(w, o, "vector");
        scope_set(scope_append(stage, "hoisted"), "statement",
                  "gt::prefetch<VECTORS>(%s_row + gt::min<long long>(gridDim.x * ROWS, rows - 1 - "
                  "row) * %s_stride_%s, %s)",
                  o->name, o->name, p->dims[last_dim(w->nest.outer_dims)].name, offset);
        free(offset);
    }
}

static void describe_stage(const struct writer *w, const struct sweep *sweep, int part,
                           const char *places_before, struct scope *stage) {
    const bool loops = w->loop_start && !part;
    const struct label turn =
        cascades(w, sweep) ? label_format(", cascade%d.turn()", sweep->number) : (struct label){""};
    const char *end = w->reaches && !sweep->finishes && w->schedule.residency == RESIDENCY_RELOAD
                          ? "reach"
                          : "count";
    access_describe_part(w, parts[part], stage);
    scope_flag(stage, "reads_once",
               loops && sweep->how && sweep->finishes && w->problem->has_placed);
    if (loops && w->schedule.looks_ahead && !sweep->pass)
        describe_next_round(w, stage);
    describe_loads(w, sweep, part, loops || w->guards ? "enclosed" : "hoisted", stage);
    if (w->problem->aside && w->schedule.looks_ahead && !sweep->number && w->nest.outer_count == 1)
        describe_next_row(w, stage);
    if (loops && runs_backwards(w, sweep->pass))
        scope_set(stage, "enclosure",
                  "for (first = gt::last_step<decltype(first)>(%s, %s, %s); first >= 0; first "
                  "-= %s%s)",
                  w->loop_start, end, w->loop_step, w->loop_step, turn.text);
    else if (loops)
        scope_set(stage, "enclosure", "for (first = %s; first%s < %s; first += %s%s)",
                  w->loop_start, selects(w, sweep->pass) ? " - row_tid % 32" : "", end,
                  w->loop_step, turn.text);
    else if (w->guards)
        scope_set(stage, "enclosure", "if (%s_live(0))", parts[part]);
    if (part && w->loop_start && w->schedule.combiner == COMBINER_LAUNCH &&
        !selects(w, sweep->pass))
        scope_set(stage, "turn", "cascade%d.turn()", sweep->number);
    char *place = w->nest.counted ? text_format("%s%s_place(k)", places_before, parts[part])
                                  : access_flat_index(w, parts[part]);
    if (w->nest.counted && !*places_before)
        scope_set(stage, "place", "%s_place", parts[part]);
    else
        scope_set(stage, "place", "[&](int k) { return %s; }", place);
    free(place);
}

static void describe_accumulator(const struct writer *w, const struct sweep *sweep,
                                 struct scope *item) {
    const struct schedule *s = &w->schedule;
    char *type = element_pass_type(w->problem, sweep->pass, sweep->how);
    scope_set(item, "state", is_teamed(w) ? "gt::Lines<Team, %s>" : "%s", type);
    free(type);
    if (selects(w, sweep->pass)) {
        type = element_total_type(w->problem, pass_reduction(w->problem, sweep->pass), sweep->how);
        scope_set(item, "state", "gt::Selection<%s, %s, BLOCK>", type, schedule_sharers_name(s));
        free(type);
    }
    scope_set(item, "sweep", "%d", sweep->number);
    scope_flag(item, "teamed", is_teamed(w));
    scope_flag(item, "cascades", cascades(w, sweep));
    scope_set(item, "turns", "%d", MAX(CASCADE_VECTORS / (s->vectors * s->planes), 1));
    scope_set(item, "sum", cascades(w, sweep) ? "cascade%d.recent" : "pass%d", sweep->number);
    scope_flag(item, "awaits_mailboxes",
               s->combiner == COMBINER_CLUSTER && !sweep->shared && !w->chained);
}

static void describe_aside(const struct writer *w, const struct sweep *sweep, struct scope *item) {
    char *type = element_pass_type(w->problem, sweep->pass, sweep->how);
    scope_set(item, "aside",
              w->problem->aside == ASIDE_GROUPS
                  ? "gt::total_groups<%s, GROUP_THREADS, WIDTH>(groups, vector_values, totals)"
                  : "columns.add(vector_values, totals, in_bounds, wanted)",
              type);
    free(type);
}

static void add_sweep(const struct writer *w, const struct sweep *sweep, struct scope *scope) {
    const struct problem *p = w->problem;
    const struct schedule *s = &w->schedule;
    struct scope *item = scope_append(scope, "sweeps");
    scope_flag(item, "finishes", sweep->finishes);
    for (int part = 0; part < part_count(w); part++)
        describe_stage(w, sweep, part, scope_value(scope, "places_before"),
                       scope_append(item, "stages"));
    if (!sweep->how)
        return;
    const bool is_aside = pass_reduction(p, sweep->pass)->along != p->reduced;
    if (is_aside)
        describe_aside(w, sweep, item);
    else
        describe_accumulator(w, sweep, item);
    if (s->combiner != COMBINER_BLOCK && !is_aside)
        describe_accumulator(
            w, sweep,
            scope_append(scope, s->combiner == COMBINER_LAUNCH ? "launched" : "mailboxes"));
    scope_flag(item, "concludes",
               s->combiner != COMBINER_LAUNCH && sweep->pass + 1 == p->passes &&
                   !text_equal(sweep->how, "TopOf"));
    EACH_OPERAND (o, p)
        if (s->residency == RESIDENCY_REGISTERS && s->vectors * s->width > FEW_ELEMENTS &&
            o->type->bytes < 4 && nest_holds(p, s, &w->nest, o) && text_equal(sweep->how, "Total"))
            append_operand(item, "repacked", o);
}

/* See TopAndSum in totals.cuh. A thread needs the registers to keep the exponentials. */
static bool takes_two_sweeps(const struct writer *w, int pass) {
    const struct schedule *s = &w->schedule;
    bool suits = s->residency == RESIDENCY_REGISTERS && !w->problem->fast_math &&
                 w->problem->calls_expf &&
                 s->vectors * s->width * s->lines <= (s->capped ? 1 : 4) * FEW_ELEMENTS;
    EACH_REDUCTION (r, w->problem)
        suits &= r->pass != pass ||
                 (text_equal(r->monoid->how, "logsumexp") && r->along == w->problem->reduced);
    return suits;
}

/* If elements are not held and their outputs need no total, the last pass stores them as it goes.
 */
void sweeps_describe(const struct writer *w, int first, int last, struct scope *scope) {
    const struct problem *p = w->problem;
    /* The outputs of a brick's rows, and of groups, are stored like those of elements. */
    const bool stores = p->stores_elements || w->nest.packed || p->aside == ASIDE_GROUPS;
    const bool apart =
        w->schedule.residency == RESIDENCY_REGISTERS ? stores : problem_finishes_apart(p);
    struct sweep sweep = {.number = 0};
    for (sweep.pass = first; sweep.pass <= last && sweep.pass < p->passes + apart; sweep.pass++) {
        const bool is_body = sweep.pass == p->passes,
                   twice = !is_body && takes_two_sweeps(w, sweep.pass);
        sweep.finishes = stores && sweep.pass + 1 == p->passes + apart;
        for (int round = 0; round <= twice; round++, sweep.number++) {
            sweep.how = is_body ? NULL : !twice ? "Total" : round ? "SumOf" : "TopOf";
            add_sweep(w, &sweep, scope);
            sweep.shared |= !is_body && pass_reduction(p, sweep.pass)->along == p->reduced;
        }
    }
    scope_set(scope, "outer_turn", first < p->passes ? ", cascade0.turn()" : "%s", "");
}

/* Only a kernel that is past its indices when it waits can ask for its elements before. */
static void describe_prefetches(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    EACH_OPERAND (o, p) {
        const bool is_shared_and_late =
            p->passes && !o->feeds_totals && !(o->dims & w->nest.outer_dims);
        if (w->schedule.residency == RESIDENCY_REGISTERS && !*scope_value(scope, "closings") &&
            !*scope_value(scope, "across") && o->loads &&
            nest_kind(p, &w->nest, o) >= ACCESS_DENSE && (w->chained || is_shared_and_late))
            access_describe_prefetch(w, o, scope, "prefetches");
    }
}

void sweeps_describe_parts(const struct writer *w, struct scope *scope) {
    for (int part = 0; part < part_count(w); part++)
        access_describe_part(w, parts[part], scope_append(scope, "parts"));
    describe_prefetches(w, scope);
}

bool sweeps_start_at_end(const struct writer *w, int pass) {
    return runs_backwards(w, pass) || (!w->loop_start && pass % 2 && is_teamed(w));
}
