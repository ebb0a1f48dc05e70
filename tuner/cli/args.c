/* Splits a command's words into operands and flags. Flags cannot be abbreviated, so that adding one
 * never breaks a caller. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "report/text/table.h"

static const struct {
    const char *name, *value, *help;
} flags[FLAG_COUNT] = {
    [FLAG_ARCH] = {"--arch", "sm_XX", "the target, such as sm_80 or sm_90a (default sm_90)"},
    [FLAG_BUDGET] = {"--budget", "N|TIME",
                     "how many new configs to try per size, such as 100, or the total time, such "
                     "as 30s, 5min or 2h"},
    [FLAG_CALL] = {"--call", "JSON", "with --json, add the size of a call on these arrays"},
    [FLAG_CHAINED] = {"--chained", NULL,
                      "each launch may start before the previous one ends (sm_90 and later)"},
    [FLAG_CLEAR] = {"--clear", NULL, "remove the pins"},
    [FLAG_CONFIG] = {"--config", "K=V,...",
                     "the parameters, such as block_size=256,vector_width=4"},
    [FLAG_CONFIRM] = {"--confirm", "FD",
                      "before accepting the results, wait for another program to write y to this "
                      "file descriptor"},
    [FLAG_CSV] = {"--csv", NULL, "print CSV"},
    [FLAG_DB] = {"--db", "FILE",
                 "the database (default $GRIDTUNE_DB, else in the XDG data folder)"},
    [FLAG_DEFINE] = {"-D", "KEY=VALUE", "set options.KEY for the script"},
    [FLAG_DEFINITION] =
        {"--definition", "HASH",
         "use this definition, as `run --json` gives it, in place of the current one"},
    [FLAG_DEVICE] = {"--device", "GPU", "the GPU's index, or part of its name"},
    [FLAG_EXAMPLE] = {"--example", "NAME", "copy this bundled example, with its files"},
    [FLAG_FORCE] = {"--force", NULL, "ignore the stored trials, and measure again"},
    [FLAG_FORMAT] = {"--format", "FORMAT", "the output format, as described above"},
    [FLAG_JOBS] = {"--jobs", "N", "how many compiler processes to run (default one per core)"},
    [FLAG_JSON] = {"--json", NULL, "print JSON"},
    [FLAG_L2] =
        {"--l2", "cold|warm",
         "whether a launch finds its data in the L2 cache (warm) or not (cold, the default)"},
    [FLAG_N] = {"--n", "SIZE", "the size, such as 498, 1e6, 2^20 or 4096x4096"},
    [FLAG_NAME] = {"--name", "NAME", "the kernel's name, for a results file"},
    [FLAG_OBJECTIVE] =
        {"--objective", "NAME",
         "what to minimise: time, energy, or function (the script's objective function)"},
    [FLAG_ORIGIN] = {"--origin", "ORIGIN", "only measured, replayed or imported results"},
    [FLAG_OUTPUT] = {"-o", "FILE", "write to this file, not to stdout"},
    [FLAG_PLAIN] = {"--plain", NULL, "print the textbook form of a map variant"},
    [FLAG_RECORDED] = {"--recorded", "FILE",
                       "tune only the calls in this file, which an application writes if "
                       "$GRIDTUNE_RECORD names it"},
    [FLAG_REFINE] =
        {"--refine", NULL,
         "add sizes until one config is within 3% of the best at each two neighbouring sizes"},
    [FLAG_REPLAY] = {"--replay", "FILE", "take the times from a results file, with no GPU"},
    [FLAG_SEED] = {"--seed", "N", "the seed of the search (default 0)"},
    [FLAG_SHARD] = {"--shard", "I/N", "do part I of N of the work, counting from 0"},
    [FLAG_SIZES] = {"--sizes", "LIST", "the sizes, such as 1e6,2^20,4096x4096"},
    [FLAG_STANDALONE] = {"--standalone", NULL,
                         "print gridtune's headers in place of their #include"},
    [FLAG_STRATEGY] = {"--strategy", "NAME", "how to search: exhaustive, model, random or none"},
    [FLAG_THRESHOLD] =
        {"--threshold", "N%",
         "the slowdown that counts as a regression (default: beyond the noise, and at least 5%)"},
    [FLAG_TIMEOUT] = {"--timeout", "TIME", "the time limit of each trial (default 30s)"},
    [FLAG_TYPES] = {"--types", "T=TYPE,...", "only these types, such as T=f16"},
};

const char *flag_name(enum flag flag) {
    return flags[flag].name;
}

static const char *help_of(const struct command *command, enum flag flag) {
    for (size_t i = 0; i < MAX_WORDINGS; i++)
        if (command->wordings[i].flag == flag)
            return command->wordings[i].help;
    return flags[flag].help;
}

static bool find_flag(const struct command *command, const char *word, enum flag *found,
                      const char **attached, gt_error *err) {
    const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *names[FLAG_COUNT + 1] = {0};
    *attached = word[length] ? word + length + (word[1] == '-') : NULL;
    size_t i = 0;
    for (; command->flags[i]; i++) {
        *found = command->flags[i];
        names[i] = flags[*found].name;
        if (strlen(names[i]) == length && strncmp(names[i], word, length) == 0)
            return true;
    }
    names[i] = "--help";
    char *name = mem_copy(word, strcspn(word, "="));
    error_unknown(err, "option", name, names);
    free(name);
    return false;
}

static bool take_flag(const struct command *command, char ***at, char **end, struct args *args,
                      gt_error *err) {
    enum flag flag = FLAG_NONE;
    const char *value = NULL;
    if (!find_flag(command, **at, &flag, &value, err))
        return false;
    if (!flags[flag].value && value)
        return gt_fail(err, "%s takes no value", flags[flag].name);
    if (flags[flag].value && !value && *at + 1 < end && !text_starts_with((*at)[1], "--"))
        value = *++*at;
    if (flags[flag].value && (!value || !*value))
        return gt_fail(err, "%s needs a value: %s", flags[flag].name, help_of(command, flag));
    if (flag == FLAG_DEFINE)
        *PUSH(args->definitions, args->definition_count) = value;
    args->value[flag] = value ? value : "";
    return true;
}

bool args_parse(const struct command *command, int count, char **words, struct args *args,
                gt_error *err) {
    bool only_operands = false;
    for (char **at = words, **end = words + count; at < end && !args->help; at++) {
        if (only_operands || (*at)[0] != '-' || !(*at)[1])
            *PUSH(args->operands, args->operand_count) = *at;
        else if (text_equal(*at, "--"))
            only_operands = true;
        else if (text_equal(*at, "--help") || text_equal(*at, "-h"))
            args->help = true;
        else if (!take_flag(command, &at, end, args, err))
            return false;
    }
    if (args->help)
        return true;
    if (args->operand_count > command->most_operands)
        return gt_fail(err, "unexpected '%s'; usage: gridtune %s %s",
                       args->operands[command->most_operands], command->name, command->operands);
    return args->operand_count >= command->least_operands ||
           gt_fail(err, "usage: gridtune %s %s; see --help", command->name, command->operands);
}

static void add_paragraphs(const char *details, struct text *out) {
    for (const char *at = details; *at; at++) {
        const bool runs_on = *at == '\n' && at > details && at[-1] != '\n' && !strchr("\n ", at[1]);
        text_append(out, runs_on ? " " : at, 1);
    }
}

void args_help(const struct command *command, struct text *out) {
    struct table table = {0};
    text_addf(out, "Usage: gridtune %s %s%s[OPTION]...\n\n", command->name, command->operands,
              *command->operands ? " " : "");
    add_paragraphs(command->details, out);
    text_add(out, "\n\nOptions:\n");
    for (const enum flag *flag = command->flags; *flag; flag++) {
        table_left(&table, "  %s %s", flags[*flag].name,
                   flags[*flag].value ? flags[*flag].value : "");
        table_left(&table, "%s", help_of(command, *flag));
        table_end_row(&table);
    }
    table_left(&table, "  --help");
    table_left(&table, "show this");
    table_finish(&table, out);
}

void args_free(struct args *args) {
    free(args->operands);
    free(args->definitions);
    text_free(&args->out);
    arena_free(&args->arena);
}
