#include "measure/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* Whatever TMPDIR says, because all users must meet there. */
static const char *lock_folder(void) {
    const char *given = env_value("GRIDTUNE_LOCKS");
    return given ? given : "/tmp";
}

/* The kernel refuses O_CREAT on another user's file in /tmp, so a plain open comes first. */
static int open_lock(const char *uuid, const char *ending) {
    char *path = text_format("%s/gridtune-%s.%s", lock_folder(), uuid, ending);
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int lock = open(path, flags);
    if (lock < 0 && (lock = open(path, flags | O_CREAT, 0644)) >= 0)
        fchmod(lock, 0644);
    free(path);
    return lock;
}

bool turn_begin(const char *uuid, bool has_host, const struct bench_listener *listener, int *lock,
                gt_error *err) {
    *lock = open_lock(uuid, "lock");
    if (*lock < 0) {
        char *text = text_format(
            "cannot lock the GPU in %s; another tuner on it would spoil the times", lock_folder());
        listener->notice(listener->context, text);
        free(text);
    }
    for (int tries = 0; *lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++) {
        if (tries == 0 && (!has_host || turn_count_tuners(uuid) > 1))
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

/* Each tuner locks one byte, which the kernel frees however the tuner ends. */
int turn_announce(const char *uuid) {
    const int file = open_lock(uuid, "tuners");
    if (file >= 0)
        fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = getpid(), .l_len = 1});
    return file;
}

/* The kernel names any one lock in a range, not the first. */
static int count_locks(int file, off_t start, off_t end) {
    struct flock found = {.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
    if (start >= end || fcntl(file, F_GETLK, &found) != 0 || found.l_type == F_UNLCK ||
        found.l_len <= 0)
        return 0;
    return 1 + count_locks(file, start, found.l_start) +
           count_locks(file, found.l_start + found.l_len, end);
}

bool turn_has_rivals(int presence) {
    return count_locks(presence, 0, INT32_MAX) > 0;
}

int turn_count_tuners(const char *uuid) {
    const int file = open_lock(uuid, "tuners");
    if (file < 0)
        return 0;
    const int count = count_locks(file, 0, INT32_MAX);
    close(file);
    return count;
}
