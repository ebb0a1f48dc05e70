/* What the files of the array template share. A script says what to compute, a tactic says how, and
 * a sweep is the script's dimensions and arrays as that tactic walks them. */
#ifndef GENERATE_ARRAY_H
#define GENERATE_ARRAY_H

#include "generate/arrange.h"
#include "generate/codegen.h"

enum { MAX_VECTORS = 16, MAX_CLUSTER = 16, MAX_PARTS = 4096 };
/* Up to this length, places within a row can be ints, which take half the registers. */
enum { LONGEST_BRIEF_ROW = 1 << 30 };

/* What each stretch of a domain is about. */
enum { STRETCH_ROW, STRETCH_VECTORS, STRETCH_REST, STRETCH_HALOS, STRETCH_ALL };

/* In the order of preference among ties. */
#define SCHEDULES(X)                                                                               \
    X(rows)                                                                                        \
    X(strips)                                                                                      \
    X(tiles)                                                                                       \
    X(stencil) X(scan) X(looped) X(columns) X(segments) X(split) X(relay) X(list) X(general)
#define SCHEDULE_NUMBER(name) SCHEDULE_##name,
enum { SCHEDULES(SCHEDULE_NUMBER) SCHEDULE_COUNT };

enum edges {
    EDGES_NONE,   /* rows are whole, aligned vectors */
    EDGES_PEELED, /* the elements before and after a row's whole vectors go one by one */
    EDGES_PACKED, /* a tile has all of its short dimension */
};

/* A config's settings of the template's own axes. */
struct tactic {
    int schedule, width, vectors, row_threads, block, row_blocks, edges;
    int apart;  /* no dimensions are merged */
    int turned; /* it is the first output that passes through the tile */
    int capped; /* its threads get few more registers than their vectors take */
    int planes; /* through which a thread of a stencil marches */
    int lead;   /* how many blocks ahead a block of a relay prefetches */
};

/* How an array meets a sweep. */
enum manner {
    MANNER_SCALAR,
    MANNER_PER_ROW,  /* it has one element for the whole row */
    MANNER_PER_LANE, /* the same where each lane of a vector is in another row */
    MANNER_NEAR,     /* it has a halo, so the code loads each element where it reads it */
    MANNER_DENSE,    /* along the vectors */
    MANNER_STRIDED,
    MANNER_STAGED, /* dense along the tile's other side */
};

/* A group is a set of neighbouring dimensions that are walked as one, with a bit for each. */
struct sweep {
    unsigned row[MAX_RANK], outer[MAX_RANK]; /* groups, outermost first */
    int row_count, outer_count;
    int counted; /* how many of the row's groups a vector's place counts through; 0 for a brick */
    unsigned row_dims, outer_dims, joined;
    unsigned inner, turned; /* the groups that the vectors lie along; the latter for tiles */
    enum manner manners[MAX_ARGUMENTS];
    int leader; /* the dense array that peeled vectors are aligned to, or -1 */
};

/* A size to make offers for. */
struct occasion {
    const struct job *job;
    const struct device *device;
    struct arrangement arrangement;
    void (*take)(void *context, const struct config *);
    void *context;
    int *offers; /* counts what was taken */
};

/* One variant while it is being written. */
struct writing {
    const struct job *job;
    const struct emission *emission;
    size_t position;
    struct tactic tactic;
    struct sweep sweep;
    struct scope *needs; /* of the program, which has only the parts that its kernels use */
    struct program *program;
};

struct schedule {
    bool (*applies)(const struct job *);
    /* Overrules the settings that mean nothing to it. May be left out. */
    void (*settle)(const struct job *, struct tactic *);
    /* Why it cannot be built so, or NULL. May be left out. */
    const char *(*refuses)(const struct job *, const struct tactic *, const struct sweep *);
    void (*propose)(const struct occasion *, struct tactic base);
    /* The plan comes with the block, and with the domain that the sweep needs. */
    void (*plan)(const struct job *, const struct tactic *, const struct sweep *, struct plan *);
    void (*emit)(const struct writing *);
    void (*narrate)(const struct tactic *, const struct plan *, struct size, struct text *);
    /* Adds the groups of its row. Left out, those are the dims of `along`, or else the innermost.
     */
    void (*group)(const struct job *, struct sweep *);
};

