// Turns a listing in the order of addresses into one of source alone, in the order of the file.
#pragma once

#include "profiler/code/listing.h"

// Each line gets the costs and calls of all its instructions. The function's own file comes first,
// and short stretches of lines that have no code are filled in. A listing with no source rows, or
// one whose source cannot be read, is left as it is.
void listing_keep_source(Listing *listing, const char *source_dir);
