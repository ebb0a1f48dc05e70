#include "cli/recorded.h"

#include "cli/notices.h"
#include "lua/script.h"

static void note_left_out(const struct args *args, const struct recorded_calls *calls,
                          const struct batches *batches) {
    const struct recorded_call *first = NULL;
    size_t count = 0;
    for (size_t i = calls->count; i-- > 0;)
        if (!batches->taken[i]) {
            first = &calls->items[i];
            count++;
        }
    if (calls->cut_count)
        notices_addf("%s:%zu is cut off, and is left out%s", calls->path, calls->first_cut_line,
                     calls->cut_count > 1
                         ? label_format(" with %zu more such", calls->cut_count - 1).text
                         : "");
    if (first)
        notices_addf("%s:%zu has the types %s, which %s, so it is left out%s", calls->path,
                     first->line, first->signature ? first->signature : first->types,
                     args->value[FLAG_TYPES] || args->value[FLAG_REPLAY]
                         ? "this run is not for"
                         : "the script lacks with these options",
                     count > 1 ? label_format(" with %zu more such", count - 1).text : "");
    if (batches->unreplayable)
        notices_addf("a recording has no times for other strides than the script's, so it leaves "
                     "out %s",
                     label_count((long long)batches->unreplayable, "call").text);
}

static bool fail_empty(const struct recorded_calls *calls, const char *name, gt_error *err) {
    if (calls->count)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "the calls of '%s' in %s are all empty or left out, so there is nothing "
                          "to tune",
                          name, calls->path);
    if (calls->other_kernel)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "%s has no calls of '%s', only of others such as '%s'", calls->path, name,
                          calls->other_kernel);
    return gt_fail_as(err, ERROR_NO_RESULT, "%s has no calls, so there is nothing to tune",
                      calls->path);
}

bool plan_recorded(struct args *args, struct job *job, const struct run_options *options,
                   struct batches *batches, gt_error *err) {
    struct recorded_calls calls;
    const size_t count = MAX(job->combinations, 1);
    batches->mode_is_given = args->value[FLAG_L2] || args->value[FLAG_CHAINED];
    bool ok = calls_read(args->value[FLAG_RECORDED], job->name, &calls, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = (!i || reopen_script(args, i, job, err)) &&
             batches_add(batches, &calls, job, i, options, err);
    if (ok)
        note_left_out(args, &calls, batches);
    ok = ok && (batches->count || fail_empty(&calls, job->name, err));
    calls_free(&calls);
    return ok;
}

static void extend(json_t *to, const json_t *from) {
    json_array_extend(json_object_get(to, "results"), json_object_get(from, "results"));
    json_array_extend(json_object_get(to, "skipped"), json_object_get(from, "skipped"));
}

static bool same_series(const json_t *a, const json_t *b) {
    const char *const keys[] = {"signature", "mode", "device"};
    bool same = true;
    for (size_t i = 0; i < LENGTH(keys); i++)
        same &= json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]));
    return same && json_array_size(json_object_get(a, "devices")) ==
                       json_array_size(json_object_get(b, "devices"));
}

void join_batches(json_t *signatures) {
    const size_t count = json_array_size(signatures);
    const json_t *last = json_array_get(signatures, count - 1);
    for (size_t i = 0; i + 1 < count; i++) {
        json_t *earlier = json_array_get(signatures, i);
        if (!same_series(earlier, last))
            continue;
        extend(earlier, last);
        for (size_t d = 0; d < json_array_size(json_object_get(last, "devices")); d++)
            extend(json_array_get(json_object_get(earlier, "devices"), d),
                   json_array_get(json_object_get(last, "devices"), d));
        json_array_remove(signatures, count - 1);
        return;
    }
}
