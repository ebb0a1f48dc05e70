#include "generate/array/presets.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dispatch/list.h"
#include "generate/array/launches.h"
#include "generate/array/scratch.h"
#include "generate/array/tilings.h"
#include "generate/axes.h"

#define PRESET_NAME(name) #name,
const char *const preset_names[] = {PRESETS(PRESET_NAME) NULL};
static const char *const edge_names[] = {"none", "peeled", "packed", NULL};
static const char *const dims_names[] = {"merged", "apart", NULL};
static const char *const staged_names[] = {"inputs", "outputs", NULL};
static const char *const register_names[] = {"free", "capped", NULL};
static const char *const residency_names[] = {"reload", "shared", "registers", NULL};
static const char *const prefetch_names[] = {"none", "next", NULL};
static const char *const exact_names[] = {EXACT_ANY, NULL};

const struct axis_rule array_axes[] = {
    {"schedule", .words = preset_names},
    {"vector_width", .most = 32},
    {"vectors_per_thread", .most = MAX_VECTORS},
    {"row_threads", .most = MAX_BLOCK},
    {"block_size", .most = MAX_BLOCK},
    {"row_blocks", .most = MAX_PARTS},
    {"edges", .words = edge_names},
    {"dims", .words = dims_names},
    {"staged", .words = staged_names},
    {"registers", .words = register_names},
    {"planes", .most = 32},
    {"prefetch_blocks", .most = 4096},
    {"residency", .words = residency_names},
    {"prefetch", .words = prefetch_names},
    {"rows_per_thread", .most = MAX_LINES},
    {"grid_blocks", .most = MAX_GRID_BLOCKS},
    {EXACT_PARAMETER, .words = exact_names, .takes_shapes = true},
    {0},
};

int *schedule_setting(struct schedule *s, int setting) {
    return (int *[SETTING_COUNT]){
        &s->preset,    &s->width,       &s->vectors, &s->row_threads, &s->block,  &s->row_blocks,
        &s->edges,     &s->apart,       &s->turned,  &s->capped,      &s->planes, &s->lead,
        &s->residency, &s->looks_ahead, &s->lines,   &s->grid_blocks}[setting];
}

int setting_number(int setting, const struct value *value) {
    const struct axis_rule *rule = &array_axes[setting];
    const struct config config = {{{rule->name, *value}}, 1};
    return rule->words ? config_word(&config, rule->name, rule->words) : (int)value->integer;
}

static const char *rows_are_strided(const struct problem *p) {
    return problem_rows_are_dense(p)
               ? NULL
               : "it needs a large array that is dense along the totals' dims";
}

static const char *cannot_be_held(const struct problem *p) {
    return p->features & FEATURE_PHASES && !p->aside
               ? "besides a row's totals it takes only those of short, fixed stretches of the row, "
                 "or those across the rows that nothing else in the row needs"
               : rows_are_strided(p);
}

static const char *has_one_phase(const struct problem *p) {
    return p->features & FEATURE_PHASES ? NULL : "it is for totals along different dims";
}

static const char *has_one_segment(const struct problem *p) {
    return p->reduced & (p->reduced - 1) ? rows_are_strided(p)
                                         : "it needs totals along several dims";
}

static const char *nothing_lies_across(const struct problem *p) {
    return problem_columns(p) ? NULL
                              : "it needs a large array that is dense along a dim outside `along`";
}

static const char *nothing_is_turned(const struct problem *p) {
    if (p->passes && (p->reduced != p->all || problem_gives_places(p)))
        return "its totals must be of the whole array, and none an argmax or argmin";
    return transposed_side(p, &(struct loop_nest){.joined = problem_joined(p)})
               ? NULL
               : "it needs arrays that are dense along different dims";
}

/* Totals count their places along the vectors. */
static const char *has_no_bricks(const struct problem *p) {
    unsigned dims[3];
    if (!p->halo_dims || brick_dims(p, dims) < 2)
        return "it needs a halo, and at least two dims";
    return p->reduced && (p->reduced != p->all || dims[0] != 1U << (p->rank - 1))
               ? "its totals must be of a whole array that is dense along its last dim"
               : NULL;
}

