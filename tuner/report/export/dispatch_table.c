/* Writes a chart's tables as C++, for the dispatch code in an exported header. Each table's items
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

static void add_contenders(const struct chart *chart, struct text *out) {
    const struct contender *contenders = chart->routes.contenders;
    size_t total = 0, row = 0;
    for (size_t i = 0; i < chart->variant_count; i++)
        total += (size_t)contenders[i].failure_count;
    open_table("struct failure", "all_failures", total, out);
    for (size_t i = 0; i < chart->variant_count; i++)
        for (int f = 0; f < contenders[i].failure_count; f++, end_row(row++, total, out)) {
            text_add(out, "    {");
            add_size(contenders[i].failures[f].size, out);
            text_addf(out, ", (enum failure_kind)%d}", contenders[i].failures[f].kind);
        }
    open_table("struct contender", "all_contenders", chart->variant_count, out);
    total = 0;
    for (size_t i = 0; i < chart->variant_count; end_row(i++, chart->variant_count, out)) {
        text_addf(out, "    {%d, %d, all_failures + %zu, ", contenders[i].width,
                  contenders[i].failure_count, total);
        fields_code(rule_fields, &contenders[i].rule, out);
        text_add(out, "}");
        total += (size_t)contenders[i].failure_count;
    }
}

static void add_routes(const struct chart *chart, struct text *out) {
    const struct plans *plans = &chart->plans;
    const size_t count = (size_t)chart->routes.route_count;
    open_table("struct plan", "all_plans", plans->count, out);
    for (size_t i = 0; i < plans->count; end_row(i++, plans->count, out)) {
        text_add(out, "    ");
        fields_code(plan_fields, plans->items[i], out);
    }
    open_table("struct route", "all_routes", count, out);
    for (size_t i = 0; i < count; end_row(i++, count, out)) {
        const struct route *route = &chart->routes.routes[i];
        size_t plan = 0;
        while (plans->items[plan] != route->plan)
            plan++;
        text_addf(out, "    {%d, %d, all_plans + %zu, %.4f, %s, %s}", route->contender, route->stop,
                  plan, route->loss, truth(route->live), truth(route->plain));
    }
}

static void add_stops(const struct chart *chart, struct text *out) {
    const struct stop *stops = chart->routes.stops;
    const size_t count = (size_t)routes_stop_count(&chart->routes);
    text_addf(out, "const int64_t all_counts[][%zu] = {\n", chart->argument_count);
    for (size_t i = 0; i < count; end_row(i++, count, out)) {
        text_add(out, "    ");
        add_numbers(stops[i].counts, chart->argument_count, out);
    }
    open_table("struct stop", "all_stops", count, out);
    for (size_t i = 0; i < count; end_row(i++, count, out))
        text_addf(out, "    {%d, %d, %d, %d, %d, all_counts[%zu], {%" PRIu64 "u, %" PRIu64 "u}}",
                  stops[i].first, stops[i].ranked, stops[i].count, stops[i].below, stops[i].above,
                  i, stops[i].marks.strides, stops[i].marks.order);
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

void export_routes(const struct chart *chart, struct text *out) {
    const struct routes *routes = &chart->routes;
    add_device(&chart->series.device, out);
    add_contenders(chart, out);
    add_routes(chart, out);
    add_stops(chart, out);
    add_landmarks("tuned_sizes",
                  &(struct landmarks){routes->tuned.sizes, .count = routes_stop_count(routes)},
                  out);
    add_landmarks("pinned_sizes", &routes->pinned, out);
    add_landmarks("anchored_sizes", &routes->anchored, out);
    add_pins("all_pins", routes->pins, routes->pinned.count, out);
    add_pins("all_anchors", routes->anchors, routes->anchored.count, out);
    text_addf(out,
              "const struct routes table = {&the_contract, {tuned_sizes, %d, %s}, all_stops, "
              "all_routes, %d,\n"
              "    all_contenders, {pinned_sizes, %d, %s}, {anchored_sizes, %d, %s}, all_pins, "
              "all_anchors,\n"
              "    %" PRIu64 "u, %d, %d};",
              routes->tuned.count, truth(routes->tuned.linear), routes->route_count,
              routes->pinned.count, truth(routes->pinned.linear), routes->anchored.count,
              truth(routes->anchored.linear), routes->follows_size, routes->recorded,
              routes->beyond);
}
