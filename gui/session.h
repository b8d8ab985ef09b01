// What a command gives the window: a browser, and perhaps a run that is still going.
#pragma once

#include "gui/browser.h"

// Firmware that runs while it is shown.
typedef struct {
    void *context;
    // Runs for about this much host time. Gives false once the run has ended.
    bool (*advance)(void *context, int64_t microseconds);
    void (*stop)(void *context);
    // Ends the run if a signal has come, and gives whether one had; the window then closes too.
    bool (*take_signal)(void *context);
    // The profile so far, which the caller frees.
    Profile *(*snapshot)(void *context);
    // Called once, when the run has ended. Gives false if the window should close too.
    bool (*finish)(void *context);
} LiveRun;

typedef struct {
    Browser *browser;
    const LiveRun *live;   // or NULL
    Profile *snapshot;     // of a live run: the profile that the browser shows
    int64_t next_snapshot; // on the monotonic clock
    bool snapshot_stale;
    bool started;
} Session;

// A session over saved profiles, which must outlive it.
Session *session_new(const Profile *profile, const Profile *old, ArcSource arcs);
Session *session_new_live(const LiveRun *live, ArcSource arcs);

// Stops the run, if it is still going. One that never started is not finished, so writes nothing.
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// How many milliseconds may pass before session_work() is due: -1 if only the user can change
// anything.
int session_patience(const Session *session);

// Runs the firmware for about a frame. Gives whether the browser has changed.
bool session_work(Session *session);