static const char *cannot_be_listed(const struct problem *p) {
    bool dense = p->rank == 1 && !p->contract->dim_count && !p->has_placed &&
                 p->operand_count <= LIST_MOST_ARGUMENTS && problem_guide(p)->rank;
    EACH_OPERAND (o, p)
        dense &= !o->rank || o->unit;
    return dense ? NULL
                 : "it needs one dim, arrays that are dense along it, and at most 24 arguments";
}

static const char *has_no_offsets(const struct problem *p) {
    return p->entries ? NULL : "it is for scripts with offsets";
}

static const char *has_no_atomics(const struct problem *p) {
    EACH_OPERAND (o, p)
        if (operand_is_atomic(o))
            return NULL;
    return "it needs a `combine` that can use atomics";
}

static const char *cannot_relay(const struct problem *p) {
    return scans_can_share(p)
               ? NULL
               : "all totals must be scans in one direction, and no inout may be of the whole row";
}

struct preset {
    const struct tiling *tiling;
    enum residency residency, holding; /* its own, and one that it has if asked */
    enum combiner combiners[2];        /* if a row has one block, and if it has several */
    unsigned supports;                 /* features */
    unsigned edges;                    /* a bit for each that it takes besides EDGES_NONE */
    const char *(*refuses)(const struct problem *);
};

// clang-format off
enum { PLAIN = FEATURE_NO_TOTALS | FEATURE_HALOS, TOTALS = FEATURE_TOTALS | FEATURE_HALOS,
       SCANS = FEATURE_SCANS | FEATURE_HALOS, PHASES = FEATURE_PHASES, OFFSETS = FEATURE_OFFSETS,
       PEELS = 1 << EDGES_PEELED, PACKS = 1 << EDGES_PACKED };
static const struct preset presets[PRESET_COUNT] = {
    [PRESET_rows] =     {&tiling_along,      RESIDENCY_REGISTERS, 0,                   {COMBINER_BLOCK, COMBINER_CLUSTER},     TOTALS | PHASES, PEELS | PACKS, cannot_be_held},
    [PRESET_looped] =   {&tiling_along,      RESIDENCY_RELOAD,    RESIDENCY_SHARED,    {COMBINER_BLOCK, COMBINER_CLUSTER},     TOTALS, PEELS, rows_are_strided},
    [PRESET_split] =    {&tiling_along,      RESIDENCY_RELOAD,    0,                   {COMBINER_LAUNCH, COMBINER_LAUNCH},     TOTALS, PEELS, rows_are_strided},
    [PRESET_segments] = {&tiling_along,      RESIDENCY_RELOAD,    0,                   {COMBINER_LAUNCH, COMBINER_LAUNCH},     TOTALS, PEELS, has_one_segment},
    [PRESET_strips] =   {&tiling_along,      RESIDENCY_REGISTERS, 0,                   {COMBINER_NONE, COMBINER_NONE},         PLAIN, PEELS | PACKS, NULL},
    [PRESET_bins] =     {&tiling_along,      RESIDENCY_REGISTERS, 0,                   {COMBINER_NONE, COMBINER_NONE},         PLAIN, PEELS, has_no_atomics},
    [PRESET_ragged] =   {&tiling_ragged,     RESIDENCY_RELOAD,    0,                   {COMBINER_NONE, COMBINER_NONE},         PLAIN | TOTALS | SCANS | OFFSETS, 0, has_no_offsets},
    [PRESET_general] =  {&tiling_along,      RESIDENCY_RELOAD,    0,                   {COMBINER_BLOCK, COMBINER_LAUNCH},      PLAIN | TOTALS | SCANS | PHASES | OFFSETS, 0, NULL},
    [PRESET_phases] =   {&tiling_along,      RESIDENCY_RELOAD,    0,                   {COMBINER_BLOCK, COMBINER_BLOCK},       TOTALS | SCANS | PHASES, 0, has_one_phase},
    [PRESET_columns] =  {&tiling_across,     RESIDENCY_RELOAD,    RESIDENCY_REGISTERS, {COMBINER_BLOCK, COMBINER_LAUNCH},      TOTALS, PACKS, nothing_lies_across},
    [PRESET_tiles] =    {&tiling_transposed, RESIDENCY_RELOAD,    0,                   {COMBINER_LAUNCH, COMBINER_LAUNCH},     PLAIN | TOTALS, PACKS, nothing_is_turned},
    [PRESET_stencil] =  {&tiling_brick,      RESIDENCY_RELOAD,    0,                   {COMBINER_LAUNCH, COMBINER_LAUNCH},     PLAIN | TOTALS, 0, has_no_bricks},
    [PRESET_list] =     {&tiling_list,       RESIDENCY_RELOAD,    0,                   {COMBINER_LAUNCH, COMBINER_LAUNCH},     FEATURE_NO_TOTALS | FEATURE_TOTALS, PEELS, cannot_be_listed},
    [PRESET_scan] =     {&tiling_scan,       RESIDENCY_RELOAD,    0,                   {COMBINER_BLOCK, COMBINER_LOOKBACK},    SCANS, 0, NULL},
    [PRESET_relay] =    {&tiling_scan,       RESIDENCY_RELOAD,    0,                   {COMBINER_LOOKBACK, COMBINER_LOOKBACK}, SCANS, 0, cannot_relay},
};
// clang-format on

