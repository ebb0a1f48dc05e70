#include "compile/module.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/process.h"

char *module_source(const struct codegen *codegen, const struct program *program) {
    struct text source = {0};
    if (codegen && codegen->forced.text)
        add_snippet(&source, &codegen->forced, FOR_COMPILER);
    text_add(&source, text_view(&program->source));
    return text_take(&source);
}

static uint32_t checksum(const char *data, size_t bytes) {
    return (uint32_t)crc32_z(0, (const Bytef *)data, bytes);
}

void module_pack(const struct compiled *compiled, const struct program *program,
                 const struct label *keys, const char *warnings, struct text *out) {
    MESSAGE_PUT(out, program->kernel_count);
    for (size_t i = 0; i < program->kernel_count; i++) {
        message_put_string(out, keys[program->kernels[i].variant].text);
        message_put_string(out, compiled->names[i]);
    }
    message_put_bytes(out, compiled->image.data, compiled->image.length);
    message_put_string(out, warnings);
    const uint32_t sum = checksum(out->data, out->length);
    MESSAGE_PUT(out, sum);
}

struct module *module_unpack(struct text *packed) {
    uint32_t sum = 0;
    const size_t length = packed->length - MIN(packed->length, sizeof sum);
    if (length)
        memcpy(&sum, packed->data + length, sizeof sum);
    if (!length || sum != checksum(packed->data, length)) {
        text_free(packed);
        return NULL;
    }
    struct module *module = mem_alloc(1, sizeof *module);
    static uint64_t latest_serial;
    module->serial = ++latest_serial;
    module->packed = *packed;
    *packed = (struct text){0};
    struct reader reader = reader_of(&module->packed);
    READER_GET(&reader, module->entry_count);
    module->entry_count = MIN(module->entry_count, length);
    module->entries = mem_alloc(module->entry_count, sizeof *module->entries);
    for (size_t i = 0; i < module->entry_count; i++) {
        module->entries[i].key = reader_string(&reader);
        module->entries[i].name = reader_string(&reader);
    }
    module->image = reader_bytes(&reader, &module->image_bytes);
    module->warnings = reader_string(&reader);
    return module;
}

void module_free(struct module *module) {
    text_free(&module->packed);
    free(module->entries);
    free(module);
}
