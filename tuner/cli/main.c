#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "cli/cli.h"
#include "cli/ship.h"
#include "db/ship.h"
#include "lua/script.h"
#include "report/text/table.h"
#include "report/text/wrap.h"

static const struct command *const commands[] = {
    &command_run,     &command_check,    &command_emit,   &command_query,  &command_list,
    &command_explain, &command_compare,  &command_retime, &command_report, &command_merge,
    &command_export,  &command_import,   &command_pin,    &command_forget, &command_doctor,
    &command_init,    &command_describe,
};

static const int exit_codes[] = {
    [ERROR_NONE] = 0,     [ERROR_NO_RESULT] = 1, [ERROR_BAD_INPUT] = 2,  [ERROR_NO_GPU] = 3,
    [ERROR_DATABASE] = 2, [ERROR_DRIVER] = 3,    [ERROR_UNVERIFIED] = 1, [ERROR_INTERRUPTED] = 1,
};

static void add_overview(struct text *out) {
    text_add(out,
             "gridtune finds the fastest correct variant of a CUDA kernel for each size on your "
             "GPU.\n\nUsage: gridtune COMMAND [OPTION]...\n\nCommands:\n");
    for (size_t i = 0; i < LENGTH(commands); i++)
        text_addf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    text_add(out, "\nBundled examples:\n ");
    for (const struct embedded *example = embedded_examples; example->name; example++)
        if (text_ends_with(example->name, ".lua"))
            text_addf(out, " %s", example->name);
    text_add(out,
             "\n\nStart with `gridtune run vadd.lua`. Each command has --help; --version shows "
             "the version.\n");
}

static bool find_command(const char *name, const struct command **command, gt_error *err) {
    const char *names[LENGTH(commands) + 1] = {0};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        *command = commands[i];
        names[i] = commands[i]->name;
        if (text_equal(name, names[i]))
            return true;
    }
    if (text_ends_with(name, ".lua"))
        return gt_fail(err, "a script needs a command; try `gridtune run %s`", name);
    if (text_starts_with(name, "-"))
        return gt_fail(
            err, "'%s' is no command, and options go after the command; see `gridtune --help`",
            name);
    return gt_fail_unknown(err, "command", name, names);
}

/* Once it is inside a line of output, a name's line break cannot be told from ours. */
static bool check_one_line(const char *word, gt_error *err) {
    if (!word || !strchr(word, '\n'))
        return true;
    struct text visible = {0};
    text_add_visible(&visible, word, "");
    error_set(err, ERROR_BAD_INPUT, "'%s' has a line break; give a name without one", visible.data);
    text_free(&visible);
    return false;
}

static bool check_words(const struct args *args, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < args->operand_count; i++)
        ok = check_one_line(args->operands[i], err);
    for (int flag = 0; ok && flag < FLAG_COUNT; flag++) /* these two may carry code */
        ok = flag == FLAG_DEFINE || flag == FLAG_CONFIG || check_one_line(args->value[flag], err);
    return ok;
}

static bool is_our_database(const char *resolved, struct args *args) {
    const char *ours = arena_own(&args->arena, db_path(args->value[FLAG_DB]));
    return ours && text_equal(resolved, arena_own(&args->arena, path_resolve(ours)));
}

static bool is_database(const char *resolved, struct args *args) {
    static const char signature[] = "SQLite format 3";
    if (is_our_database(resolved, args))
        return true; /* even if it is damaged, or yet to be made */
    char lead[sizeof signature];
    struct stat status; /* reading a pipe or a terminal would wait */
    FILE *file =
        stat(resolved, &status) == 0 && S_ISREG(status.st_mode) ? fopen(resolved, "rbe") : NULL;
    const bool found =
        file && fread(lead, sizeof lead, 1, file) && !memcmp(lead, signature, sizeof lead);
    if (file)
        fclose(file);
    return found;
}

/* Why -o may not write there, or NULL. */
static const char *find_objection(const char *path, struct args *args) {
    static const char *const journals[] = {"-journal", "-wal", "-shm"};
    const char *resolved = arena_own(&args->arena, path_resolve(path));
    if (file_watched_was_read())
        return "a file that this command reads";
    if (text_ends_with(resolved, ".lua") && file_exists(resolved))
        return "a script";
    if (is_database(resolved, args) &&
        !(args_want_database(args) && !is_our_database(resolved, args) && db_is_shipped(resolved)))
        return "a database";
    for (size_t i = 0; i < LENGTH(journals); i++)
        if (text_ends_with(resolved, journals[i]) &&
            is_database(
                arena_own(&args->arena, mem_copy(resolved, strlen(resolved) - strlen(journals[i]))),
                args))
            return "a database's journal";
    return NULL;
}