static const char TOO_MANY_LAUNCHES[] = "these totals would need more than eight launches";

const char *preset_refusal(const struct problem *p, int number) {
    static const char *const lacks[] = {"it is for scripts with totals",
                                        "it is for scripts with scans",
                                        "it takes no scans",
                                        "it takes no halos",
                                        "it takes totals along only one set of dims",
                                        "it takes no offsets"};
    const struct preset *preset = &presets[number];
    const unsigned unsupported = p->features & ~preset->supports;
    if (unsupported)
        return p->passes && !(preset->supports & (FEATURE_TOTALS | FEATURE_SCANS))
                   ? "it takes no totals"
                   : lacks[__builtin_ctz(unsupported)];
    if (preset->combiners[0] == COMBINER_LAUNCH &&
        launches_count(p, &(struct schedule){0}) + problem_extra_launches(p) > MAX_STEPS)
        return TOO_MANY_LAUNCHES;
    return preset->refuses ? preset->refuses(p) : NULL;
}

/* Scans that run both ways note their totals before each tile, so their tiles are large. */
static void settle_general(const struct problem *p, struct schedule *s) {
    enum { LEAST_PARTS = 8 }; /* fewer do not repay their launches */
    const bool notes = scans_run_both_ways(p);
    const bool spreads =
        s->row_blocks >= LEAST_PARTS && !(p->features & FEATURE_PHASES) &&
        (problem_scans(p) ? scans_can_share(p)
                          : launches_count(p, s) + problem_extra_launches(p) <= MAX_STEPS);
    s->row_threads = notes ? 512 : p->passes && !spreads ? s->row_threads : 256;
    s->row_threads = MAX(s->row_threads, problem_k(p) ? WARP : 1);
    s->block = MAX(s->row_threads, 256);
    s->row_blocks = spreads ? s->row_blocks : 1;
    s->vectors = notes ? 8 : 4;
    s->width = s->apart = 1;
    s->edges = EDGES_NONE;
    s->exact = (struct size){{0}};
}

static void settle_general_ragged(const struct problem *p, struct schedule *s) {
    enum { USUAL_BLOCKS = 1024, MOST_SEAM_BYTES = 32 << 20 };
    *s = (struct schedule){PRESET_general,
                           1,
                           problem_k(p) ? 1 : 4,
                           MIN(s->row_threads, WARP),
                           256,
                           USUAL_BLOCKS,
                           .apart = 1,
                           .planes = 1,
                           .lead = 1,
                           .any_call = true};
    while (s->row_blocks > 1 && ragged_seam_bytes(p, s) > MOST_SEAM_BYTES)
        s->row_blocks /= 2;
}

static bool packs(const struct schedule *s) {
    return s->edges == EDGES_PACKED && presets[s->preset].edges & PACKS &&
           s->preset != PRESET_tiles;
}

