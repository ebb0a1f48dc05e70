/* Fills in templates/export/header.cuh: the chosen variants, each in a namespace, and a table of
 * when to launch which. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/expand.h"
#include "report/export.h"

struct header {
    struct db *db;
    struct export *export;
    struct scope scope;
    struct embedded_variant {
        int64_t blob_id;
        const char *entry;
    } * variants;
    size_t variant_count;
    struct text includes;
    bool tuned_sizes_only; /* because a variant is wrong at some size */
};

static bool embed_variant(struct header *header, const struct chart *chart, const struct pick *pick,
                          size_t *number, gt_error *err) {
    const struct stored_code code =
        db_code(header->db, chart->series.id, pick->variant_id, "source", &header->export->arena);
    if (!code.data)
        return gt_fail_as(err, ERROR_NO_RESULT, "no source is stored for %s; run its script again",
                          pick->config);
    for (*number = 0; *number < header->variant_count; ++*number)
        if (header->variants[*number].blob_id == code.blob_id)
            return true;
    *PUSH(header->variants, header->variant_count) =
        (struct embedded_variant){code.blob_id, code.entry};
    struct scope *item = scope_append(&header->scope, "variants");
    scope_set(item, "number", "%zu", *number);
    struct text source = {0};
    export_enclose(code.data, &source, &header->includes);
    scope_set(item, "source", "%s", source.data);
    text_free(&source);
    return true;
}

static struct label braced(const int64_t triple[3]) {
    return label_format("{%" PRId64 ", %" PRId64 ", %" PRId64 "}", triple[0], triple[1], triple[2]);
}

static bool add_choice(struct header *header, const struct chart *chart, size_t device,
                       struct size low, struct size high, gt_error *err) {
    const struct pick *pick = chart_answer(chart, low).pick;
    const struct plan *plan = &pick->trial.plan;
    size_t number = 0;
    if (!embed_variant(header, chart, pick, &number, err))
        return false;
    scope_set(scope_append(&header->scope, "choices"), "row",
              "%zu, %s, %s, (const void *)&variant%zu::%s, %s, %s, %s, %" PRId64 ", %" PRId64
              ", %" PRId64,
              device, braced(low.dim).text, braced(high.dim).text, number,
              header->variants[number].entry, braced(plan->block).text, braced(plan->tile).text,
              braced(plan->grid).text, plan->max_blocks, plan->waves, plan->shared);
    return true;
}

/* The variant to launch, or 0 where none is known to be right. */
static int64_t variant_at(const struct chart *chart, int64_t n) {
    const struct answer answer = chart_answer(chart, size_1d(n));
    return answer.covered ? answer.pick->variant_id : 0;
}

/* The last size from `n` on at which the answer is still the same. Between two tuned sizes it
 * changes at most once, so bisection finds that. */
static int64_t end_of_run(const struct chart *chart, int64_t n) {
    const int64_t variant_id = variant_at(chart, n);
    for (size_t i = 0; i <= chart->station_count; i++) {
        const int64_t tuned = i < chart->station_count
                                  ? size_elements(chart->stations[i].tuning.size)
                                  : SIZE_MAX_ELEMENTS;
        for (int64_t end = tuned - 1; end <= tuned; end++) {
            if (end <= n)
                continue;
            if (variant_at(chart, end) == variant_id) {
                n = end;
                continue;
            }
            for (int64_t middle = n + (end - n) / 2; middle > n; middle = n + (end - n) / 2)
                *(variant_at(chart, middle) == variant_id ? &n : &end) = middle;
            return n;
        }
    }
    return n;
}

