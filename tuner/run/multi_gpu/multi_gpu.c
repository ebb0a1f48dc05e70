#include "run/multi_gpu/multi_gpu.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "run/multi_gpu/member.h"

/* Of a time budget; the rest is for the finals. */
static const double heats_part = 0.9;

struct fleet {
    struct member *members; /* one for each card */
    struct member *finals;  /* beside them; only those that race a model's finals have a job */
    size_t count;
    struct arena arena;
};

static bool same_model(const struct member *a, const struct member *b) {
    return device_same_model(&a->card.model, &b->card.model);
}

static struct share share_among_twins(const struct fleet *fleet, size_t position) {
    struct share share = {0};
    for (size_t i = 0; i < fleet->count; i++)
        if (same_model(&fleet->members[i], &fleet->members[position])) {
            share.index += i < position;
            share.count++;
        }
    return share;
}

static void assign(struct fleet *fleet, size_t position) {
    struct run_options *options = &fleet->members[position].options;
    options->jobs = MAX(1, (options->jobs ? options->jobs : core_count()) / (int)fleet->count);
    options->card = share_among_twins(fleet, position);
    if (options->card.count > 1) {
        options->heats_only = true;
        options->budget.seconds *= heats_part;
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
static bool leads(const struct fleet *fleet, size_t position) {
    for (size_t i = 0; i < position; i++)
        if (same_model(&fleet->members[i], &fleet->members[position]) &&
            !fleet->members[i].failure.kind)
            return false;
    return !fleet->members[position].failure.kind;
}

static void plan_finals(struct fleet *fleet, const struct run_options *options) {
    for (size_t i = 0; i < fleet->count; i++) {
        const struct member *member = &fleet->members[i];
        struct member *final = &fleet->finals[i];
        if (!member->options.heats_only || !leads(fleet, i))
            continue;
        *final = (struct member){member->card, member->job, member->db_path, .options = *options};
        final->options.finals_only = true;
        final->options.force = false;
        final->options.budget.seconds *= 1 - heats_part;
    }
}

/* The heats and the finals went through the same sizes in the same order. */
static void add_heats(struct run_result *total, const struct run_result *heats) {
    for (size_t i = 0; i < MIN(total->size_count, heats->size_count); i++) {
        const struct size_result *heat = &heats->sizes[i];
        total->sizes[i].evaluated += heat->evaluated;
        if (total->sizes[i].idle && heat->skipped && !heat->idle) {
            total->sizes[i].skipped = arena_string(&total->arena, heat->skipped);
            total->sizes[i].idle = false;
        }
    }
}

static void collect(struct fleet *fleet, struct fleet_result *result) {
    for (size_t i = 0; i < fleet->count; i++) {
        struct member *last = fleet->finals[i].job ? &fleet->finals[i] : &fleet->members[i];
        if (!leads(fleet, i) || last->failure.kind)
            continue;
        for (size_t twin = 0; fleet->finals[i].job && twin < fleet->count; twin++)
            if (same_model(&fleet->members[twin], last))
                add_heats(&last->result, &fleet->members[twin].result);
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

static bool enlist(struct fleet *fleet, struct member pattern, gt_error *err) {
    struct card *cards = NULL;
    if (!member_list_cards(&fleet->arena, &cards, &fleet->count, err))
        return false;
    fleet->members = arena_alloc(&fleet->arena, fleet->count, sizeof pattern);
    fleet->finals = arena_alloc(&fleet->arena, fleet->count, sizeof pattern);
    for (size_t i = 0; i < fleet->count; i++) {
        fleet->members[i] = pattern;
        fleet->members[i].card = cards[i];
    }
    for (size_t i = 0; i < fleet->count; i++)
        assign(fleet, i);
    return true;
}

bool fleet_tune(struct job *job, const char *db_path, const struct run_options *options,
                struct run_listener listener, struct fleet_result *result, gt_error *err) {
    struct fleet fleet = {0};
    if (!run_check(job, options, err) || !codegen_check(job, options->gpu.mode.chained, err) ||
        !enlist(&fleet, (struct member){.job = job, .db_path = db_path, .options = *options}, err))
        return false;
    run_together(fleet.members, fleet.count, listener);
    if (stop_check(err)) {
        plan_finals(&fleet, options);
        run_together(fleet.finals, fleet.count, listener);
    }
    if (stop_check(err))
        collect(&fleet, result);
    for (size_t i = 0; i < fleet.count; i++) {
        dismiss(&fleet.members[i], err);
        dismiss(&fleet.finals[i], err);
    }
    arena_free(&fleet.arena);
    return !err->kind;
}

void fleet_result_free(struct fleet_result *result) {
    for (size_t i = 0; i < result->model_count; i++)
        run_result_free(&result->models[i]);
    free(result->models);
}