static void derive(unsigned features, struct schedule *s) {
    const struct preset *preset = &presets[s->preset];
    s->any_call = s->preset == PRESET_general;
    s->deals = s->preset == PRESET_segments || s->preset == PRESET_list;
    s->takes_turns = s->preset == PRESET_bins; /* each block's bins cost atomics on the array */
    s->tiling = features & FEATURE_OFFSETS ? &tiling_ragged
                : features & FEATURE_SCANS ? &tiling_scan
                : packs(s)                 ? &tiling_packed
                                           : preset->tiling;
    s->combiner = features & (FEATURE_NO_TOTALS | FEATURE_OFFSETS)
                      ? COMBINER_NONE
                      : preset->combiners[s->row_blocks > 1];
    if (features & FEATURE_SCANS && s->combiner == COMBINER_LAUNCH)
        s->combiner = COMBINER_LOOKBACK;
    if (features & FEATURE_NO_TOTALS || packs(s))
        s->residency = RESIDENCY_REGISTERS;
    else if (!preset->holding || s->residency != (int)preset->holding)
        s->residency = preset->residency;
}

static void find_known(const struct problem *p, struct schedule *s) {
    unsigned given = 0;
    for (int d = 0; d < MAX_RANK; d++)
        given |= (unsigned)(s->exact.dim[d] > 0) << d;
    for (int d = 0; d < p->dim_count; d++)
        s->known.dim[d] = formula_reads(p->contract, d) & ~given ? 0
                          : p->contract->dim_count
                              ? MAX(formula_value(p->contract, d, &s->exact, (int64_t[3]){0}), 0)
                              : s->exact.dim[d];
}

void schedule_settle(const struct problem *p, struct schedule *s) {
    unsigned dims[3];
    for (int d = (int)p->contract->rank; d < MAX_RANK; d++)
        s->exact.dim[d] = 0;
    if (packs(s)) {
        s->row_threads = s->row_blocks = 1;
        s->capped = false;
    }
    s->turned &= s->preset == PRESET_tiles;
    s->capped &= s->preset == PRESET_rows || s->preset == PRESET_ragged;
    if (problem_sweeps(p) < 2 || presets[s->preset].combiners[s->row_blocks > 1] == COMBINER_LAUNCH)
        s->residency = RESIDENCY_RELOAD;
    s->planes = s->preset == PRESET_stencil && brick_dims(p, dims) > 2 ? s->planes : 1;
    s->lead = s->preset == PRESET_relay ? s->lead : 1;
    s->row_blocks = (p->passes || p->entries) && s->preset != PRESET_relay ? s->row_blocks : 1;
    if (s->preset == PRESET_columns && !packs(s) && problem_folding(p))
        s->row_blocks = MAX(s->row_blocks, 2); /* so that a later launch folds them */
    s->apart |= s->preset == PRESET_stencil;
    s->any_call = s->preset == PRESET_general;
    if (s->any_call)
        (p->entries ? settle_general_ragged : settle_general)(p, s);
    if (s->preset == PRESET_split || (s->preset == PRESET_relay && problem_rows_are_dense(p)))
        s->block = s->row_threads = MAX(s->row_threads, WARP);
    if (s->preset == PRESET_phases) { /* each phase works out the rest */
        s->block = MAX(s->row_threads, 256);
        s->vectors = 1;
    }
    if (s->preset == PRESET_list) {
        s->row_threads = s->block;
        s->edges = s->width > 1 ? EDGES_PEELED : EDGES_NONE;
    }
    derive(p->features, s);
    const bool takes_turns = s->preset == PRESET_rows && p->aside == ASIDE_COLUMNS;
    s->looks_ahead &= takes_turns || s->preset == PRESET_ragged ||
                      ((s->preset == PRESET_looped || s->preset == PRESET_columns) &&
                       s->residency != RESIDENCY_REGISTERS);
    s->lines = s->tiling == &tiling_along && !problem_k(p) && s->combiner <= COMBINER_BLOCK &&
                       !s->any_call && !p->phases
                   ? s->lines
                   : 1;
    s->grid_blocks = takes_turns ? MAX(s->grid_blocks, WARP) : WARP;
    s->capped &= !takes_turns;
    find_known(p, s);
}

