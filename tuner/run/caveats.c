#include "run/caveats.h"

#include "db/edit.h"

static bool differs(const char *stored, const char *present) {
    return *stored && present && *present && !text_equal(stored, present);
}

static bool is_other_toolchain(struct session *session, const struct stored_toolchain *stored) {
    const struct run_facts *facts = &session->facts;
    return differs(stored->driver, facts->driver) ||
           differs(stored->driver_release, facts->driver_release) ||
           (toolchain_find(&session->toolchain) &&
            differs(stored->nvrtc, session->toolchain.version.text));
}

static void mention_toolchain(struct session *session) {
    const struct run_result *result = session->result;
    for (size_t i = 0; session->bench->live && i < result->size_count; i++) {
        struct tuning tuning = {0};
        struct stored_toolchain *stored = NULL;
        if (!result->sizes[i].recalled)
            continue;
        db_tuning(session->db, session->series->id, result->sizes[i].size, result->sizes[i].layout,
                  &session->arena, &tuning);
        for (size_t t = db_toolchains(session->db, tuning.id, &session->arena, &stored); t-- > 0;)
            if (is_other_toolchain(session, &stored[t])) {
                session_notice(session,
                               "some of these results are from another toolchain, NVRTC %s and a "
                               "driver for CUDA "
                               "%s%s%s; --force measures them again",
                               stored[t].nvrtc, stored[t].driver,
                               *stored[t].driver_release ? ", " : "", stored[t].driver_release);
                return;
            }
    }
}

bool caveats_mention(struct session *session, gt_error *err) {
    db_begin_read(session->db);
    mention_toolchain(session);
    if (db_is_pinned(session->db,
                     session->series)) /* or the table would pass for what applications get */
        session_notice(
            session,
            "%s is pinned, which overrides these winners; `gridtune pin --clear` undoes that",
            session->series->name);
    return db_end(session->db, err);
}
