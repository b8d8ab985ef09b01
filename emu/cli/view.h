// `thumbprint view` is carried out by a second executable, thumbprint-view, because loading SDL
// and its libraries would slow the start of every other command several times over.
#pragma once

#include "emu/cli/command.h"

// In thumbprint this is view/launch.c, which hands over; in thumbprint-view it is view/window.c.
int view_run(int argc, char **argv, GError **error);
