/* What the client programs share: checks that end the program, and a table of scenarios. */
#ifndef TESTS_CLIENT_H
#define TESTS_CLIENT_H

#include <gridtune.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == GT_OK)
#define REFUSED(call, status, words) CHECK((call) == (status) && strstr(gt_last_error(), words))

static inline void check(int holds, const char *what, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s is false; the last error is: %s\n", file, line, what,
            gt_last_error());
    exit(1);
}

struct scenario {
    const char *name;
    void (*run)(char **words);
};

static inline int run_scenario(const struct scenario *scenarios, size_t count, char **argv) {
    for (size_t i = 0; argv[1] && i < count; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argv + 2);
            return 0;
        }
    fprintf(stderr, "usage: %s SCENARIO [WORD]...\n", argv[0]);
    return 2;
}

#endif
