#include "run/multi_gpu/member.h"

#include <signal.h>
#include <stdlib.h>

enum news { NEWS_NOTICE, NEWS_PROGRESS, NEWS_END };

static int parent_socket; /* in a member's own process, where the listener has no context */

static void send_message(int socket, struct text *message) {
    message_send(socket, message);
    text_free(message);
}

static void put_error(struct text *message, const gt_error *err) {
    MESSAGE_PUT(message, err->kind);
    message_put_string(message, err->message);
}

static bool get_error(struct reader *reader, gt_error *err) {
    enum error_kind kind = ERROR_NONE;
    READER_GET(reader, kind);
    const char *message = reader_string(reader);
    return kind == ERROR_NONE || gt_fail_as(err, kind, "%s", message);
}

static void serve_cards(int socket, void *arena) {
    struct driver driver;
    struct card *cards = NULL;
    struct text message = {0};
    gt_error err = {0};
    size_t count = 0;
    if (driver_open(&driver, &err))
        cards_list(&driver, arena, &cards, &count, &err);
    put_error(&message, &err);
    MESSAGE_PUT(&message, count);
    for (size_t i = 0; i < count; i++) {
        MESSAGE_PUT(&message, cards[i]);
        message_put_string(&message, cards[i].model.name);
    }
    send_message(socket, &message);
}

static void get_cards(struct reader *reader, struct arena *arena, struct card **cards,
                      size_t *count) {
    READER_GET(reader, *count);
    *cards = arena_alloc(arena, *count, sizeof **cards);
    for (size_t i = 0; i < *count; i++) {
        READER_GET(reader, (*cards)[i]);
        (*cards)[i].model.name = arena_string(arena, reader_string(reader));
    }
}

bool member_list_cards(struct arena *arena, struct card **cards, size_t *count, gt_error *err) {
    struct child child = {0};
    struct text message = {0};
    bool ok = child_start(&child, serve_cards, arena, err);
    while (ok && !message_ready(child.socket, 0.05))
        ok = stop_check(err);
    if (ok && !message_receive(child.socket, &message))
        ok = gt_fail_as(err, ERROR_NO_GPU, "the driver did not start: %s", child_stop(&child).text);
    struct reader reader = reader_of(&message);
    ok = ok && get_error(&reader, err);
    if (ok)
        get_cards(&reader, arena, cards, count);
    child_stop(&child);
    text_free(&message);
    return ok;
}

static struct text message_of(enum news news) {
    struct text message = {0};
    MESSAGE_PUT(&message, news);
    return message;
}

static void send_notice(const char *text) {
    struct text message = message_of(NEWS_NOTICE);
    message_put_string(&message, text);
    send_message(parent_socket, &message);
}

static void send_progress(const struct progress *progress) {
    struct text message = message_of(NEWS_PROGRESS);
    MESSAGE_PUT(&message, *progress);
    message_put_string(&message, progress->activity);
    send_message(parent_socket, &message);
}

static void put_result(struct text *message, const struct run_result *result) {
    const struct series *series = &result->series;
    const char *const texts[] = {series->name,      series->definition, series->fingerprint,
                                 series->signature, series->types,      series->label,
                                 series->lineage,   series->objective,  series->device.name};
    MESSAGE_PUT(message, *series);
    for (size_t i = 0; i < LENGTH(texts); i++)
        message_put_string(message, texts[i]);
    MESSAGE_PUT(message, result->size_count);
    for (size_t i = 0; i < result->size_count; i++) {
        MESSAGE_PUT(message, result->sizes[i]);
        message_put_string(message, result->sizes[i].skipped);
        message_put_string(message, result->sizes[i].layout);
    }
}

static void get_result(struct reader *reader, struct run_result *result) {
    struct series *series = &result->series;
    const char **const texts[] = {&series->name,      &series->definition, &series->fingerprint,
                                  &series->signature, &series->types,      &series->label,
                                  &series->lineage,   &series->objective,  &series->device.name};
    size_t count = 0;
    READER_GET(reader, *series);
    for (size_t i = 0; i < LENGTH(texts); i++)
        *texts[i] = arena_string(&result->arena, reader_string(reader));
    READER_GET(reader, count);
    while (result->size_count < count) {
        struct size_result *size = PUSH(result->sizes, result->size_count);
        READER_GET(reader, *size);
        const char *skipped = reader_string(reader);
        size->skipped = *skipped ? arena_string(&result->arena, skipped) : NULL;
        const char *layout = reader_string(reader);
        size->layout = *layout ? arena_string(&result->arena, layout) : NULL;
    }
}

static void serve_run(int socket, void *context) {
    struct member *member = context;
    const struct label ordinal = label_format("%d", member->card.ordinal);
    struct run_result result = {0};
    gt_error err = {0};
    parent_socket = socket;
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop_request, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &member->watchdog, NULL);
    member->options.gpu.device = ordinal.text;
    run_tune(member->job, member->db_path, &member->options,
             (struct run_listener){send_notice, send_progress}, &result, &err);
    struct text message = message_of(NEWS_END);
    put_error(&message, &err);
    put_result(&message, &result);
    send_message(socket, &message);
}

void member_start(struct member *member) {
    getitimer(ITIMER_REAL, &member->watchdog);
    child_start(&member->child, serve_run, member, &member->failure);
}

static void take_news(struct member *member, struct reader *reader, struct run_listener listener) {
    enum news news = NEWS_END;
    READER_GET(reader, news);
    if (news == NEWS_NOTICE) {
        char *text = text_format("GPU %d: %s", member->card.ordinal, reader_string(reader));
        listener.notice(text);
        free(text);
    } else if (news == NEWS_PROGRESS) {
        struct progress progress;
        READER_GET(reader, progress);
        progress.activity = reader_string(reader);
        if (listener.progress)
            listener.progress(&progress);
    } else {
        get_error(reader, &member->failure);
        get_result(reader, &member->result);
        child_stop(&member->child);
    }
}

void member_listen(struct member *member, struct run_listener listener) {
    struct text message = {0};
    if (message_receive(member->child.socket, &message)) {
        struct reader reader = reader_of(&message);
        take_news(member, &reader, listener);
    } else {
        error_set(&member->failure, ERROR_NO_RESULT, "its tuner died (%s)",
                  child_stop(&member->child).text);
    }
    text_free(&message);
}
