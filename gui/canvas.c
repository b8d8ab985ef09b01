#include "gui/canvas.h"

#include "profiler/text.h"

Canvas *canvas_new(Metrics metrics)
{
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->metrics = metrics;
    canvas->commands = g_array_new(FALSE, FALSE, sizeof(DrawCommand));
    canvas->points = g_array_new(FALSE, FALSE, sizeof(Point));
    canvas->hotspots = g_array_new(FALSE, FALSE, sizeof(Hotspot));
    canvas->strings = g_string_chunk_new(1 << 14);
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    if (!canvas)
        return;
    g_array_unref(canvas->commands);
    g_array_unref(canvas->points);
    g_array_unref(canvas->hotspots);
    g_string_chunk_free(canvas->strings);
    g_free(canvas);
}

void canvas_begin(Canvas *canvas, Rect window, const Theme *theme)
{
    canvas->theme = theme;
    canvas->clip = window;
    g_array_set_size(canvas->commands, 0);
    g_array_set_size(canvas->points, 0);
    g_array_set_size(canvas->hotspots, 0);
    g_string_chunk_clear(canvas->strings);
}

const char *canvas_format(Canvas *canvas, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert(canvas->strings, text);
}

static void add(Canvas *canvas, DrawCommand command)
{
    command.clip = canvas->clip;
    if (command.rect.width > 0 && rect_overlaps(command.rect, canvas->clip))
        g_array_append_val(canvas->commands, command);
}

void canvas_tint(Canvas *canvas, Rect rect, float radius, Color color, float opacity)
{
    add(canvas, (DrawCommand){DRAW_FILL, color, .rect = rect, .fill = {radius, opacity}});
}

void canvas_round(Canvas *canvas, Rect rect, float radius, Color color)
{
    canvas_tint(canvas, rect, radius, color, 1);
}

void canvas_fill(Canvas *canvas, Rect rect, Color color)
{
    canvas_round(canvas, rect, 0, color);
}

static void add_path(Canvas *canvas, DrawKind kind, const Point *points, uint32_t count,
                     float width, Color color)
{
    Point low = points[0];
    Point high = points[0];
    for (uint32_t i = 1; i < count; i++) {
        low = (Point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (Point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    Rect bounds = rect_inset((Rect){low.x, low.y, high.x - low.x, high.y - low.y}, -width, -width);
    add(canvas,
        (DrawCommand){kind, color, .rect = bounds, .path = {canvas->points->len, count, width}});
    g_array_append_vals(canvas->points, points, count);
}

void canvas_stroke(Canvas *canvas, const Point *points, uint32_t count, float width, Color color)
{
    add_path(canvas, DRAW_STROKE, points, count, width, color);
}

void canvas_triangle(Canvas *canvas, const Point corners[3], Color color)
{
    add_path(canvas, DRAW_TRIANGLE, corners, 3, 0, color);
}

static float advance(const Canvas *canvas, Font font, const char *at)
{
    return canvas->metrics.advance(canvas->metrics.context, font, g_utf8_get_char(at));
}

float canvas_measure(const Canvas *canvas, Font font, const char *text)
{
    float width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += advance(canvas, font, at);
    return width;
}

size_t canvas_fit(const Canvas *canvas, Font font, const char *text, float width)
{
    const float rounding = 0.01F;
    const char *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        width -= advance(canvas, font, at);
        if (width < -rounding)
            break;
    }
    return (size_t)(at - text);
}

float canvas_text(Canvas *canvas, Rect rect, TextStyle style, const char *text)
{
    if (!rect_overlaps(rect, canvas->clip))
        return 0;
    g_autofree char *safe = text_safe(text);
    const char *shown;
    if (safe[canvas_fit(canvas, style.font, safe, rect.width)] == '\0') {
        shown = g_string_chunk_insert(canvas->strings, safe);
    } else {
        float room = rect.width - canvas_measure(canvas, style.font, "…");
        int length = (int)canvas_fit(canvas, style.font, safe, room);
        shown = length > 0 ? canvas_format(canvas, "%.*s…", length, safe) : "";
    }
    float width = canvas_measure(canvas, style.font, shown);
    if (style.align != ALIGN_LEFT)
        rect.x += (rect.width - width) / (style.align == ALIGN_CENTRE ? 2 : 1);
    rect.width = width;
    add(canvas, (DrawCommand){DRAW_TEXT, style.color, .rect = rect, .text = {shown, style.font}});
    return width;
}

void canvas_name(Canvas *canvas, Rect rect, TextStyle style, const char *name)
{
    const size_t fewest = 4; // characters that are worth showing
    if (!rect_overlaps(rect, canvas->clip) || rect.width <= 0)
        return;
    size_t limit = (size_t)(rect.width / (0.45F * style.font.size));
    while (limit >= fewest) {
        g_autofree char *label = text_shorten(name, limit);
        size_t fitting = canvas_fit(canvas, style.font, label, rect.width);
        if (label[fitting] == '\0') {
            canvas_text(canvas, rect, style, label);
            return;
        }
        limit = (size_t)g_utf8_strlen(label, (gssize)fitting);
    }
}

bool canvas_hotspot(Canvas *canvas, Hotspot hotspot)
{
    hotspot.rect = rect_intersect(hotspot.rect, canvas->clip);
    if (hotspot.rect.width > 0 && hotspot.rect.height > 0)
        g_array_append_val(canvas->hotspots, hotspot);
    return rect_contains(hotspot.rect, canvas->pointer);
}

const Hotspot *canvas_hotspot_at(const Canvas *canvas, Point point)
{
    for (uint32_t i = canvas->hotspots->len; i-- > 0;) {
        const Hotspot *hotspot = &g_array_index(canvas->hotspots, Hotspot, i);
        if (rect_contains(hotspot->rect, point))
            return hotspot;
    }
    return NULL;
}
