#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "cli/cli.h"
#include "lua/script.h"

static const struct command *const commands[] = {
    &command_run,     &command_check,   &command_emit,   &command_query,  &command_list,
    &command_explain, &command_compare, &command_report, &command_merge,  &command_export,
    &command_import,  &command_pin,     &command_forget, &command_doctor, &command_init,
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
        text_addf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    text_add(out, "\nBundled examples:");
    int listed = 0;
    for (const struct embedded *example = embedded_examples; example->name; example++)
        if (text_ends_with(example->name, ".lua"))
            text_addf(out, "%s %s", listed++ % 6 ? "" : "\n ", example->name);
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

static bool dispatch(int count, char **words, struct args *args, gt_error *err) {
    const struct command *command = NULL;
    if (count == 0)
        return gt_fail(err, "usage: gridtune COMMAND; see `gridtune --help`");
    const bool help =
        text_equal(*words, "--help") || text_equal(*words, "-h") || text_equal(*words, "help");
    if (text_equal(*words, "--version") || text_equal(*words, "version"))
        text_add(&args->out, "gridtune " GRIDTUNE_VERSION "\n");
    else if (help && count == 1)
        add_overview(&args->out);
    else if (!find_command(words[help], &command, err) ||
             (!help && !args_parse(command, count - 1, words + 1, args, err)))
        return false;
    else if (help || args->help)
        args_help(command, &args->out);
    else
        return command->run(args, err);
    return true;
}

static bool deliver(const struct args *args, bool ok, gt_error *err) {
    const struct text *out = &args->out;
    console_clear();
    if (args->value[FLAG_OUTPUT] && !args->help)
        return ok && file_write(args->value[FLAG_OUTPUT], text_view(out), out->length, err);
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
        deliver(&args, dispatch(invocation->count, invocation->words, &args, &err), &err);
    if (!ok)
        console_notice(err.message);
    invocation->exit_code = ok ? 0 : exit_codes[err.kind];
    if (!ok && err.kind == ERROR_INTERRUPTED) { /* a shell learns of it only by this death */
        signal(stop_requested(), SIG_DFL);
        raise(stop_requested());
    }
    error_clear(&err);
    args_free(&args);
}

int main(int argc, char **argv) {
    struct invocation invocation = {argc - 1, argv + 1, 1};
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
    if (!mem_protect(invoke, &invocation))
        console_notice("out of memory");
    return invocation.exit_code;
}
