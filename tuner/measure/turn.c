#include "measure/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* In /tmp whatever TMPDIR says, because all users must meet there. The kernel refuses O_CREAT on
 * another user's file in /tmp, so a plain open comes first. */
static int open_lock(const char *uuid) {
    char *path = text_format("/tmp/gridtune-%s.lock", uuid);
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int lock = open(path, flags);
    if (lock < 0 && (lock = open(path, flags | O_CREAT, 0644)) >= 0)
        fchmod(lock, 0644);
    free(path);
    return lock;
}

bool turn_begin(const char *uuid, const struct bench_listener *listener, int *lock, gt_error *err) {
    *lock = open_lock(uuid);
    if (*lock < 0)
        listener->notice(listener->context,
                         "cannot lock the GPU in /tmp; another tuner on it would spoil the times");
    for (int tries = 0; *lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++) {
        if (tries == 0)
            listener->notice(listener->context, "another gridtune is using this GPU; taking turns");
        poll(NULL, 0, 20);
        if (!listener->waiting(listener->context, err))
            return false;
    }
    return true;
}

void turn_end(int *lock) {
    if (*lock >= 0) {
        flock(*lock, LOCK_UN); /* children have copies of the descriptor */
        close(*lock);
    }
    *lock = -1;
}