static bool run_to_file(const struct command *command, struct args *args, gt_error *err) {
    const char *path = args->value[FLAG_OUTPUT];
    file_watch(path);
    bool ok = command->run(args, err);
    const char *objection = ok ? find_objection(path, args) : NULL;
    if (objection)
        ok = gt_fail(err, "-o %s would replace %s; give another name", path, objection);
    ok = ok && file_write(path, text_view(&args->out), args->out.length, err);
    text_free(&args->out);
    return ok;
}

/* Code and CSV have no other way to spell a control character, unlike JSON and text for people. */
static bool must_be_exact(const struct command *command, const struct args *args) {
    for (const enum flag *flag = command->flags; *flag; flag++)
        if (*flag == FLAG_OUTPUT)
            return true;
    return args->value[FLAG_CSV] || text_equal(args->value[FLAG_FORMAT], "csv");
}

static void fit_output(size_t width, struct text *out) {
    char *unbroken = text_take(out);
    wrap_text(unbroken, width, out);
    free(unbroken);
}

static bool run_to_stdout(const struct command *command, struct args *args, gt_error *err) {
    const bool for_people = !must_be_exact(command, args) && !args->value[FLAG_JSON] &&
                            !text_equal(args->value[FLAG_FORMAT], "json");
    const size_t width = for_people ? console_width(STDOUT_FILENO) : 0;
    table_set_width(width);
    const bool ok = command->run(args, err);
    if (isatty(STDOUT_FILENO) || !must_be_exact(command, args)) {
        char *raw = text_take(&args->out);
        text_add_visible(&args->out, raw, "\n\t");
        free(raw);
    }
    if (width)
        fit_output(width, &args->out);
    return ok;
}

/* Of the program, if `command` is NULL. It is for people even in a pipe. */
static void add_help(const struct command *command, struct text *out) {
    const size_t width = console_width(STDOUT_FILENO) ? console_width(STDOUT_FILENO) : 80;
    table_set_width(width);
    if (command)
        args_help(command, out);
    else
        add_overview(out);
    fit_output(width, out);
}

static bool perform(int count, char **words, struct args *args, gt_error *err) {
    const struct command *command = NULL;
    if (count == 0)
        return gt_fail(err, "usage: gridtune COMMAND; see `gridtune --help`");
    const bool help =
        text_equal(*words, "--help") || text_equal(*words, "-h") || text_equal(*words, "help");
    if (text_equal(*words, "--version") || text_equal(*words, "version"))
        text_add(&args->out, "gridtune " GRIDTUNE_VERSION "\n");
    else if (help && count == 1)
        add_help(NULL, &args->out);
    else if (!find_command(words[help], &command, err) ||
             (!help && !args_parse(command, count - 1, words + 1, args, err)))
        return false;
    else if (help || args->help)
        add_help(command, &args->out);
    else
        return check_words(args, err) &&
               (args->value[FLAG_OUTPUT] ? run_to_file : run_to_stdout)(command, args, err);
    return true;
}

static bool deliver(const struct args *args, bool ok, gt_error *err) {
    const struct text *out = &args->out;
    console_clear();
    if (fwrite(text_view(out), 1, out->length, stdout) != out->length || fflush(stdout) != 0)
        return gt_fail(err, "cannot write the output: %s", strerror(errno));
    return ok;
}

struct invocation {
    int count;
    char **words;
    int exit_code;
};

static void invoke(void *context) {
    struct invocation *invocation = context;
    struct args args = {0};
    gt_error err = {0};
    const bool ok =
        deliver(&args, perform(invocation->count, invocation->words, &args, &err), &err);
    if (!ok)
        console_error(err.message);
    invocation->exit_code = ok ? 0 : exit_codes[err.kind];
    if (!ok && err.kind == ERROR_INTERRUPTED) { /* a shell learns of it only by this death */
        signal(stop_requested(), SIG_DFL);
        raise(stop_requested());
    }
    error_clear(&err);
    args_free(&args);
}

static void *allocate_json(size_t bytes) {
    return mem_resize(NULL, bytes, 1);
}

int main(int argc, char **argv) {
    struct invocation invocation = {argc - 1, argv + 1, 1};
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
    /* With no memory Jansson would report a syntax error, or leave values out. */
    json_set_alloc_funcs(allocate_json, free);
    if (!mem_protect(invoke, &invocation)) {
        console_clear();
        fputs("gridtune: out of memory\n", stderr); /* a notice would allocate */
    }
    return invocation.exit_code;
}