/* The first row that holds a size wins, so pins come first. */
static bool add_choices(struct header *header, const struct chart *chart, size_t device,
                        gt_error *err) {
    const enum kind kind = chart->series.kind;
    bool ok = true;
    for (size_t i = 0; ok && i < chart->pin_count; i++) {
        const struct size size = kind_size(kind, chart->pins[i].size);
        const struct answer answer = chart_answer(chart, size);
        ok = answer.pick != &chart->pins[i].pick || !answer.covered ||
             add_choice(header, chart, device, size, size, err);
    }
    for (size_t i = 0; i < chart->variant_count; i++)
        header->tuned_sizes_only |= chart->variants[i]->failed_elsewhere;
    struct chart unpinned = *chart;
    unpinned.pin_count = 0;
    for (size_t i = 0; ok && kind == KIND_OWN && i < chart->station_count; i++)
        ok = add_choice(header, &unpinned, device, chart->stations[i].tuning.size,
                        chart->stations[i].tuning.size, err);
    for (int64_t low = 0, high = 0; ok && kind != KIND_OWN && low <= SIZE_MAX_ELEMENTS;
         low = high + 1) {
        high = end_of_run(&unpinned, low);
        ok = !variant_at(&unpinned, low) ||
             add_choice(header, &unpinned, device, size_1d(low), size_1d(high), err);
    }
    return ok;
}

static void add_device(struct header *header, const struct series *series) {
    const struct device *device = &series->device;
    struct scope *item = scope_append(&header->scope, "devices");
    struct text title = {0}, safe = {0}, name = {0};
    add_series_title(series, &title);
    text_add_comment(&safe, title.data);
    for (const char *c = device->name; *c; c++) /* octal, which means one thing in any C++ */
        text_addf(&name, isalnum((unsigned char)*c) || strchr(" -_.", *c) ? "%c" : "\\%03o",
                  (unsigned char)*c);
    scope_set(item, "description", "%s", safe.data);
    scope_set(item, "row", "\"%s\", %d, %d, %" PRId64 ", %.0f", text_view(&name), device->arch,
              device->sm_count, device->l2_bytes, device->peak_gbps);
    text_free(&title);
    text_free(&safe);
    text_free(&name);
}

static const char *host_type(const struct argument *argument) {
    const struct type *type = argument->type;
    if (type->bytes == 2 && type_is_float(type))
        return type->class == TYPE_BFLOAT ? "__nv_bfloat16" : "__half";
    return type->stored;
}

static void add_array(const struct chart *chart, size_t position, struct text *arrays) {
    const struct argument *a = &chart->arguments[position];
    const bool own = chart->series.kind == KIND_OWN;
    const struct answer untuned = {.size_match = MATCH_NEAREST};
    const bool scales =
        chart_values(chart, &untuned, position, size_1d(2)) == 2 * (int64_t)a->lanes;
    text_addf(arrays, "%s{%s, %s%d, %d, %s}", arrays->length ? ", " : "", a->name,
              scales ? "gt_n * " : "", a->type->bytes * a->lanes, argument_align(a, own),
              role_is_written(a->role) ? "true" : "false");
}

static void add_constant(struct header *header, const struct chart *chart, size_t position) {
    const struct argument *argument = &chart->arguments[position];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < chart->station_count; i++)
        least = MIN(least, chart->stations[i].counts[position]);
    struct scope *item = scope_append(&header->scope, "constants");
    scope_set(item, "arg", "%s", argument->name);
    scope_set(item, "type", "%s", host_type(argument));
    scope_set(item, "count", "%" PRId64, least * argument->lanes);
}

static void describe_launch(struct header *header, const struct chart *chart) {
    struct text parameters = {0}, names = {0}, addresses = {0}, arrays = {0};
    for (size_t i = 0; i < chart->argument_count; i++) {
        const struct argument *a = &chart->arguments[i];
        scope_flag(&header->scope, a->type->name, true);
        if (a->role == ROLE_CONSTANT) {
            add_constant(header, chart, i);
            continue;
        }
        text_addf(&parameters, "%s%s %s%s, ", a->role == ROLE_INPUT ? "const " : "",
                  a->lanes > 1 ? "void" : host_type(a), a->role == ROLE_SCALAR ? "" : "*", a->name);
        text_addf(&names, "%s, ", a->name);
        text_addf(&addresses, "&%s, ", a->name);
        if (a->role != ROLE_SCALAR)
            add_array(chart, i, &arrays);
    }
    const bool reduce = chart->series.kind == KIND_REDUCE, linear = chart->linear;
    scope_set(&header->scope, "parameters", "%s%s, cudaStream_t gt_stream = 0%s", parameters.data,
              linear ? "long long gt_nx" : "long long gt_nx, long long gt_ny, long long gt_nz",
              reduce ? ", void *gt_workspace = nullptr" : "");
    scope_set(&header->scope, "argument_names", "%s%s", names.data, linear ? "n" : "nx, ny, nz");
    scope_set(&header->scope, "size", linear ? "gt_nx, 1, 1" : "gt_nx, gt_ny, gt_nz");
    scope_set(&header->scope, "addresses", "%s(void *)&gt_n%s", addresses.data,
              reduce ? ", &gt_workspace" : "");
    scope_set(&header->scope, "arrays", "%s", arrays.data);
    text_free(&parameters);
    text_free(&names);
    text_free(&addresses);
    text_free(&arrays);
}

