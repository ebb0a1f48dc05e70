#include "run/multi_gpu/multi_gpu.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "run/multi_gpu/member.h"

/* Of a time budget; the rest is for the finals. */
static const double screening_part = 0.9;

struct multi_gpu {
    struct member *members; /* one for each card */
    struct member *finals;  /* beside them; only those that race a model's finals have a job */
    size_t count;
    struct arena arena;
};

static bool same_model(const struct member *a, const struct member *b) {
    return device_same_model(&a->card.model, &b->card.model);
}

static struct share share_among_twins(const struct multi_gpu *multi_gpu, size_t position) {
    struct share share = {0};
    for (size_t i = 0; i < multi_gpu->count; i++)
        if (same_model(&multi_gpu->members[i], &multi_gpu->members[position])) {
            share.index += i < position;
            share.count++;
        }
    return share;
}

static void assign(struct multi_gpu *multi_gpu, size_t position) {
    struct run_options *options = &multi_gpu->members[position].options;
    options->jobs = MAX(1, (options->jobs ? options->jobs : core_count()) / (int)multi_gpu->count);
    options->card = share_among_twins(multi_gpu, position);
    if (options->card.count > 1) {
        options->screening_only = true;
        options->budget.seconds *= screening_part;
    }
}

/* The first that is still at work speaks for the progress of all. False once none is. */
static bool listen_once(struct member *members, size_t count, struct run_listener listener) {
    struct pollfd *watched = mem_alloc(count, sizeof *watched);
    bool working = false;
    for (size_t i = 0; i < count; i++) {
        const struct child *child = &members[i].child;
        watched[i] = (struct pollfd){.fd = child->pid ? child->socket : -1, .events = POLLIN};
        working |= child->pid != 0;
        if (child->pid && stop_requested())
            kill(child->pid, SIGTERM);
    }
    poll(watched, count, working ? 50 : 0);
    for (size_t i = 0; i < count; i++) {
        if (watched[i].revents)
            member_listen(&members[i], listener);
        listener.progress = watched[i].fd < 0 ? listener.progress : NULL;
    }
    free(watched);
    return working;
}

static void run_together(struct member *members, size_t count, struct run_listener listener) {
    for (size_t i = 0; i < count; i++)
        if (members[i].job)
            member_start(&members[i]);
    while (listen_once(members, count, listener))
        continue;
}

/* The first card of its model that has not failed. */
static bool leads(const struct multi_gpu *multi_gpu, size_t position) {
    for (size_t i = 0; i < position; i++)
        if (same_model(&multi_gpu->members[i], &multi_gpu->members[position]) &&
            !multi_gpu->members[i].failure.kind)
            return false;
    return !multi_gpu->members[position].failure.kind;
}

static void plan_finals(struct multi_gpu *multi_gpu, const struct run_options *options) {
    for (size_t i = 0; i < multi_gpu->count; i++) {
        const struct member *member = &multi_gpu->members[i];
        struct member *final = &multi_gpu->finals[i];
        if (!member->options.screening_only || !leads(multi_gpu, i))
            continue;
        *final = (struct member){member->card, member->job, member->db_path, .options = *options};
        final->options.finals_only = true;
        final->options.force = false;
        final->options.budget.seconds *= 1 - screening_part;
    }
}

/* The screening and the finals went through the same sizes in the same order. */
static void add_screening(struct run_result *total, const struct run_result *screening) {
    for (size_t i = 0; i < MIN(total->size_count, screening->size_count); i++) {
        const struct size_result *size = &screening->sizes[i];
        total->sizes[i].evaluated += size->evaluated;
        if (total->sizes[i].idle && size->skipped && !size->idle) {
            total->sizes[i].skipped = arena_string(&total->arena, size->skipped);
            total->sizes[i].idle = false;
        }
    }
}

static void collect(struct multi_gpu *multi_gpu, struct multi_gpu_result *result) {
    for (size_t i = 0; i < multi_gpu->count; i++) {
        struct member *last =
            multi_gpu->finals[i].job ? &multi_gpu->finals[i] : &multi_gpu->members[i];
        if (!leads(multi_gpu, i) || last->failure.kind)
            continue;
        for (size_t twin = 0; multi_gpu->finals[i].job && twin < multi_gpu->count; twin++)
            if (same_model(&multi_gpu->members[twin], last))
                add_screening(&last->result, &multi_gpu->members[twin].result);
        *PUSH(result->models, result->model_count) = last->result;
        last->result = (struct run_result){0};
    }
}

static void dismiss(struct member *member, gt_error *err) {
    const gt_error *failure = &member->failure;
    if (failure->kind && err->kind != ERROR_INTERRUPTED)
        error_set(err, err->kind ? err->kind : failure->kind, "%s%sGPU %d: %s",
                  err->kind ? err->message : "", err->kind ? "\n" : "", member->card.ordinal,
                  failure->message);
    error_clear(&member->failure);
    run_result_free(&member->result);
}

static bool enlist(struct multi_gpu *multi_gpu, struct member pattern, gt_error *err) {
    struct card *cards = NULL;
    if (!member_list_cards(&multi_gpu->arena, &cards, &multi_gpu->count, err))
        return false;
    multi_gpu->members = arena_alloc(&multi_gpu->arena, multi_gpu->count, sizeof pattern);
    multi_gpu->finals = arena_alloc(&multi_gpu->arena, multi_gpu->count, sizeof pattern);
    for (size_t i = 0; i < multi_gpu->count; i++) {
        multi_gpu->members[i] = pattern;
        multi_gpu->members[i].card = cards[i];
    }
    for (size_t i = 0; i < multi_gpu->count; i++)
        assign(multi_gpu, i);
    return true;
}

bool multi_gpu_tune(struct job *job, const char *db_path, const struct run_options *options,
                    struct run_listener listener, struct multi_gpu_result *result, gt_error *err) {
    struct multi_gpu multi_gpu = {0};
    if (!run_check(job, options, err) || !codegen_check(job, options->gpu.mode.chained, err) ||
        !enlist(&multi_gpu, (struct member){.job = job, .db_path = db_path, .options = *options},
                err))
        return false;
    run_together(multi_gpu.members, multi_gpu.count, listener);
    if (stop_check(err)) {
        plan_finals(&multi_gpu, options);
        run_together(multi_gpu.finals, multi_gpu.count, listener);
    }
    if (stop_check(err))
        collect(&multi_gpu, result);
    for (size_t i = 0; i < multi_gpu.count; i++) {
        dismiss(&multi_gpu.members[i], err);
        dismiss(&multi_gpu.finals[i], err);
    }
    arena_free(&multi_gpu.arena);
    return !err->kind;
}

void multi_gpu_result_free(struct multi_gpu_result *result) {
    for (size_t i = 0; i < result->model_count; i++)
        run_result_free(&result->models[i]);
    free(result->models);
}
