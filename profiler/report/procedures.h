// The `procs` command's text and JSON: each procedure's ranges, frame and saved registers.
#pragma once

#include "profiler/profile.h"

#include <jansson.h>

typedef struct ProcedureList ProcedureList;

// The image's procedures, and those written at run time if `profile` is not NULL. Both must outlive
// the list.
ProcedureList *procedure_list_new(const Image *image, const Profile *profile, GError **error);
void procedure_list_free(ProcedureList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcedureList, procedure_list_free)

// Safe for a terminal. Free it with g_free().
char *procedure_list_text(const ProcedureList *list);
json_t *procedure_list_json(const ProcedureList *list);
