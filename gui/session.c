#include "gui/session.h"

enum {
    SIGNAL_MILLISECONDS = 250, // how often a paused run looks for one
    SLICE_MICROSECONDS = 15000,
    SNAPSHOT_MICROSECONDS = 400000,
    RUN_TO_SNAPSHOT = 8, // a large profile is taken less often, so that the firmware keeps its pace
};

Session *session_new(const Profile *profile, const Profile *old, ArcSource arcs)
{
    Session *session = g_new0(Session, 1);
    session->browser = browser_new(profile, old, arcs);
    return session;
}

Session *session_new_live(const LiveRun *live, ArcSource arcs)
{
    Profile *first = live->snapshot(live->context);
    Session *session = session_new(first, NULL, arcs);
    session->live = live;
    session->snapshot = first;
    session->browser->run = RUN_GOING;
    return session;
}

void session_free(Session *session)
{
    if (!session)
        return;
    if (session->started && session->browser->run != RUN_ENDED) {
        session->live->stop(session->live->context);
        session->live->finish(session->live->context);
    }
    browser_free(session->browser);
    g_clear_pointer(&session->snapshot, profile_free);
    g_free(session);
}

int session_patience(const Session *session)
{
    RunState run = session->browser->run;
    if (run == RUN_NONE || run == RUN_ENDED)
        return -1;
    return run == RUN_PAUSED && !session->snapshot_stale ? SIGNAL_MILLISECONDS : 0;
}

static void take_snapshot(Session *session)
{
    int64_t start = g_get_monotonic_time();
    Profile *previous = session->snapshot;
    session->snapshot = session->live->snapshot(session->live->context);
    browser_set_profile(session->browser, session->snapshot);
    profile_free(previous);
    int64_t end = g_get_monotonic_time();
    session->next_snapshot = end + MAX(SNAPSHOT_MICROSECONDS, RUN_TO_SNAPSHOT * (end - start));
    session->snapshot_stale = false;
}

bool session_work(Session *session)
{
    if (session_patience(session) < 0)
        return false;
    Browser *browser = session->browser;
    const LiveRun *live = session->live;
    session->started = true;
    if (live->take_signal(live->context)) {
        browser->run = RUN_STOPPING;
        browser->quit = true;
    }
    if (browser->run == RUN_STOPPING)
        live->stop(live->context);
    if (browser->run != RUN_PAUSED) {
        session->snapshot_stale = true;
        if (!live->advance(live->context, SLICE_MICROSECONDS)) {
            browser->run = RUN_ENDED;
            browser->quit |= !live->finish(live->context);
        }
    }
    bool due = browser->run != RUN_GOING || g_get_monotonic_time() >= session->next_snapshot;
    if (!due || !session->snapshot_stale)
        return false;
    take_snapshot(session);
    return true;
}
