#include <math.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "lua/script.h"
#include "model/signature.h"
#include "run/dry.h"

static json_t *json_of_signature(const struct argument *arguments, size_t count) {
    char *signature = signature_of(arguments, count);
    json_t *json = json_of_text(signature);
    free(signature);
    return json;
}

static json_t *json_of_tolerance(const struct argument *argument) {
    const struct type *type = argument->type;
    const bool scales = argument->abs_tolerance < 0;
    if (!role_is_written(argument->role))
        return json_null();
    return json_pack("{so sf sf}", "abs", scales ? json_null() : json_real(argument->abs_tolerance),
                     "rel", argument->rel_tolerance, "step",
                     scales && type->stepped_one_in ? ldexp(1, -type->fraction_bits) : 0);
}

static json_t *json_of_argument(const struct job *job, size_t position) {
    const struct argument *argument = &job->arguments[position];
    const struct access *access = &job->contract.arguments[position];
    const int64_t rank = access->counted ? 0 : access->rank;
    return json_pack("{so ss so ss so so sb sb so}", "name", json_of_text(argument->name), "role",
                     role_names[argument->role], "type", json_of_signature(argument, 1), "dtype",
                     argument->type->dtype, "dims", json_of_integers(access->dims, rank), "halo",
                     json_of_integers(access->halo, rank), "strided", access->strided != 0, "folds",
                     access_folds(&job->contract, access), "tolerance",
                     json_of_tolerance(argument));
}

static json_t *json_of_job(const struct job *job) {
    json_t *dims = json_array(), *arguments = json_array(), *sizes = json_array();
    for (size_t d = 0; d < job->rank; d++)
        json_array_append_new(dims, json_of_text(job->dims[d]));
    for (size_t i = 0; i < job->argument_count; i++)
        json_array_append_new(arguments, json_of_argument(job, i));
    for (size_t i = 0; i < job->size_count; i++)
        json_array_append_new(sizes, json_of_size(job->sizes[i]));
    return json_pack("{so so so sb so so so}", "kernel", json_of_text(job->name), "types",
                     json_of_types(job->types), "signature",
                     json_of_signature(job->arguments, job->argument_count), "flat",
                     job->contract.flat != 0, "dims", dims, "arguments", arguments, "sizes", sizes);
}

static void add_text(const struct job *job, struct text *out) {
    text_addf(out, *job->types ? "%s (%s)\n" : "%s%s\n", job->name, job->types);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++) {
        char *type = signature_of(a, 1);
        text_addf(out, "  %-8s %s: %s", role_names[a->role], a->name, type);
        if (a->rank)
            text_addf(out, "[%s]", a->dim_names);
        text_add(out, "\n");
        free(type);
    }
}

static bool run(struct args *args, gt_error *err) {
    json_t *signatures = json_array();
    bool ok = true;
    for (size_t i = 0, count = 1; ok && i < count; i++) {
        struct job job = {0};
        ok = open_script(args, i, &job, err) && codegen_check(&job, false, err);
        if (ok && args->value[FLAG_JSON])
            json_array_append_new(signatures, json_of_job(&job));
        else if (ok)
            add_text(&job, &args->out);
        count = job.combinations;
        script_close(&job);
    }
    json_finish_signatures(signatures, &args->out);
    return ok;
}

const struct command command_describe = {
    .name = "describe",
    .operands = "SCRIPT",
    .summary = "show the arguments of a script's kernel",
    .details = "Shows how the script's kernel is called, for each of its signatures. It compiles "
               "nothing,\nand needs neither a GPU nor NVRTC.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_DEFINE, FLAG_TYPES, FLAG_JSON},
    .run = run,
};
