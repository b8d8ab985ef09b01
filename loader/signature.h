// What a procedure takes and gives, as its source declares it. It is read from DWARF.
#pragma once

#include "loader/procedures.h"

typedef enum { VALUE_INTEGER, VALUE_POINTER, VALUE_FLOAT, VALUE_COMPOSITE } ValueKind;

// Where a parameter is at the procedure's first instruction.
typedef enum {
    PLACE_UNKNOWN, // such as its home in the frame, which the prologue has yet to fill
    PLACE_NONE,    // the optimiser has dropped it, or made it a constant
    PLACE_FPU,
    PLACE_R0, // r1 to r3 follow
} ParameterPlace;

typedef struct {
    const char *name; // or NULL
    ValueKind kind;   // a reference is a pointer
    uint32_t size;    // 0 for void, or if unknown
    ParameterPlace place;
} Parameter;

// For a clone it is that of the original, which the clone's own code need not follow.
typedef struct {
    const char *name; // as the compiler knows it: mangled, and without a clone's suffix
    bool is_c;
    bool external;
    bool variadic;
    Parameter result;
    GArray *parameters; // Parameter, with `this`
    // C that declares it with no header, such as "int f(struct s *)", and the lines that must come
    // first, such as "struct s;". Both are NULL if that cannot be written.
    char *declaration;
    char *tags;
} Signature;

// NULL if the procedure has no debugging information.
Signature *image_signature(const Image *image, const Procedure *procedure);
void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)
