/* Sizes, lists of them, configs and types. What is accepted must read back from its label. */
#include "model/size.h"
#include "model/type.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    const char *text = arena_own(&arena, mem_copy(data, size));
    gt_error err = {0};
    struct size parsed, again, *list = NULL;
    struct config config;
    const bool is_size = size_parse(text, &parsed, &err);
    settle(is_size, &err);
    const bool looks_hexadecimal = is_size && parsed.dim[0] == 0 && size_rank(parsed) > 1;
    require(!is_size || looks_hexadecimal ||
            (size_parse(size_label(parsed).text, &again, &err) && size_equal(parsed, again)));
    settle(size_parse_list(text, &list, &(size_t){0}, &err), &err);
    settle(type_parse(text, &(const struct type *){NULL}, &(int){0}, &err), &err);
    const bool is_config = config_parse(text, &config, &arena, &err);
    settle(is_config, &err);
    if (is_config)
        free(config_json(&config));
    free(list);
    arena_free(&arena);
    return 0;
}
