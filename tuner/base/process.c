#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"

static volatile sig_atomic_t stop_signal;

void stop_request(int signal_number) {
    stop_signal = signal_number;
}

int stop_requested(void) {
    return stop_signal;
}

bool stop_check(gt_error *err) {
    return !stop_signal || gt_fail_as(err, ERROR_INTERRUPTED, "interrupted");
}

int core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

struct service {
    void (*serve)(int socket, void *context);
    void *context;
    int socket;
};

static void run_service(void *context) {
    const struct service *service = context;
    service->serve(service->socket, service->context);
}

static _Noreturn void be_child(struct service *service, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Ctrl-C and Slurm signal the whole group. A child that died of it would be taken for a
     * crashed candidate, so only the parent listens. */
    const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < LENGTH(ignored); i++)
        signal(ignored[i], SIG_IGN);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a kernel's printf must not end up among the results */
    _exit(getppid() == parent && mem_protect(run_service, service) ? 0 : 1);
}

bool child_start(struct child *child, void (*serve)(int socket, void *context), void *context,
                 gt_error *err) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return gt_fail_as(err, ERROR_NO_RESULT, "cannot open a socket: %s", strerror(errno));
    const pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        be_child(&(struct service){serve, context, sockets[1]}, parent);
    }
    const int cause = errno;
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return gt_fail_as(err, ERROR_NO_RESULT, "cannot start a process: %s", strerror(cause));
    }
    *child = (struct child){pid, sockets[0]};
    return true;
}

struct label child_stop(struct child *child) {
    if (!child->pid)
        return label_format("not started");
    int status = 0;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->socket);
    child->pid = 0;
    return WIFSIGNALED(status) ? label_format("%s", strsignal(WTERMSIG(status)))
                               : label_format("exit status %d", WEXITSTATUS(status));
}

static bool transfer(int socket, char *data, size_t bytes, bool sending) {
    while (bytes) {
        const ssize_t done =
            sending ? send(socket, data, bytes, MSG_NOSIGNAL) : recv(socket, data, bytes, 0);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        data += done;
        bytes -= (size_t)done;
    }
    return true;
}

bool message_send(int socket, const struct text *message) {
    struct text framed = {0}; /* one write, so that the peer wakes once */
    MESSAGE_PUT(&framed, message->length);
    text_append(&framed, message->data, message->length);
    const bool ok = transfer(socket, framed.data, framed.length, true);
    text_free(&framed);
    return ok;
}

bool message_receive(int socket, struct text *message) {
    size_t length = 0;
    text_free(message);
    if (!transfer(socket, (char *)&length, sizeof length, false))
        return false;
    *message = (struct text){mem_alloc(length + 1, 1), length, length + 1};
    return transfer(socket, message->data, length, false);
}

bool message_ready(int socket, double wait_s) {
    struct pollfd watched = {.fd = socket, .events = POLLIN};
    return poll(&watched, 1, (int)(1000 * wait_s)) > 0;
}

void message_put_bytes(struct text *message, const void *data, size_t bytes) {
    MESSAGE_PUT(message, bytes);
    text_append(message, data, bytes);
    text_append(message, "", 1);
}

void message_put_string(struct text *message, const char *string) {
    message_put_bytes(message, string, string ? strlen(string) : 0);
}

struct reader reader_of(const struct text *message) {
    return (struct reader){text_view(message), text_view(message) + message->length};
}

void reader_get(struct reader *reader, void *value, size_t bytes) {
    const size_t available = MIN(bytes, (size_t)(reader->end - reader->at));
    memset(value, 0, bytes);
    memcpy(value, reader->at, available);
    reader->at += available;
}

const char *reader_bytes(struct reader *reader, size_t *bytes) {
    READER_GET(reader, *bytes);
    const char *data = reader->at;
    if (*bytes >= (size_t)(reader->end - data)) {
        *bytes = 0;
        return "";
    }
    reader->at += *bytes + 1;
    return data;
}

const char *reader_string(struct reader *reader) {
    size_t bytes = 0;
    return reader_bytes(reader, &bytes);
}