static void describe_kernel(struct header *header, const struct series *series) {
    static const char reserved[] = /* C++'s keywords, and the macros that look like names */
        "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
        "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
        "consteval constexpr constinit continue decltype default delete do double dynamic_cast "
        "else enum explicit export extern false float for friend goto if inline int long mutable "
        "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
        "register reinterpret_cast requires return short signed sizeof static static_assert "
        "static_cast struct switch template this thread_local throw true try typedef typeid "
        "typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq "
        "errno linux unix EOF INFINITY NAN NULL size_t int8_t int16_t int32_t int64_t uint8_t "
        "uint16_t uint32_t uint64_t";
    struct scope *scope = &header->scope;
    struct text title = {0}, name = {0};
    text_add_comment(&title, series->name);
    text_add_identifier(&name, series->name);
    scope_set(scope, "title", "%s", title.data);
    scope_set(scope, "name", "%s%s", name.data, text_has_word(reserved, name.data) ? "_" : "");
    scope_set(scope, "identifier", "%s", name.data);
    if (series->kind == KIND_OWN && series->size_multiple > 0 && !header->tuned_sizes_only)
        scope_set(scope, "size_multiple", "%" PRId64, series->size_multiple);
    scope_set(scope, "max_elements", "%" PRId64, (int64_t)SIZE_MAX_ELEMENTS);
    scope_set(scope, "chained", series->mode.chained ? "true" : "false");
    scope_set(scope, "is_map", series->kind == KIND_MAP ? "true" : "false");
    scope_set(scope, "max_striding_blocks", "%d", PLAN_MAX_STRIDING_BLOCKS);
    scope_set(scope, "workspace_bytes", "%d", REDUCE_WORKSPACE_BYTES);
    scope_flag(scope, "reduce", series->kind == KIND_REDUCE);
    text_free(&title);
    text_free(&name);
}

/* One header has one signature, and hands out only code that can be trusted. */
static bool belongs(const struct export *export, const struct chart *chart,
                    const struct chart *first) {
    const struct series *series = &chart->series;
    const char *why = NULL;
    if (!series->has_code || (!series->verified && series->device.origin != ORIGIN_MEASURED))
        why = "came from a file, without verified code";
    else if (first && (!text_equal(series->fingerprint, first->series.fingerprint) ||
                       chart->linear != first->linear))
        why = "are for another definition of the kernel";
    if (why) {
        char *notice =
            text_format("leaving out the results for %s, which %s", series->device.name, why);
        export->notice(notice);
        free(notice);
    }
    return !why;
}

bool export_header(struct db *db, struct export *export, struct text *out, gt_error *err) {
    struct header header = {.db = db, .export = export};
    const struct chart *first = NULL;
    size_t devices = 0;
    bool ok = true;
    for (const struct chart *chart = export->charts;
         ok && chart < export->charts + export->chart_count; chart++)
        if (belongs(export, chart, first)) {
            first = first ? first : chart;
            add_device(&header, &chart->series);
            ok = add_choices(&header, chart, devices++, err);
        }
    if (ok && first) {
        describe_kernel(&header, &first->series);
        describe_launch(&header, first);
        scope_set(&header.scope, "includes", "%s", text_view(&header.includes));
        expand("header.cuh", &header.scope, out);
    }
    scope_free(&header.scope);
    text_free(&header.includes);
    free(header.variants);
    return ok && (first || gt_fail_as(err, ERROR_NO_RESULT,
                                      "there is no code to export; tune '%s' from a "
                                      "script, or use --format json",
                                      export->charts->series.name));
}