#define SCHEDULE_DECLARATION(name) extern const struct schedule schedule_##name;
SCHEDULES(SCHEDULE_DECLARATION)
extern const struct schedule *const schedules[];

static inline int last_dim(unsigned group) {
    return 31 - __builtin_clz(group);
}

/* The least power of two that is at least `value`, within these bounds. */
static inline int doubling_for(int64_t value, int least, int most) {
    while (least < most && least < value)
        least *= 2;
    return least;
}

static inline unsigned all_dims(const struct job *job) {
    return (1U << job->rank) - 1;
}

/* The threads that share out one run of a row's vectors. */
static inline int tactic_sharers(const struct tactic *t) {
    return t->row_threads *
           (t->schedule == SCHEDULE_segments || t->schedule == SCHEDULE_list ? 1 : t->row_blocks);
}

static inline bool tactic_has_cluster(const struct tactic *t) {
    return (t->schedule == SCHEDULE_rows || t->schedule == SCHEDULE_looped) && t->row_blocks > 1;
}

/* array_tactic.c */
extern const struct axis_rule array_axes[];
struct tactic tactic_of(const struct job *job, const struct config *config); /* `job` may be NULL */
const char *tactic_refusal(const struct job *job, const struct tactic *tactic);
void tactic_plan(const struct job *job, const struct tactic *tactic, struct plan *plan);
bool array_space(struct job *job, const struct device *device, gt_error *err);
bool array_shortlist(const struct job *job, const struct device *device, struct size size,
                     void (*take)(void *context, const struct config *), void *context,
                     gt_error *err);
/* Whether it can be built, and is right for the layout to be tuned. */
bool occasion_suits(const struct occasion *occasion, struct tactic tactic);
/* With whatever settings the script's own space has in the place of the tactic's. */
void occasion_offer(const struct occasion *occasion, struct tactic tactic);

/* array_sweep.c */
unsigned argument_dims(const struct argument *argument);
bool argument_is_whole(const struct job *job, const struct argument *argument); /* spans all dims */
bool array_writes_elements(const struct job *job);
/* The dimension outside `along` in which a large array is dense, as a bit, or 0. */
unsigned array_across(const struct job *job);
const struct argument *array_guide(const struct job *job); /* whose order the threads follow */
/* Adds the groups that have any of `dims`, unless the sweep has them. */
void sweep_add(struct sweep *sweep, unsigned dims, bool in_row);
/* That of a kernel which has one place for each of this one's rows, in the same order. */
struct sweep sweep_by_rows(const struct job *job, const struct sweep *sweep);
struct sweep sweep_of(const struct job *job, const struct tactic *tactic);
int sweep_widest(const struct job *job, const struct sweep *sweep, const struct device *device);
/* What peeled vectors are aligned to, in elements. */
int sweep_head_align(const struct job *job, const struct tactic *tactic, const struct sweep *sweep);
void sweep_domain(const struct job *job, const struct tactic *tactic, const struct sweep *sweep,
                  struct domain *domain);
/* The ways to cut the occasion's rows into vectors: the best, and one for rows that lie anywhere.
 */
void sweep_cuts(const struct occasion *occasion, struct tactic base, struct tactic *best,
                struct tactic *lenient);

/* array_code.c: what the script's code names. */
void code_follow_macros(struct job *job, const char *included); /* before any of the others */
bool snippet_names(const struct snippet *code, const char *word);
bool code_names(const struct job *job, const char *word);
bool code_names_index(const struct job *job, int dim);
bool totals_name(const struct job *job, const char *word);
/* Whether the body works on the row alone, so that no pass need follow the last total. */
bool body_is_per_row(const struct job *job);
/* Code that loops on its values, or asserts something of them, may cope only with those it expects.
 */
bool code_takes_any_value(const struct job *job);
const struct snippet *total_code(const struct job *job, const struct total *total,
                                 const char *part);

/* array_totals.c */
struct total_kind {
    const char *how;
    const char *way, *state; /* in templates/array: how terms combine, and what holds the total */
    struct total_result {
        const char *suffix, *reading; /* after the total's name; a member of the state */
    } results[4];
    const char *parts[4]; /* the flags of those that it needs of a program */
    enum { TERMS_ANY, TERMS_ORDERED, TERMS_REAL /* integers become floats */ } terms;
    int fields; /* of its state, none wider than a term or 8 bytes */
};

