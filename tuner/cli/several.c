/* One run of several scripts. Each has a process of its own, so that some compile while another has
 * the GPU, but all measure through one worker. */
#include "cli/several.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/process.h"

enum { CORES_FOR_EACH = 2, MOST_AT_ONCE = 12 };

struct errand {
    struct args args;
    run_of_one *run;
    struct bench *host;
    struct child child;
    gt_error err;
};

static void serve(int socket, void *context) {
    struct errand *errand = context;
    struct text message = {0};
    console_hide_progress();
    if (errand->run(&errand->args, errand->host, &errand->err))
        error_clear(&errand->err);
    MESSAGE_PUT(&message, errand->err.kind);
    message_put_string(&message, errand->err.kind ? errand->err.message : "");
    message_put_string(&message, text_view(&errand->args.out));
    message_send(socket, &message);
}

/* Each may take all the time that is left, so those that are named first get the most. */
static bool start(struct errand *errand, double deadline_s) {
    const double left_s = deadline_s - clock_now_s();
    const struct label budget = label_format("%.3fs", MAX(left_s, 1e-3));
    if (deadline_s > 0 && left_s <= 0)
        return gt_fail_as(&errand->err, ERROR_NO_RESULT,
                          "the time budget was spent before its turn");
    if (deadline_s > 0)
        errand->args.value[FLAG_BUDGET] = budget.text; /* which only the child reads */
    return stop_check(&errand->err) && child_start(&errand->child, serve, errand, &errand->err);
}

static void finish(struct errand *errand) {
    struct text message = {0};
    const bool answered = message_receive(errand->child.socket, &message);
    const struct label end = child_stop(&errand->child);
    struct reader reader = reader_of(&message);
    gt_error told = {0};
    READER_GET(&reader, told.kind);
    const char *text = reader_string(&reader);
    if (!answered && errand->host) /* its worker may be left with a kernel that never ends */
        errand->host->calls->release(errand->host);
    if (!answered)
        error_set(&errand->err, ERROR_NO_RESULT, "its tuner died (%s)", end.text);
    else if (told.kind)
        error_set(&errand->err, told.kind, "%s", text);
    text_add(&errand->args.out, answered ? reader_string(&reader) : "");
    text_free(&message);
}

/* Returns how many have finished meanwhile. */
static size_t wait_for_some(struct errand *errands, size_t count) {
    struct pollfd watched[MOST_AT_ONCE];
    size_t running = 0, finished = 0;
    for (struct errand *errand = errands; errand < errands + count; errand++) {
        if (errand->child.pid && stop_requested())
            kill(errand->child.pid, SIGTERM);
        if (errand->child.pid)
            watched[running++] = (struct pollfd){errand->child.socket, POLLIN, 0};
    }
    poll(watched, running, running ? 100 : 0);
    for (struct errand *errand = errands; errand < errands + count; errand++)
        if (errand->child.pid && message_ready(errand->child.socket, 0)) {
            finish(errand);
            finished++;
        }
    return finished;
}

static void run_all(struct errand *errands, size_t count, size_t at_once, double deadline_s) {
    for (size_t started = 0, done = 0; done < count;) {
        while (started < count && started - done < at_once)
            done += !start(&errands[started++], deadline_s);
        if (errands->host)
            remote_host_tend(errands->host, started - done);
        console_progress(&(struct progress){.activity = "script", .done = done, .total = count});
        done += wait_for_some(errands, started);
    }
}

/* A failure that all share, such as the lack of a GPU, is that of the whole run. */
static bool report(struct args *args, struct errand *errands, gt_error *err) {
    json_t *scripts = json_array();
    size_t failed = 0, alike = 0;
    for (struct errand *errand = errands; errand < errands + args->operand_count; errand++) {
        const char *path = errand->args.operands[0], *out = text_view(&errand->args.out);
        failed += errand->err.kind != 0;
        alike += errand->err.kind && errand->err.kind == errands->err.kind &&
                 (errands->err.kind == ERROR_NO_GPU ||
                  text_equal(errand->err.message, errands->err.message));
        json_array_append_new(
            scripts, json_pack("{so so? so?}", "script", json_of_text(path), "error",
                               errand->err.kind ? json_of_text(errand->err.message) : NULL, "run",
                               args->value[FLAG_JSON] ? json_loads(out, 0, NULL) : NULL));
        if (!args->value[FLAG_JSON])
            text_addf(&args->out, "%s%s", args->out.length && *out ? "\n" : "", out);
    }
    for (size_t i = 0; alike < args->operand_count && i < args->operand_count; i++)
        if (errands[i].err.kind && errands[i].err.kind != ERROR_INTERRUPTED)
            console_noticef("%s failed: %s", args->operands[i], errands[i].err.message);
    if (args->value[FLAG_JSON])
        json_finish(json_pack("{sO}", "scripts", scripts), &args->out);
    json_decref(scripts);
    if (alike == args->operand_count)
        return gt_fail_as(err, errands->err.kind, "%s", errands->err.message);
    return !failed ||
           (stop_check(err) && gt_fail_as(err, ERROR_NO_RESULT, "%zu of %zu scripts failed", failed,
                                          args->operand_count));
}

/* A bad flag is for each script to report. */
static struct bench *open_host(struct args *args) {
    struct run_options options = {0};
    gt_error ignored = {0};
    const bool ok = args_bench(args, &options, &ignored);
    error_clear(&ignored);
    return ok ? remote_host(&options.gpu) : NULL;
}

bool run_several(struct args *args, run_of_one *run, bool shares, gt_error *err) {
    static const enum flag of_one[] = {FLAG_REPLAY, FLAG_NAME, FLAG_CONFIRM};
    struct budget budget = {0};
    int64_t jobs = core_count();
    for (size_t i = 0; i < LENGTH(of_one); i++)
        if (args->value[of_one[i]])
            return gt_fail(err, "%s is for one script at a time", flag_name(of_one[i]));
    if (!args_budget(args, &budget, err) || !args_integer(args, FLAG_JOBS, 1, 250, &jobs, err))
        return false;
    const int at_once = (int)MIN(ceiling_of(jobs + 1, CORES_FOR_EACH),
                                 (int64_t)MIN(args->operand_count, MOST_AT_ONCE));
    const struct label each = label_format("%d", (int)MIN(ceiling_of(2 * jobs, at_once), jobs));
    struct errand *errands = arena_alloc(&args->arena, args->operand_count, sizeof *errands);
    for (size_t i = 0; i < args->operand_count; i++) {
        errands[i] = (struct errand){*args, .run = run};
        errands[i].args.arena = (struct arena){0};
        errands[i].args.operands += i;
        errands[i].args.operand_count = 1;
        errands[i].args.value[FLAG_JOBS] = each.text;
    }
    console_catch_signals();
    const double deadline_s = budget.seconds > 0 ? clock_now_s() + budget.seconds : 0;
    struct bench *host = shares ? open_host(args) : NULL;
    for (size_t i = 0; i < args->operand_count; i++)
        errands[i].host = host;
    run_all(errands, args->operand_count, (size_t)at_once, deadline_s);
    if (host)
        host->calls->close(host);
    const bool ok = report(args, errands, err);
    for (size_t i = 0; i < args->operand_count; i++) {
        text_free(&errands[i].args.out);
        error_clear(&errands[i].err);
    }
    return ok;
}
