#include "generate/array/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/assumptions.h"
#include "generate/array/element.h"
#include "generate/array/launches.h"
#include "generate/array/phases.h"
#include "generate/array/plans.h"
#include "generate/array/scatter.h"
#include "generate/array/scratch.h"
#include "generate/array/sweeps.h"
#include "generate/source/indent.h"

static void describe_settings(const struct variant_source *v, const struct writer *w,
                              struct scope *scope) {
    const struct problem *p = w->problem;
    const struct schedule *s = &w->schedule;
    struct text comment = {0};
    text_add_comment(&comment, v->label);
    set_taken(scope, "config", &comment);
    scope_set(scope, "bounds", "%d", s->block);
    scope_set(scope, "block_size", "%d", s->block);
    scope_set(scope, "vector_width", "%d", s->width);
    scope_set(scope, "width_shift", "%d", __builtin_ctz((unsigned)s->width));
    scope_set(scope, "vectors_per_thread", "%d", s->vectors);
    scope_set(scope, "row_threads", "%d", s->row_threads);
    scope_set(scope, "row_blocks", "%d", s->row_blocks);
    scope_set(scope, "sharers", "%s", schedule_sharers_name(s));
    scope_set(scope, "index", s->tiling->has_long_places(s, &w->nest) ? "long long" : "int");
    scope_set(scope, "head", "%s", s->edges == EDGES_PEELED ? "head + " : "");
    scope_set(scope, "counted", "live"); /* which vectors give terms */
    scope_set(scope, "tiling", "%s", s->tiling->file);
    scope_flag(scope, "peeled", s->edges == EDGES_PEELED);
    scope_flag(scope, "totals", problem_has_totals(p));
    scope_flag(scope, "reloads", s->residency == RESIDENCY_RELOAD);
    scope_set(scope, "vector", s->lines > 1 ? "k %% VECTORS" : "k");
    scope_set(scope, "common", s->lines > 1 ? "commons[k / VECTORS]" : "common");
    if (s->lines > 1)
        scope_set(scope, "several", "%d", s->lines);
    scope_flag(scope, "stores_elements", p->stores_elements);
    scope_flag(scope, "may_be_empty", s->any_call);
    scope_flag(scope, "chained", w->chained);
    scope_flag(scope, "hastens", s->width > 1 && p->body_has_marks && !p->fast_math);
    if (s->edges != EDGES_PEELED)
        return;
    const int align = nest_head_align(p, s, &w->nest);
    scope_set(scope, "leader", "%s", p->operands[w->nest.leader].name);
    scope_set(scope, "head_align", "%d", align);
    scope_set(scope, "tails_per_thread", "%d",
              (int)ceiling_of(align + s->width - 2, schedule_sharers(s)));
}

static void need_header(const struct variant_source *v, const char *header) {
    if (header && !text_has_word(text_view(v->headers), header))
        text_join(v->headers, " ", header);
}

/* Writes the kernel, and frees the scope. `step` is 0 unless its problem takes several. */
static void add_kernel(const struct variant_source *v, int step, const char *file,
                       struct scope *scope) {
    struct text entry = {0}, source = {0};
    int earlier = 0;
    for (size_t i = 0; i < v->program->kernel_count; i++)
        earlier += v->program->kernels[i].variant == v->position;
    text_add_identifier(&entry, v->problem->name);
    text_addf(&entry, step || earlier ? "_kernel%s_step%d" : "_kernel%s", v->number, earlier + 1);
    scope_set(scope, "entry", "%s", entry.data);
    expand(file, scope, &source);
    text_add(&v->program->source, v->program->kernel_count ? "\n" : "");
    indent_by_braces(source.data, &v->program->source);
    *PUSH(v->program->kernels, v->program->kernel_count) =
        (struct program_kernel){text_take(&entry), v->position};
    text_free(&source);
    scope_free(scope);
}

static void describe_workspace(const struct problem *p, struct scope *scope) {
    char *room_at = code_describe_noted(p, label_format("%" PRId64, scratch_bytes(p->whole)).text,
                                        totals_bytes(p), scope);
    scatter_describe_room(p, room_at, scope);
    free(room_at);
}

static void finish(const struct variant_source *v, const struct writer *w, int step,
                   const char *file, struct scope *scope) {
    const bool across = *scope_value(scope, "across");
    const char *totals = w->schedule.tiling->is_skeleton ? "known[k][lane]"
                         : across                        ? "totals[lane]"
                         : w->schedule.lines > 1         ? "totals[k / VECTORS]"
                                                         : "totals";
    EACH_OPERAND (o, w->problem)
        if (access_is_spaced(w, o) || nest_turns(w->problem, &w->schedule, &w->nest, o))
            need_header(v, "strided");
    assumptions_describe(v->problem, &v->domain, scope);
    code_describe_parameters(w->problem, &w->schedule, v->chained,
                             w->more_parameters ? w->more_parameters : "", scope);
    describe_workspace(w->problem, scope);
    scope_set(scope, "totals_at", "%s", totals);
    access_describe_rows(w, scope);
    scope_take(scope, "run_body", code_run_body(w->problem, false, "at", totals));
    scope_take(scope, "run_row_body",
               code_run_body(w->problem, true, "at", w->problem->entries ? "totals" : totals));
    add_kernel(v, step, file, scope);
}

