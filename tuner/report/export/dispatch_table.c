/* Writes a dispatch table as C++, for the dispatch code in an exported header. Each array's items
 * are in the order of its struct in dispatch/table.h. */
#include <ctype.h>
#include <inttypes.h>

#include "model/fields.h"
#include "report/export/export.h"

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void add_numbers(const int64_t *numbers, size_t count, struct text *out) {
    text_add(out, "{");
    for (size_t i = 0; i < count; i++)
        text_addf(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
    text_add(out, "}");
}

static void add_size(struct size size, struct text *out) {
    text_add(out, "{");
    add_numbers(size.dim, MAX_RANK, out);
    text_add(out, "}");
}

/* C++ has no empty arrays, so a name without items is a null pointer. */
static bool open_table(const char *type, const char *name, size_t count, struct text *out) {
    text_addf(out, count ? "const %s %s[] = {\n" : "const %s *const %s = nullptr;\n", type, name);
    return count;
}

static void end_row(size_t row, size_t count, struct text *out) {
    text_add(out, row + 1 < count ? ",\n" : ",\n};\n");
}

static void add_landmarks(const char *name, const struct landmarks *marks, struct text *out) {
    const size_t count = (size_t)marks->count;
    open_table("struct size", name, count, out);
    for (size_t i = 0; i < count; end_row(i++, count, out)) {
        text_add(out, "    ");
        add_size(marks->sizes[i], out);
    }
}

static void add_pins(const char *name, const struct pin *pins, int count, struct text *out) {
    open_table("struct pin", name, (size_t)count, out);
    for (size_t i = 0; i < (size_t)count; end_row(i++, (size_t)count, out))
        text_addf(out, "    {%d, %d}", pins[i].at, pins[i].above);
}

static void add_contenders(const struct lookup *lookup, struct text *out) {
    const struct contender *contenders = lookup->table.contenders;
    size_t total = 0, row = 0;
    for (size_t i = 0; i < lookup->variant_count; i++)
        total += (size_t)contenders[i].failure_count;
    open_table("struct failure", "all_failures", total, out);
    for (size_t i = 0; i < lookup->variant_count; i++)
        for (int f = 0; f < contenders[i].failure_count; f++, end_row(row++, total, out)) {
            text_add(out, "    {");
            add_size(contenders[i].failures[f].size, out);
            text_addf(out, ", (enum failure_kind)%d}", contenders[i].failures[f].kind);
        }
    open_table("struct contender", "all_contenders", lookup->variant_count, out);
    total = 0;
    for (size_t i = 0; i < lookup->variant_count; end_row(i++, lookup->variant_count, out)) {
        text_addf(out, "    {%d, %d, all_failures + %zu, ", contenders[i].width,
                  contenders[i].failure_count, total);
        fields_code(rule_fields, &contenders[i].rule, out);
        text_add(out, "}");
        total += (size_t)contenders[i].failure_count;
    }
}

static void add_entries(const struct lookup *lookup, struct text *out) {
    const struct plans *plans = &lookup->plans;
    const size_t count = (size_t)lookup->table.entry_count;
    open_table("struct plan", "all_plans", plans->count, out);
    for (size_t i = 0; i < plans->count; end_row(i++, plans->count, out)) {
        text_add(out, "    ");
        fields_code(plan_fields, plans->items[i], out);
    }
    open_table("struct dispatch_entry", "all_entries", count, out);
    for (size_t i = 0; i < count; end_row(i++, count, out)) {
        const struct dispatch_entry *entry = &lookup->table.entries[i];
        size_t plan = 0;
        while (plans->items[plan] != entry->plan)
            plan++;
        text_addf(out, "    {%d, %d, all_plans + %zu, %.4f, %s, %s}", entry->contender,
                  entry->size_index, plan, entry->loss, truth(entry->live), truth(entry->plain));
    }
}

static void add_tuned_sizes(const struct lookup *lookup, struct text *out) {
    const struct tuned_size *by_size = lookup->table.by_size;
    const size_t count = (size_t)dispatch_size_count(&lookup->table);
    text_addf(out, "const int64_t all_counts[][%zu] = {\n", lookup->argument_count);
    for (size_t i = 0; i < count; end_row(i++, count, out)) {
        text_add(out, "    ");
        add_numbers(by_size[i].counts, lookup->argument_count, out);
    }
    open_table("struct tuned_size", "by_size", count, out);
    for (size_t i = 0; i < count; end_row(i++, count, out))
        text_addf(out, "    {%d, %d, %d, %d, %d, all_counts[%zu], {%" PRIu64 "u, %" PRIu64 "u}}",
                  by_size[i].first, by_size[i].ranked, by_size[i].count, by_size[i].below,
                  by_size[i].above, i, by_size[i].marks.strides, by_size[i].marks.order);
}

static void add_device(const struct device *device, struct text *out) {
    text_add(out, "const struct device model = {\"");
    for (const char *c = device->name; *c; c++) /* octal, which means one thing in any C++ */
        text_addf(out, isalnum((unsigned char)*c) || strchr(" -_.", *c) ? "%c" : "\\%03o",
                  (unsigned char)*c);
    text_addf(out, "\", %d, %d, %" PRId64 ", %" PRId64 ", %.17g, %d, %d, (enum origin)%d, 0};\n",
              device->arch, device->sm_count, device->memory_bytes, device->l2_bytes,
              device->peak_gbps, device->threads_per_sm, device->shared_per_block, device->origin);
}

void export_dispatch_table(const struct lookup *lookup, struct text *out) {
    const struct dispatch_table *table = &lookup->table;
    add_device(&lookup->series.device, out);
    add_contenders(lookup, out);
    add_entries(lookup, out);
    add_tuned_sizes(lookup, out);
    add_landmarks("tuned_sizes",
                  &(struct landmarks){table->tuned.sizes, .count = dispatch_size_count(table)},
                  out);
    add_landmarks("pinned_sizes", &table->pinned, out);
    add_landmarks("anchored_sizes", &table->anchored, out);
    add_pins("all_pins", table->pins, table->pinned.count, out);
    add_pins("all_anchors", table->anchors, table->anchored.count, out);
    text_addf(out,
              "const struct dispatch_table table = {&the_contract, {tuned_sizes, %d, %s}, by_size, "
              "all_entries, %d,\n"
              "    all_contenders, {pinned_sizes, %d, %s}, {anchored_sizes, %d, %s}, all_pins, "
              "all_anchors,\n"
              "    %" PRIu64 "u, %d, %d};",
              table->tuned.count, truth(table->tuned.linear), table->entry_count,
              table->pinned.count, truth(table->pinned.linear), table->anchored.count,
              truth(table->anchored.linear), table->follows_size, table->recorded, table->beyond);
}
