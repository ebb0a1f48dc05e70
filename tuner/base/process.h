/* Child processes that die with their parent, the messages they exchange, and the request to stop.
 *
 * Children are forked, not executed, so they inherit the job with its callbacks. That is sound
 * because the parent has one thread and never initialises CUDA. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <sys/types.h>

#include "base/error.h"

struct child {
    pid_t pid; /* 0 when there is none */
    int socket;
};

int core_count(void); /* that this process may use */

bool child_start(struct child *child, void (*serve)(int socket, void *context), void *context,
                 gt_error *err);
/* Kills and reaps it, and says how it ended, such as "Segmentation fault". */
struct label child_stop(struct child *child);

bool message_send(int socket, const struct text *message);
bool message_receive(int socket, struct text *message); /* false once the peer is gone */
bool message_ready(int socket, double wait_s);

/* A message is a sequence of plain values and counted byte strings, read back in the same order. */
#define MESSAGE_PUT(message, value) text_append((message), &(value), sizeof(value))
void message_put_bytes(struct text *message, const void *data, size_t bytes);
void message_put_string(struct text *message, const char *string);

struct reader {
    const char *at, *end;
};
struct reader reader_of(const struct text *message);
#define READER_GET(reader, value) reader_get((reader), &(value), sizeof(value))
void reader_get(struct reader *reader, void *value, size_t bytes); /* zeros past the end */
const char *reader_bytes(struct reader *reader, size_t *bytes);    /* followed by a NUL */
const char *reader_string(struct reader *reader);

void stop_request(int signal_number); /* safe in a signal handler */
int stop_requested(void);             /* the signal, or 0 */
bool stop_check(gt_error *err);       /* false, with ERROR_INTERRUPTED, once it was requested */

#endif
