/* `export --format db`. */
#ifndef CLI_SHIP_H
#define CLI_SHIP_H

#include "cli/cli.h"

static inline bool args_want_database(const struct args *args) {
    return text_equal(args->value[FLAG_FORMAT], "db");
}

bool export_database(struct args *args, gt_error *err);

#endif