const struct total_kind *total_kind(const struct total *total);
bool total_picks(const struct total *total); /* whether it gives a place in the row */
bool total_gives(const struct total *total, const char *name);
void totals_order(struct job *job); /* into passes */
int array_passes(const struct job *job);
const struct total *pass_total(const struct job *job, int pass); /* the first that it has */
bool array_scans(const struct job *job);

/* array_program.c */
void array_describe_program(const struct job *job, const struct emission *emission,
                            struct scope *scope);
void array_describe_parameters(const struct job *job, bool chained, struct scope *scope);
struct scope *append_array(struct scope *scope, const char *list, const struct argument *argument);
void array_describe_row_inouts(const struct job *job, struct scope *scope, const char *list);
/* Appends {name, value} to a list. */
void add_assignment(struct scope *scope, const char *list, const char *name, const char *format,
                    ...) PRINTF_LIKE(4);
/* The extents and the scalars, which are the same for all elements. */
void array_describe_constants(const struct job *job, struct scope *scope, const char *list);

/* array_arithmetic.c */
bool arithmetic_is_fast(const struct job *job);
void arithmetic_add_flags(struct job *job);
void arithmetic_describe(const struct job *job, struct scope *program);
bool arithmetic_hastens(const struct job *job); /* whether the body is worth trying in haste */
/* The same code, with each divisor marked that a whole row shares. It lasts as long as `arena`. */
struct snippet arithmetic_mark(const struct job *job, struct snippet code, struct arena *arena,
                               struct scope *program);

/* array_kernel.c */
/* All that the kernel templates share. `index` is the C type of a place in a row. */
void kernel_describe(const struct writing *writing, const char *index, struct scope *scope);
/* Adds a part of the thread's elements to a list: its "vector"s or its "single"s. Arrays that only
 * the body reads are listed as "late" if `defers`. */
void kernel_describe_part(const struct writing *writing, const char *part, const char *index,
                          bool defers, struct scope *item);
/* A lambda, or its name, for the offset of the part's k-th vector in an array's row. */
char *kernel_offset(const struct writing *writing, const struct argument *argument,
                    const char *part);
/* Of the first element of a part's k-th vector, or without a part of the row's first element. */
void kernel_add_index(const struct writing *writing, unsigned group, const char *part,
                      struct text *out);
/* The row-major index of the same element. */
char *kernel_flat_index(const struct writing *writing, const char *part);
/* Says where the totals of the element at `k` and `lane` are. */
void kernel_set_totals(struct scope *scope, const char *expression);
char *kernel_extent(const struct job *job, const unsigned *groups, int count);
struct label kernel_group(const struct job *job, unsigned group);
/* Writes the kernel, and frees the scope. */
void kernel_add(const struct writing *writing, const char *suffix, const char *file,
                struct scope *scope);

/* array_halo.c */
bool argument_has_halo(const struct argument *argument);
unsigned array_halo_dims(const struct job *job); /* those that arrays with a halo span */
void array_describe_halos(const struct job *job, struct scope *scope);
void halo_domain(const struct job *job, const struct sweep *sweep, struct domain *domain);
/* Lists the assignments that give an element its neighbours, and its own value. */
void halo_describe(const struct writing *writing, const struct argument *argument, const char *part,
                   struct scope *scope, const char *list);

/* array_scratch.c: room for totals, whose types only the compiler knows. */
enum { RELAY_SLOTS = 1 << 17, MOST_SHARED_ROWS = 1 << 14, LEAST_RELAY_SEATS = 8 };
int pass_bytes(const struct job *job, int pass);
int totals_bytes(const struct job *job);
int scratch_slots(const struct job *job); /* for the parts of all rows */
int64_t scratch_concluded_at(const struct job *job);
int64_t scratch_relay_at(const struct job *job, int pass, bool of_groups);
int64_t scratch_bytes(const struct job *job);

/* array_assumptions.c */
void array_describe_assumptions(const struct writing *writing, struct scope *scope);

/* array_naive.c */
void naive_emit(const struct job *job, struct scope *common, struct program *program);
void naive_plan(const struct job *job, struct size size, struct plan *plan);
int naive_tie_breaker(const struct job *job, size_t argument);
size_t naive_notes(const struct job *job, struct size size);

/* array_awkward.c */
size_t array_awkward(const struct job *job, struct size tuned, const struct plan *plan, int width,
                     struct awkward_case *cases);

#endif