static struct writer writer_of(const struct variant_source *v, struct schedule s,
                               struct scope *scope) {
    struct writer w = {v->problem, s, nest_of(v->problem, &s),
                       .chained = v->chained || s.combiner == COMBINER_LAUNCH ||
                                  v->problem->aside == ASIDE_COLUMNS};
    describe_settings(v, &w, scope);
    s.tiling->describe(&w, scope);
    sweeps_describe_parts(&w, scope);
    return w;
}

static void write_alone(const struct variant_source *v, struct schedule s, int step,
                        struct scope *scope) {
    const struct writer w = writer_of(v, s, scope);
    if (!s.tiling->is_skeleton)
        sweeps_describe(&w, 0, v->problem->passes, scope);
    finish(v, &w, step, s.tiling->is_skeleton ? s.tiling->file : "array_kernel.cu", scope);
}

static void describe_launch(const struct variant_source *v, int pass, struct scope *scope) {
    const struct problem *p = v->problem;
    scope_flag(scope, "launches", true);
    scope_flag(scope, "recalls", pass > 0);
    scope_flag(scope, "more_passes", pass + 1 < problem_sweeps(p));
    scope_set(scope, "parts_of_row", "%d", v->schedule.row_blocks);
    scope_set(scope, "totals_bytes", "%d", totals_bytes(p));
    scope_set(scope, "concluded_at", "%" PRId64, scratch_concluded_at(p));
    if (pass < p->passes) {
        scope_take(scope, "slot_type", element_pass_type(p, pass, "Total"));
        scope_set(scope, "slot_bytes", "%d", pass_bytes(p, pass));
    }
}

/* A kernel with a place for each row, which combines the blocks' totals if there are any. */
static void write_by_rows(const struct variant_source *v, struct schedule s,
                          const struct loop_nest *walked, int step, struct scope *scope) {
    const struct writer w = {v->problem, s, nest_by_rows(v->problem, walked),
                             .chained = v->chained || v->problem->passes};
    describe_settings(v, &w, scope);
    append_remark(scope, "Launch a block of %d threads for each %s.", s.block,
                  label_count(s.block / s.row_threads, "row").text);
    scope_set(scope, "block_number", "blockIdx.x");
    finish(v, &w, step, v->problem->passes ? "array_conclude.cu" : "array_outputs.cu", scope);
}

static void write_conclusion(const struct variant_source *v, int pass, int step,
                             struct scope *scope) {
    const struct problem *p = v->problem;
    const struct loop_nest walked = nest_of(p, &v->schedule);
    scope_flag(scope, "hands_on", step < launches_count(p, &v->schedule));
    scope_flag(scope, "concludes", pass + 1 == p->passes);
    code_describe_row_inouts(p, scope, "row_inouts");
    write_by_rows(v, launches_concluding(&v->schedule, &walked), &walked, step, scope);
}

/* A total of no stated type may be wider than its slot, and then each row has one block after all.
 */
static void describe_idling(const struct variant_source *v, const char *rows, bool falls_back,
                            struct scope *scope) {
    const struct problem *p = v->problem;
    struct text few = {0};
    text_addf(&few, "%s <= %d && sizeof(gt_totals) <= %d", rows,
              launches_most_rows(p, &v->schedule), totals_bytes(p));
    for (int pass = 0; pass < p->passes; pass++) {
        char *type = element_pass_type(p, pass, "Total");
        text_addf(&few, " && sizeof(%s) <= %d", type, pass_bytes(p, pass));
        free(type);
    }
    scope_set(scope, "idles", falls_back ? "%s" : "!(%s) || %s == 0", few.data, rows);
    text_free(&few);
}

static void write_step(const struct variant_source *v, int step) {
    const struct problem *p = v->problem;
    const int launch = step - 1 - v->schedule.any_call, pass = launch / 2;
    struct scope scope = {0};
    append_remark(&scope, "Step %d of %d: %s", step, launches_count(p, &v->schedule),
                  launch < 0 ? "if the rows are many, each has one block, which does all the work."
                  : problem_scans(p) ? "if the rows are few, several blocks share each."
                  : launch % 2       ? "the blocks' totals become those of the rows."
                  : pass == p->passes
                      ? "the body runs on each element."
                      : "each block leaves the totals of its part in the workspace.");
    const struct loop_nest walked = nest_of(p, &v->schedule), by_rows = nest_by_rows(p, &walked);
    char *rows = access_extent_of(p, by_rows.outer, by_rows.outer_count);
    if (v->schedule.any_call)
        describe_idling(v, rows, launch < 0, &scope);
    scope_take(&scope, "whole_rows", rows);
    if (walked.folded)
        scope_take(&scope, "fold", code_product(p, walked.folded));
    if (launch < 0 || problem_scans(p)) {
        write_alone(v, launch < 0 ? launches_fallback(&v->schedule) : v->schedule, step, &scope);
        return;
    }
    describe_launch(v, pass, &scope);
    if (launch % 2) {
        write_conclusion(v, pass, step, &scope);
        return;
    }
    const struct writer w =
        writer_of(v, pass < p->passes ? v->schedule : launches_finishing(&v->schedule), &scope);
    scope_set(&scope, "block_number",
              sweeps_start_at_end(&w, pass) ? "gridDim.x - 1 - blockIdx.x" : "blockIdx.x");
    if (pass == p->passes)
        code_describe_row_inouts(p, &scope, "olds");
    sweeps_describe(&w, pass, pass, &scope);
    finish(v, &w, step, "array_kernel.cu", &scope);
}