struct schedule schedule_of(const struct problem *p, const struct config *config) {
    struct schedule s = {.width = 1,
                         .vectors = 1,
                         .row_threads = WARP,
                         .block = 256,
                         .row_blocks = 1,
                         .planes = 1,
                         .lead = 1,
                         .lines = 1,
                         .grid_blocks = WARP};
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        const struct value *value = config_find(config, array_axes[setting].name);
        if (value && (array_axes[setting].words || value->integer > 0))
            *schedule_setting(&s, setting) = setting_number(setting, value);
    }
    const struct value *exact = config_find(config, EXACT_PARAMETER);
    if (exact && exact->text)
        size_parse_exact(exact->text, &s.exact);
    const unsigned supports = presets[s.preset].supports;
    if (p)
        schedule_settle(p, &s);
    else
        derive(supports & FEATURE_TOTALS ? FEATURE_TOTALS : supports, &s);
    return s;
}

static const char *combiner_refusal(const struct problem *p, const struct schedule *s) {
    if (s->combiner == COMBINER_CLUSTER && s->row_blocks > MAX_CLUSTER)
        return "a cluster has at most 16 blocks";
    if (s->combiner == COMBINER_CLUSTER && (s->block != s->row_threads || s->block < 2 * WARP))
        return "with row_blocks, block_size must be row_threads, and at least 64";
    if (s->combiner == COMBINER_LAUNCH &&
        launches_count(p, s) + problem_extra_launches(p) > MAX_STEPS)
        return TOO_MANY_LAUNCHES;
    return s->combiner == COMBINER_LAUNCH && s->tiling != &tiling_across &&
                   s->block & (s->block - 1)
               ? "block_size must be a power of two here"
               : NULL;
}

/* A thread has the registers for only a short list of its own. */
static const char *topk_refusal(const struct problem *p, const struct schedule *s) {
    enum { MOST_IN_THREAD = 16 };
    if (s->combiner == COMBINER_CLUSTER || s->edges == EDGES_PACKED)
        return "a topk takes no clusters and no packed edges";
    return problem_k(p) > MOST_IN_THREAD && !schedule_selects(s) && !p->entries &&
                   s->preset != PRESET_phases
               ? "a topk of more than 16 needs vectors along the row, and row_threads of 32 or more"
               : NULL;
}

const char *schedule_refusal(const struct problem *p, const struct schedule *s) {
    const char *refusal = preset_refusal(p, s->preset);
    if (refusal)
        return refusal;
    const struct loop_nest nest = nest_of(p, s);
    if (s->block % s->row_threads)
        return "block_size must be a multiple of row_threads";
    if (s->row_threads & (s->row_threads - 1) && (s->preset != PRESET_strips || s->edges))
        return "row_threads must be a power of two, except in strips with edges=none";
    if (s->edges != EDGES_NONE && !(presets[s->preset].edges >> s->edges & 1))
        return s->edges == EDGES_PACKED ? "edges=packed is for rows, columns, strips and tiles"
                                        : "that schedule does not take edges=peeled";
    if (s->edges == EDGES_PEELED && (s->width == 1 || nest.row_count > 1 || nest.leader < 0))
        return "edges=peeled needs vectors, and rows that are dense in some array";
    bool holds = false;
    EACH_OPERAND (o, p) {
        holds |= nest_holds(p, s, &nest, o);
        if (o->is_placed && operand_is_row_inout(p, o) && !p->phases && o->dims & nest.row_dims)
            return "it would read an inout of the row again once that has changed";
    }
    if (s->residency == RESIDENCY_SHARED && !holds)
        return "residency=shared needs an array that the totals read, and that differs among the "
               "rows";
    for (int d = 0; schedule_is_exact(s) && d < p->contract->rank; d++)
        if (!s->exact.dim[d] && (d || !p->contract->batched))
            return EXACT_PARAMETER " needs an extent for each dim; only a batch dim can be N";
    refusal = problem_k(p) && topk_refusal(p, s) ? topk_refusal(p, s) : combiner_refusal(p, s);
    return refusal || !s->tiling->refuses || s->preset == PRESET_phases
               ? refusal
               : s->tiling->refuses(p, s, &nest);
}
