#include "model/size.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

int size_order(const void *a, const void *b) {
    const struct size *x = a, *y = b;
    int order = ORDER(size_elements(*x), size_elements(*y));
    for (int d = 0; d < MAX_RANK && !order; d++)
        order = ORDER(x->dim[d], y->dim[d]);
    return order;
}

size_t sizes_sort(struct size *sizes, size_t count) {
    mem_sort(sizes, count, sizeof *sizes, size_order);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !size_equal(sizes[i], sizes[distinct - 1]))
            sizes[distinct++] = sizes[i];
    return distinct;
}

struct label size_label(struct size size) {
    const int64_t *dim = size.dim;
    const int rank = size_rank(size);
    if (rank == 1 && dim[0] >= 1024 && (dim[0] & (dim[0] - 1)) == 0)
        return label_format("2^%d", __builtin_ctzll((uint64_t)dim[0]));
    struct label label = label_format("%" PRId64, dim[0]);
    for (int d = 1; d < rank; d++)
        label = label_format("%sx%" PRId64, label.text, dim[d]);
    return label;
}

static bool accept(const char **at, const char *token) {
    *at += strspn(*at, " \t");
    const bool found = strncasecmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

/* NaN if there is none. strtod alone would read the "0x4" of "2x0x4" as hexadecimal. */
static double read_number(const char **at) {
    accept(at, "");
    struct text digits = {0};
    const char *c = *at;
    for (; isdigit((unsigned char)*c) || (digits.length && *c && strchr("._eE", *c)) ||
           (digits.length && *c == '+' && tolower((unsigned char)c[-1]) == 'e');
         c++)
        if (*c != '_')
            text_append(&digits, c, 1);
    char *end = NULL;
    const double number = strtod(text_view(&digits), &end);
    const bool whole = digits.length && !*end;
    text_free(&digits);
    *at = c;
    return whole ? number : NAN;
}

static double read_power(const char **at) {
    const double base = read_number(at);
    if (accept(at, "^") || accept(at, "**"))
        return pow(base, read_number(at));
    if (accept(at, "<<"))
        return base * exp2(read_number(at));
    const char *const binary_units[] = {"Ki", "Mi", "Gi"};
    for (int unit = 0; unit < 3; unit++)
        if (accept(at, binary_units[unit]))
            return ldexp(base, 10 * (unit + 1));
    return base;
}

static double read_dimension(const char **at) {
    const double power = read_power(at);
    if (accept(at, "+"))
        return power + read_power(at);
    return accept(at, "-") ? power - read_power(at) : power;
}

static bool explain_rest(const char *text, const char *rest, gt_error *err) {
    if (*rest && strchr("kKmMgG", *rest) && rest > text && !rest[1])
        return gt_fail(err,
                       "the size '%s' is ambiguous: '%s' can be a power of 1000 or of 1024; "
                       "write it like 1e6 or 2^20",
                       text, rest);
    return gt_fail(err, "'%s' is not a size; write it like 1000000, 1e6, 2^20 or 4096x4096", text);
}

/* Many countries write a thousand as 1.000, which must not pass for one. */
static bool has_grouping_point(const char *text) {
    const char *point = strchr(text, '.');
    return point && strspn(point + 1, "0123456789") == 3 && tolower((unsigned char)point[4]) != 'e';
}

bool size_parse(const char *text, struct size *size, gt_error *err) {
    const char *at = text;
    double dims[MAX_RANK] = {1, 1, 1, 1, 1, 1}, sum = 0;
    int rank = 0;
    if (accept(&at, "0x"))
        return gt_fail(
            err,
            "the size '%s' is ambiguous: it can be hexadecimal, or 0 wide; write it in decimal",
            text);
    do
        sum += dims[rank++] = read_dimension(&at);
    while (rank < MAX_RANK && (accept(&at, "x") || accept(&at, "×")));
    accept(&at, "");
    if (*at || isnan(sum) || has_grouping_point(text))
        return explain_rest(text, at, err);
    for (int d = 0; d < MAX_RANK; d++) {
        if (dims[d] < 0 || dims[d] != floor(dims[d]))
            return gt_fail(err, "the size '%s' is not a whole number of elements", text);
        size->dim[d] = (int64_t)fmin(dims[d], 2.0 * (double)SIZE_MAX_ELEMENTS);
    }
    return size_valid(*size) || gt_fail(err, "the size '%s' is above the limit of 2^48", text);
}

/* "1,000,000" and "1,048,576" have a group with a leading zero; "64,128,256" is a list. */
static bool has_grouping_comma(const char *text) {
    for (const char *at = strstr(text, ",0"); at; at = strstr(at + 1, ",0"))
        if (isdigit((unsigned char)at[2]))
            return true;
    return false;
}

bool size_parse_list(const char *text, struct size **sizes, size_t *count, gt_error *err) {
    if (has_grouping_comma(text))
        return gt_fail(err, "in '%s', commas separate sizes; write a million as 1e6", text);
    char *copy = mem_string(text), *rest = copy;
    bool ok = true;
    while (ok && rest) {
        struct size *size = PUSH(*sizes, *count);
        ok = size_parse(strsep(&rest, ","), size, err) &&
             (size_elements(*size) > 0 || gt_fail(err, "a size to tune must be at least 1"));
    }
    free(copy);
    return ok;
}

char *size_spell_exact(struct size exact, int rank) {
    struct text text = {0};
    for (int d = 0; d < rank; d++)
        text_join(&text, "x",
                  exact.dim[d] ? label_format("%lld", (long long)exact.dim[d]).text : "N");
    return text_take(&text);
}

bool size_parse_exact(const char *text, struct size *exact) {
    char *at = (char *)text + (*text == 'N');
    struct size read = {{0}};
    bool ok = true;
    for (int d = *text == 'N'; ok && d < MAX_RANK && (d == 0 || *at == 'x'); d++)
        ok = (read.dim[d] = strtoll(at + (d > 0), &at, 10)) > 0;
    ok = ok && !*at && size_valid(read);
    *exact = ok ? read : (struct size){{0}};
    return ok;
}
