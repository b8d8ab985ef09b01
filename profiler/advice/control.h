// Reads the control file: lines `+name` to inline a function always, and `-name` never.
#pragma once

#include "profiler/advice/survey.h"

enum { CONTROL_MAX_SIZE = 16 << 20 };

// Sets the functions' `control`. Adds a line to `warnings` for each name that cannot be used.
bool control_read(const char *path, Survey *survey, GPtrArray *warnings, GError **error);
