// The functions of a program that waits: short, and mostly without any lasting effect.
#pragma once

#include "tests/differential/statement.h"

// The body of the writer's current function. Main's is an endless loop.
void emit_waiting_function(Writer *writer);
