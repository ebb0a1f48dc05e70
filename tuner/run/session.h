/* The state of a run, and the steps that the files of this folder offer each other. */
#ifndef RUN_SESSION_H
#define RUN_SESSION_H

#include "db/store.h"
#include "run/run.h"
#include "search/search.h"

/* What holds for a config at every size. */
struct variant {
    uint64_t point;
    size_t number;      /* from 1; the reference is 0 */
    int64_t id;         /* in the database, or 0 */
    bool has_code;      /* in the database */
    bool code_is_fresh; /* stored by this run */
    bool ranked;        /* its place among ties was stored by this run */
    const struct code *code;
};

/* A variant's trial at the size being tuned. */
struct entry {
    struct variant *variant;
    struct candidate candidate;
    bool checked; /* verified in this run */
    bool unsaved;
    const char *other_card; /* where its time was taken, or NULL if on this one */
};

/* The size being tuned. */
struct stage {
    struct tuning tuning;
    struct pool pool;       /* of this run's share */
    size_t elsewhere;       /* allowed configs that were left to other shares */
    struct entry **entries; /* those with an outcome */
    size_t entry_count;
    size_t first_unsaved;
    int64_t *retired; /* variants that were live and have left the space */
    size_t retired_count;
    const struct variant *holder; /* the stored winner, which --force must measure again */
    struct candidate reference;
    bool begun, changed;
    double best_us;
    struct size_result *result;
    struct arena arena;
};

struct session {
    struct job *job;
    const struct run_options *options;
    struct run_listener listener;
    struct run_result *result;
    struct db *db;
    struct series *series;
    struct codegen codegen;
    struct bench *bench;
    double deadline_s; /* of a time budget, or 0 */
    bool finals_only;

    struct nvrtc nvrtc;
    struct target target;
    struct compiler *compiler; /* NULL until there is something to compile, or if there never is */
    bool toolchain_tried;
    const struct code *support, *reference;
    uint64_t reference_point;

    struct variant **variants;
    size_t variant_count;
    struct index variant_by_point, variant_by_id, blob_by_module;

    struct run_facts facts;
    int64_t run_id;
    double saved_at_s;
    struct stage *stage;
    size_t uncovered; /* allowed configs of that stage that the bench cannot try */
    struct progress progress;
    struct arena arena;
};

/* session.c */
bool session_open(struct session *session, const char *db_path, gt_error *err);
void session_close(struct session *session);
void session_notice(struct session *session, const char *format, ...) PRINTF_LIKE(2);
void session_progress(struct session *session, const char *activity, size_t done, size_t total);
struct variant *session_variant(struct session *session, uint64_t point);
struct variant *session_stored_variant(const struct session *session, int64_t id); /* or NULL */
/* Whether trying that config falls to this run, and not to another shard or card. */
bool session_owns(const struct session *session, uint64_t point);
bool session_allows(struct session *session, uint64_t point, struct size size, bool *allowed,
                    gt_error *err);

/* toolchain.c */
bool toolchain_request(struct session *session, struct variant *variant, gt_error *err);
bool toolchain_wait(struct session *session, const struct code *code, gt_error *err);
/* Waits for the reference and the support kernels. */
bool toolchain_ready(struct session *session, gt_error *err);
/* Stores PTX for the chosen variants, so that other GPUs can borrow them. */
bool toolchain_port(struct session *session, gt_error *err);

/* journal.c */
bool journal_recall(struct session *session, struct stage *stage, gt_error *err);
/* Begins a write, which fails if the run's earlier rows have been deleted meanwhile. */
void journal_begin_write(struct session *session);
/* Stores the finished trials, at once or if enough time has passed to make it worth a commit. */
bool journal_save(struct session *session, bool now, gt_error *err);
bool journal_settle(struct session *session, struct stage *stage, const struct entry *winner,
                    gt_error *err);
/* Brings the sizes that this run did not tune into line with the space. */
bool journal_conclude(struct session *session, gt_error *err);
int64_t journal_module(struct session *session, const struct module *module);

/* hints.c */
bool hints_gather(struct session *session, struct size size, struct search *search, gt_error *err);

/* stage.c */
bool stage_tune(struct session *session, struct size_result *result, double deadline_s,
                gt_error *err);
struct entry *stage_new_entry(struct stage *stage, struct variant *variant); /* not yet listed */
struct entry *stage_add_entry(struct stage *stage, struct variant *variant);
/* Readies the bench for the size. If it cannot be tuned, result->skipped says why. */
bool stage_begin(struct session *session, struct stage *stage, gt_error *err);
/* Compiles and verifies it. */
bool stage_check(struct session *session, struct entry *entry, gt_error *err);
/* Checks it, and takes a first time. */
bool stage_heat(struct session *session, struct entry *entry, gt_error *err);

/* heats.c */
bool heats_run(struct session *session, struct stage *stage, double deadline_s, gt_error *err);

/* visitors.c */
bool visitors_retime(struct session *session, struct stage *stage, gt_error *err);

/* final.c */
bool final_run(struct session *session, struct stage *stage, gt_error *err);

/* refine.c: the size in the middle of the gap that loses most, or a size of zero. */
bool refine_next(struct session *session, struct size *size, gt_error *err);

#endif
