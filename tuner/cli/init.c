#include <sys/stat.h>

#include "base/file.h"
#include "cli/cli.h"
#include "lua/script.h"

/* The starter is named after its file, since results are stored under that name. */
static void add_starter(const char *path, struct text *out) {
    static const char placeholder[] = "\"starter\"";
    const char *starter = embedded_text(embedded_examples, "starter.lua");
    const char *name = strstr(starter, placeholder), *base = path_base(path);
    text_append(out, starter, (size_t)(name - starter) + 1);
    for (const char *c = base; c < base + strlen(base) - strlen(".lua"); c++)
        text_append(out, text_is_word_char(*c) ? c : "_", 1);
    text_add(out, name + strlen(placeholder) - 1);
}

static bool run(struct args *args, gt_error *err) {
    const char *given = args->operand_count ? args->operands[0] : "kernel";
    const char *path = arena_own(
        &args->arena, text_format("%s%s", given, text_ends_with(given, ".lua") ? "" : ".lua"));
    struct stat status;
    if (text_equal(path_base(path), ".lua"))
        return gt_fail(err, "'%s' names no file", given);
    if (lstat(path, &status) == 0)
        return gt_fail(err, "%s exists and was left as it is; give another name", path);
    struct text script = {0};
    add_starter(path, &script);
    const bool ok = file_write(path, script.data, script.length, err);
    if (ok)
        text_addf(&args->out, "Wrote %s. Edit it, then: gridtune run %s\n", path, path);
    text_free(&script);
    return ok;
}

const struct command command_init = {
    .name = "init",
    .operands = "[FILE]",
    .summary = "write a commented starter script",
    .details = "Writes a starter script, by default kernel.lua. It never overwrites a file.",
    .most_operands = 1,
    .run = run,
};
