// One frame as data: draw commands, and the places that answer to the pointer.
// Units are pixels at 100%; whatever paints the commands applies the display's scale.
#pragma once

#include "gui/action.h"
#include "gui/rect.h"
#include "profiler/graph/look.h"

typedef enum { FACE_REGULAR, FACE_BOLD, FACE_MONO, FACE_COUNT } Face;

typedef struct {
    Face face;
    float size;
} Font;

// How text is measured: all that a view knows of the display.
typedef struct {
    float (*advance)(void *context, Font font, gunichar character);
    void *context;
} Metrics;

typedef enum { DRAW_FILL, DRAW_STROKE, DRAW_TRIANGLE, DRAW_TEXT } DrawKind;

typedef struct {
    DrawKind kind;
    Color color;
    Rect clip;
    Rect rect; // around what is drawn; text is centred in its height
    union {
        struct {
            float radius;
            float opacity;
        } fill;
        struct {
            uint32_t first; // in the canvas's points
            uint32_t count;
            float width;
        } path; // a stroke or a triangle
        struct {
            const char *string;
            Font font;
        } text;
    };
} DrawCommand;

typedef struct {
    Rect rect;
    Action action;       // for a click; ACTION_SEEK follows a drag too
    bool opens;          // a double click gives ACTION_OPEN
    const char *tooltip; // or NULL; made safe when it is shown
} Hotspot;

typedef struct {
    Metrics metrics;
    const Theme *theme;
    Rect clip;
    Point pointer;
    GArray *commands; // DrawCommand, back to front
    GArray *points;   // Point
    GArray *hotspots; // Hotspot, back to front
    GStringChunk *strings;
} Canvas;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    Font font;
    Color color;
    Align align;
} TextStyle;

Canvas *canvas_new(Metrics metrics);
void canvas_free(Canvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

// Empties the canvas for a new frame.
void canvas_begin(Canvas *canvas, Rect window, const Theme *theme);

// A string that lasts until the next frame.
const char *canvas_format(Canvas *canvas, const char *format, ...) G_GNUC_PRINTF(2, 3);

void canvas_fill(Canvas *canvas, Rect rect, Color color);
void canvas_round(Canvas *canvas, Rect rect, float radius, Color color);
void canvas_tint(Canvas *canvas, Rect rect, float radius, Color color, float opacity);
void canvas_stroke(Canvas *canvas, const Point *points, uint32_t count, float width, Color color);
void canvas_triangle(Canvas *canvas, const Point corners[3], Color color);

float canvas_measure(const Canvas *canvas, Font font, const char *text);

// How many bytes of `text` fit in `width`.
size_t canvas_fit(const Canvas *canvas, Font font, const char *text, float width);

// Draws any text safely, with an ellipsis if it is too wide. Gives the width drawn.
float canvas_text(Canvas *canvas, Rect rect, TextStyle style, const char *text);

// Draws a function's name, shortened as text_shorten() does until it fits.
void canvas_name(Canvas *canvas, Rect rect, TextStyle style, const char *name);

// Gives whether the pointer is on it.
bool canvas_hotspot(Canvas *canvas, Hotspot hotspot);

// The topmost, or NULL.
const Hotspot *canvas_hotspot_at(const Canvas *canvas, Point point);
