/* Writes the stored cubins and PTX of a lookup's variants as C++. A header launches the very code
 * that was verified, so that no flag of the program's compiler can change its arithmetic. */
#include <ctype.h>
#include <string.h>

#include "report/export/export.h"

enum { LINE_BYTES = 120 };

/* Text breaks where its own lines do. A question mark could begin a trigraph. */
static void add_literal(const char *data, size_t bytes, struct text *out) {
    const bool is_text = !memchr(data, 0, bytes);
    text_add(out, "\"");
    for (size_t i = 0, line = out->length; i < bytes; i++) {
        const unsigned char c = (unsigned char)data[i];
        if (c >= ' ' && c <= '~' && !strchr("\"\\?", c))
            text_append(out, &c, 1);
        else if (c == '\n' || c == '\t')
            text_add(out, c == '\n' ? "\\n" : "\\t");
        else
            text_addf(out, i + 1 < bytes && isdigit((unsigned char)data[i + 1]) ? "\\%03o" : "\\%o",
                      c);
        if (i + 1 < bytes && (is_text ? c == '\n' : out->length - line >= LINE_BYTES)) {
            text_add(out, "\"\n\"");
            line = out->length;
        }
    }
    text_add(out, "\"");
}

/* Variants that were compiled together share one. */
static size_t add_image(struct images *images, const struct stored_code *code) {
    size_t number = 0;
    while (number < images->count && images->blob_ids[number] != code->blob_id)
        number++;
    if (number == images->count) {
        *PUSH(images->blob_ids, images->count) = code->blob_id;
        text_addf(&images->text, "alignas(16) const char image%zu[] =\n", number);
        add_literal(code->data, code->bytes, &images->text);
        text_add(&images->text, ";\n\n");
    }
    return number;
}

/* As a struct Code of templates/export/header.cuh. */
static void add_code(const struct stored_code *code, struct images *images, struct text *out) {
    if (!code->data) {
        text_add(out, "{}");
        return;
    }
    text_addf(out, "{%zu, %d, %d, {", add_image(images, code), code->arch, code->suffix);
    const char *entry = code->entry;
    for (int i = 0; *entry && i < MAX_STEPS; i++, entry += *entry == '\n') {
        const size_t length = strcspn(entry, "\n");
        text_add(out, i ? ", " : "");
        add_literal(entry, length, out);
        entry += length;
    }
    text_add(out, "}}");
}

static bool is_routed(const struct dispatch_table *table, size_t contender) {
    for (int i = 0; i < table->entry_count; i++)
        if (table->entries[i].contender == (int)contender)
            return true;
    return false;
}

bool export_codes(struct db *db, struct export *export, const struct lookup *lookup,
                  struct images *images, struct text *out, gt_error *err) {
    bool portable = false;
    text_add(out, "const Code codes[][2] = {\n");
    for (size_t i = 0; i < lookup->variant_count; i++) {
        const struct variant_info *variant = &lookup->variants[i];
        struct stored_code cubin = {0}, ptx = {0};
        if (is_routed(&lookup->table, i)) {
            cubin = db_code(db, lookup->series.id, variant->variant_id, "cubin", &export->arena);
            ptx = db_code(db, lookup->series.id, variant->variant_id, "ptx", &export->arena);
            if (!cubin.data && !ptx.data)
                return gt_fail_as(err, ERROR_NO_RESULT,
                                  "no code is stored for %s; run its script again",
                                  variant->config);
        }
        portable |= ptx.data != NULL;
        text_add(out, "    {");
        add_code(&cubin, images, out);
        text_add(out, ", ");
        add_code(&ptx, images, out);
        text_add(out, "}, // ");
        text_add_comment(out, variant->config);
        text_add(out, "\n");
    }
    text_add(out, "};");
    if (!portable)
        export_noticef(export,
                       "the results for %s have no PTX yet, so no other architecture can use them; "
                       "`gridtune run SCRIPT --strategy none` adds it",
                       lookup->series.device.name);
    return true;
}