static void write_sweeps(const struct variant_source *v) {
    const struct schedule *s = &v->schedule;
    need_header(v, v->problem->passes ? "totals" : "vectors");
    need_header(v, s->lines > 1 && v->problem->passes ? "teams" : s->tiling->header);
    need_header(v, s->combiner == COMBINER_CLUSTER    ? "cluster"
                   : s->combiner == COMBINER_LOOKBACK ? "lookback"
                                                      : NULL);
    need_header(v, problem_k(v->problem) ? "topk" : problem_masks(v->problem) ? "lengths" : NULL);
    need_header(v, v->problem->halo_dims ? "stencil" : NULL);
    need_header(v, v->chained || s->combiner == COMBINER_LAUNCH ? "launch" : NULL);
    const bool in_steps = launches_total(v->problem, s) > 1;
    if (!in_steps)
        write_alone(v, *s, 0, &(struct scope){0});
    for (int step = 1; in_steps && step <= launches_count(v->problem, s); step++)
        write_step(v, step);
}

static void write_phases(const struct variant_source *v) {
    struct schedule each[MAX_STEPS];
    phases_schedule(v->problem, &v->schedule, each);
    for (int i = 0; i < v->problem->phase_count; i++) {
        const struct problem phase = problem_phase(v->problem, i);
        struct variant_source own = *v;
        struct scope scope = {0};
        own.problem = &phase;
        own.schedule = each[i];
        if (phase.passes) {
            write_sweeps(&own);
            continue;
        }
        append_remark(&scope,
                      "The totals are known, and it stores the outputs that lack some dims.");
        write_by_rows(&own, each[i], &(struct loop_nest){.inner = phase.all}, 0, &scope);
    }
}

static void write_columns(const struct variant_source *v) {
    const struct problem phase = problem_columns_phase(v->problem);
    struct variant_source own = *v;
    struct scope scope = {0};
    own.problem = &phase;
    own.schedule = columns_concluding(&v->schedule);
    append_remark(&scope, "The blocks' shares become the totals across the rows.");
    describe_launch(&own, 0, &scope);
    scope_flag(&scope, "concludes", true);
    write_by_rows(&own, columns_concluding(&v->schedule), &(struct loop_nest){.inner = phase.all},
                  0, &scope);
}

static void write_clearing(const struct variant_source *v) {
    const struct problem *p = v->problem;
    struct scope scope = {0};
    scope_set(&scope, "block_size", "%d", CLEARING_BLOCK);
    scope_flag(&scope, "chained", v->chained);
    code_describe_parameters(p, &v->schedule, v->chained, "", &scope);
    EACH_OPERAND (o, p) {
        if (!operand_is_cleared(o))
            continue;
        struct scope *item = append_operand(&scope, "cleared", o);
        scope_take(item, "sides", code_sides(p, o));
        scope_set(item, "start", o->combine > COMBINE_SUM ? ", (%s)%s::identity()" : "%.0s%.0s",
                  o->type->stored, o->combine ? scatter_op(o).text : "");
    }
    add_kernel(v, 0, "array_clear.cu", &scope);
}

static void write_sort(const struct variant_source *v) {
    struct scope scope = {0};
    scope_flag(&scope, "chained", v->chained);
    code_describe_parameters(v->problem, &v->schedule, v->chained, "", &scope);
    describe_workspace(v->problem, &scope);
    add_kernel(v, 0, "array_sort.cu", &scope);
    need_header(v, "sorted");
}

void kernel_write(struct variant_source *v) {
    const struct problem *p = v->problem;
    struct plan plan;
    schedule_plan(p, &v->schedule, NULL, &plan);
    v->domain = plan.domain;
    if (schedule_has_phases(p, &v->schedule))
        write_phases(v);
    else
        write_sweeps(v);
    if (p->aside && v->schedule.preset == PRESET_rows)
        need_header(v, "aside");
    if (p->aside == ASIDE_COLUMNS && v->schedule.preset == PRESET_rows) {
        need_header(v, "launch");
        write_columns(v);
    }
    if (problem_sorts(p))
        write_sort(v);
    if (problem_clears(p))
        write_clearing(v);
    EACH_OPERAND (o, p)
        need_header(v, operand_is_atomic(o) ? "atomics" : NULL);
    need_header(v, p->has_placed ? "indexed" : p->has_small_types ? "packed" : NULL);
}
