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

static bool find_example(const char *name, const struct embedded **found, gt_error *err) {
    struct text names = {0};
    for (*found = embedded_examples; (*found)->name; ++*found) {
        if (!text_ends_with((*found)->name, ".lua"))
            continue;
        const int length = (int)(strlen((*found)->name) - strlen(".lua"));
        const struct label stem = label_format("%.*s", length, (*found)->name);
        if (text_equal(name, stem.text) || text_equal(name, (*found)->name))
            break;
        text_join(&names, ", ", stem.text);
    }
    if (!(*found)->name)
        error_set(err, ERROR_BAD_INPUT, "there is no example '%s'; the examples are %s", name,
                  names.data);
    text_free(&names);
    return (*found)->name;
}

/* The script, and beside it the bundled files that it names. Each has its path for a name. */
static size_t list_files(const char *path, const char *script, struct arena *arena,
                         struct embedded **files) {
    const char *folder = arena_own(arena, mem_copy(path, (size_t)(path_base(path) - path)));
    size_t count = 0;
    *PUSH(*files, count) = (struct embedded){path, script};
    for (const struct embedded *file = embedded_examples; file->name; file++)
        if (strstr(script, label_format("file(\"%s\")", file->name).text))
            *PUSH(*files, count) = (struct embedded){
                arena_own(arena, text_format("%s%s", folder, file->name)), file->text};
    arena_own(arena, *files);
    return count;
}

/* It writes nothing unless all the names are free. */
static bool write_files(struct args *args, const char *path, const char *script, gt_error *err) {
    struct embedded *files = NULL;
    struct stat status;
    const size_t count = list_files(path, script, &args->arena, &files);
    for (size_t i = 0; i < count; i++)
        if (lstat(files[i].name, &status) == 0)
            return gt_fail(err, "%s exists and was left as it is; %s", files[i].name,
                           i ? "the example needs that name, so use another folder"
                             : "give another name");
    for (size_t i = 0; i < count; i++)
        if (!file_write(files[i].name, files[i].text, strlen(files[i].text), err))
            return false;
    for (size_t i = 0; i < count; i++)
        text_addf(&args->out, "%s%s", i ? " and " : "Wrote ", files[i].name);
    text_addf(&args->out, ". Edit %s, then: gridtune run %s\n", count > 1 ? "them" : "it", path);
    return true;
}

static bool run(struct args *args, gt_error *err) {
    const struct embedded *example = NULL;
    if (args->value[FLAG_EXAMPLE] && !find_example(args->value[FLAG_EXAMPLE], &example, err))
        return false;
    const char *given = args->operand_count ? args->operands[0]
                        : example           ? example->name
                                            : "kernel";
    const char *path = arena_own(
        &args->arena, text_format("%s%s", given, text_ends_with(given, ".lua") ? "" : ".lua"));
    if (text_equal(path_base(path), ".lua"))
        return gt_fail(err, "'%s' names no file", given);
    if (example)
        return write_files(args, path, example->text, err);
    struct text starter = {0};
    add_starter(path, &starter);
    return write_files(args, path, arena_own(&args->arena, text_take(&starter)), err);
}

const struct command command_init = {
    .name = "init",
    .operands = "[FILE]",
    .summary = "write a commented starter script, or copy an example",
    .details = "Writes a starter script, by default kernel.lua. With --example it copies a bundled "
               "script,\nand the CUDA files that it names. It never overwrites a file.",
    .most_operands = 1,
    .flags = {FLAG_EXAMPLE},
    .run = run,
};
