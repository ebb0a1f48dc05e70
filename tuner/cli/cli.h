/* The command line: the only code that prints or exits. A command is one file and one row of the
 * table in main.c. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "db/lookup.h"
#include "report/values.h"
#include "run/run.h"

enum flag {
    FLAG_NONE, /* ends a command's list */
    FLAG_ARCH,
    FLAG_BUDGET,
    FLAG_CALL,
    FLAG_CHAINED,
    FLAG_CLEAR,
    FLAG_CONFIG,
    FLAG_CONFIRM,
    FLAG_CSV,
    FLAG_DB,
    FLAG_DEFINE,
    FLAG_DEFINITION,
    FLAG_DEVICE,
    FLAG_EXAMPLE,
    FLAG_FORCE,
    FLAG_FORMAT,
    FLAG_JOBS,
    FLAG_JSON,
    FLAG_L2,
    FLAG_N,
    FLAG_NAME,
    FLAG_OBJECTIVE,
    FLAG_ORIGIN,
    FLAG_OUTPUT,
    FLAG_PLAIN,
    FLAG_RECORDED,
    FLAG_REFINE,
    FLAG_REPLAY,
    FLAG_SEED,
    FLAG_SHARD,
    FLAG_SIZES,
    FLAG_STANDALONE,
    FLAG_STRATEGY,
    FLAG_THRESHOLD,
    FLAG_TIMEOUT,
    FLAG_TYPES,
    FLAG_COUNT
};

struct args {
    const char *value[FLAG_COUNT]; /* NULL if not given; "" for a switch that is on */
    const char **operands, **definitions;
    size_t operand_count, definition_count;
    bool help;
    bool for_every_device; /* the output covers them all, whichever is here */
    struct text out;       /* for stdout, even if the command fails */
    struct arena arena;
};

/* A command's own help for a flag. */
struct wording {
    enum flag flag;
    const char *help;
};

enum { MAX_WORDINGS = 4 };

struct command {
    const char *name, *operands, *summary;
    const char *details; /* a line break in it is a space, unless an indent or another follows */
    size_t least_operands, most_operands;
    enum flag flags[FLAG_COUNT];
    struct wording wordings[MAX_WORDINGS];
    bool (*run)(struct args *args, gt_error *err);
};

extern const struct command command_run, command_check, command_emit, command_query, command_list,
    command_explain, command_compare, command_report, command_merge, command_export, command_import,
    command_pin, command_forget, command_doctor, command_init, command_describe, command_retime;

/* args.c */
bool args_parse(const struct command *command, int count, char **words, struct args *args,
                gt_error *err);
void args_help(const struct command *command, struct text *out);
void args_free(struct args *args);

/* values.c: each reads a flag, and leaves the result alone if the flag was not given. */
bool args_integer(const struct args *args, enum flag flag, int64_t least, int64_t most,
                  int64_t *value, gt_error *err);
bool args_seconds(const struct args *args, enum flag flag, double *seconds, gt_error *err);
bool args_budget(const struct args *args, struct budget *budget, gt_error *err);
struct target;
bool args_arch(const struct args *args, struct target *target, gt_error *err);
bool args_mode(const struct args *args, struct mode *mode, gt_error *err);
bool args_size(const struct args *args, struct size *size, gt_error *err);
/* --sizes, or else --n. */
bool args_sizes(struct args *args, const struct size **sizes, size_t *count, gt_error *err);
/* What all that measures takes: the sizes, --device, the mode, --timeout and --jobs. */
bool args_bench(struct args *args, struct run_options *options, gt_error *err);
/* The kernel named first, if any, with --types, --origin, --objective and --definition. */
bool args_filter(const struct args *args, struct series_filter *filter, gt_error *err);
/* Puts --objective in the place of the script's. */
bool args_objective(const struct args *args, struct job *job, gt_error *err);
const char *flag_name(enum flag flag);

/* select.c. --device may list several, with commas. Without --l2 and --chained, all modes stay. */
bool args_keep_devices(struct args *args, struct series *series, size_t *count, gt_error *err);
bool args_keep_mode(const struct args *args, struct series *series, size_t *count, gt_error *err);
/* Inside a transaction: the series of args_filter, less what those two leave out. */
bool args_select(struct args *args, struct db *db, struct series **series, size_t *count,
                 gt_error *err);

/* inputs.c */
/* For one of the combinations of its types that --types leaves. */
bool open_script(const struct args *args, size_t combination, struct job *job, gt_error *err);
/* Closes the job and loads it again, without repeating what the first load said. */
bool reopen_script(const struct args *args, size_t combination, struct job *job, gt_error *err);
struct job_source script_source(const struct args *args, size_t combination);
bool open_recording(const char *path, struct recording *recording, gt_error *err);
/* The GPU of this machine that a value of --device means, or NULL. */
bool find_card(struct args *args, const char *selector, const struct device **device,
               gt_error *err);
/* The lookup for the kernel named first, by --device, --l2 and --chained. It begins the
 * transaction, for writing if `to_edit`, and leaves it open. */
bool open_lookup(struct args *args, bool to_edit, struct db **db, struct lookup *lookup,
                 gt_error *err);

/* console.c */
/* The columns that text for that descriptor may take: the terminal's, else $COLUMNS, else 80 on a
 * terminal. A pipe or a file otherwise has 0, which is no limit. */
size_t console_width(int descriptor);
void console_notice(const char *text);
/* The message with which a command fails. */
void console_error(const char *text);
/* What --confirm waits for an answer to. */
void console_question(const char *text);
void console_script_print(const char *text);
void console_noticef(const char *format, ...) PRINTF_LIKE(1);
void console_progress(const struct progress *progress);
void console_hide_progress(void);
void console_clear(void);
/* From now on a signal asks the run to save and stop. */
void console_catch_signals(void);
/* Ends the program if a script is stuck where its own deadline cannot reach. */
void console_watch_script(void);

#endif
