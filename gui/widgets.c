#include "gui/widgets.h"

TextStyle style_body(const Canvas *canvas, Align align)
{
    return (TextStyle){FONT_BODY, canvas->theme->text, align};
}

TextStyle style_muted(const Canvas *canvas, Align align)
{
    return (TextStyle){FONT_SMALL, canvas->theme->muted, align};
}

TextStyle style_strong(const Canvas *canvas, Align align)
{
    return (TextStyle){FONT_STRONG, canvas->theme->text, align};
}

enum { ICON_POINTS = 14 };

// One line each, about the middle.
static const struct {
    uint32_t count;
    Point points[ICON_POINTS];
} ICONS[ICON_COUNT] = {
    [ICON_LEFT] = {3, {{2, -5}, {-3, 0}, {2, 5}}},
    [ICON_RIGHT] = {3, {{-2, -5}, {3, 0}, {-2, 5}}},
    [ICON_UP] = {3, {{-3.5F, 2}, {0, -1.5F}, {3.5F, 2}}},
    [ICON_DOWN] = {3, {{-3.5F, -1.5F}, {0, 2}, {3.5F, -1.5F}}},
    [ICON_PLUS] = {5, {{-4, 0}, {4, 0}, {0, 0}, {0, -4}, {0, 4}}},
    [ICON_MINUS] = {2, {{-4, 0}, {4, 0}}},
    [ICON_CLOSE] = {5, {{-3.5F, -3.5F}, {3.5F, 3.5F}, {0, 0}, {3.5F, -3.5F}, {-3.5F, 3.5F}}},
};

void widget_icon(Canvas *canvas, Point middle, Icon icon, Color color)
{
    Point points[ICON_POINTS];
    uint32_t count = ICONS[icon].count;
    for (uint32_t i = 0; i < count; i++)
        points[i] = (Point){middle.x + ICONS[icon].points[i].x, middle.y + ICONS[icon].points[i].y};
    if (icon == ICON_SEARCH) {
        // The lens, from the handle round to the handle again.
        for (; count < ICON_POINTS - 1; count++) {
            float angle = (float)G_PI * (0.25F + 2.0F * (float)count / (ICON_POINTS - 2));
            points[count] = (Point){middle.x - 1 + 4 * cosf(angle), middle.y - 1 + 4 * sinf(angle)};
        }
        points[count++] = (Point){middle.x + 5, middle.y + 5};
    }
    if (count > 0)
        canvas_stroke(canvas, points, count, 1.5F, color);
}

enum { BUTTON_PADDING = 10, BUTTON_GAP = 2, ICON_WIDTH = 14 };

static float button_width(const Canvas *canvas, Button button)
{
    if (!button.label)
        return CONTROL_HEIGHT + BUTTON_GAP;
    return ceilf(canvas_measure(canvas, FONT_BODY, button.label)) + 2 * BUTTON_PADDING +
           (button.icon ? ICON_WIDTH : 0) + BUTTON_GAP;
}

static void draw_button(Canvas *canvas, Rect place, Button button)
{
    const Theme *theme = canvas->theme;
    Rect rect = rect_centred(place, place.width - BUTTON_GAP, CONTROL_HEIGHT);
    Action action = button.disabled ? action_of(ACTION_NONE, 0) : button.action;
    bool hovered = canvas_hotspot(canvas, (Hotspot){rect, action, .tooltip = button.tooltip});
    Color ink = button.on ? theme->accent : theme->text;
    if (button.disabled)
        ink = color_mix(theme->panel, theme->muted, 0.55);
    else if (button.on)
        canvas_round(canvas, rect, CORNER, color_mix(theme->panel, theme->accent, 0.14));
    else if (hovered)
        canvas_round(canvas, rect, CORNER, theme->control);
    if (button.label) {
        rect = rect_inset(rect, BUTTON_PADDING, 0);
        Rect label = cut_left(&rect, rect.width - (button.icon ? ICON_WIDTH : 0));
        canvas_text(canvas, label, (TextStyle){FONT_BODY, ink, ALIGN_CENTRE}, button.label);
        rect.x += 3;
    }
    widget_icon(canvas, rect_middle(rect), button.icon, ink);
}

void widget_button_left(Canvas *canvas, Rect *bar, Button button)
{
    if (button_width(canvas, button) <= bar->width)
        draw_button(canvas, cut_left(bar, button_width(canvas, button)), button);
}

void widget_button_right(Canvas *canvas, Rect *bar, Button button)
{
    if (button_width(canvas, button) <= bar->width)
        draw_button(canvas, cut_right(bar, button_width(canvas, button)), button);
}

void widget_caption(Canvas *canvas, Rect *bar, const char *text)
{
    cut_left(bar, canvas_text(canvas, *bar, style_muted(canvas, ALIGN_LEFT), text) + 6);
}

void widget_frame(Canvas *canvas, Rect rect, float radius, Color fill, Color border)
{
    canvas_round(canvas, rect, radius, border);
    canvas_round(canvas, rect_inset(rect, 1, 1), fmaxf(radius - 1, 0), fill);
}

void widget_card(Canvas *canvas, Rect rect)
{
    for (int step = 1; step <= 3; step++) {
        float spread = 1.5F * (float)step;
        Rect shadow = rect_inset(rect, -spread, -spread);
        shadow.y += 1;
        canvas_tint(canvas, shadow, CORNER + 2 + spread, 0, 0.025F);
    }
    widget_frame(canvas, rect, CORNER + 2, canvas->theme->panel, canvas->theme->border);
    canvas_hotspot(canvas, (Hotspot){.rect = rect});
}

void widget_rule(Canvas *canvas, Rect rect)
{
    canvas_fill(canvas, cut_bottom(&rect, 1), canvas->theme->border);
}

void widget_share(Canvas *canvas, Rect rect, double share, Color color)
{
    Rect bar = rect_centred(rect, rect.width, 16);
    canvas_tint(canvas, bar, 3, canvas->theme->muted, 0.1F);
    if (share > 0)
        canvas_tint(canvas, cut_left(&bar, fmaxf(bar.width * (float)share, 1)), 3, color, 0.45F);
    TextStyle style = {FONT_SMALL, canvas->theme->text, ALIGN_RIGHT};
    canvas_text(canvas, rect_inset(rect, 4, 0), style, label_share(share).text);
}

void widget_row(Canvas *canvas, Hotspot hotspot, bool current)
{
    bool hovered = canvas_hotspot(canvas, hotspot);
    if (current)
        canvas_tint(canvas, hotspot.rect, 4, canvas->theme->accent, 0.18F);
    else if (hovered)
        canvas_tint(canvas, hotspot.rect, 4, canvas->theme->muted, 0.12F);
}

static size_t line_length(const Canvas *canvas, Font font, const char *text, float width)
{
    size_t fitting = canvas_fit(canvas, font, text, width);
    size_t line = strcspn(text, "\n");
    if (line <= fitting)
        return line;
    for (size_t end = fitting; end > fitting / 2; end--) {
        if (text[end] == ' ' ||
            (strchr(":<(_/", text[end - 1]) && (end < 2 || text[end - 2] != ' ')))
            return end;
    }
    return MAX(fitting, (size_t)(g_utf8_next_char(text) - text));
}

char **widget_wrap(const Canvas *canvas, Font font, const char *text, float width, unsigned most)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (unsigned count = 1; *text; count++) {
        size_t length = count == most ? strlen(text) : line_length(canvas, font, text, width);
        g_autofree char *line = g_strndup(text, length);
        g_strv_builder_add(lines, g_strdelimit(line, "\n", ' '));
        text += length + (text[length] == ' ' || text[length] == '\n');
    }
    return g_strv_builder_end(lines);
}

void widget_paragraph(Canvas *canvas, Rect *area, TextStyle style, const char *text, unsigned most)
{
    g_auto(GStrv) lines = widget_wrap(canvas, style.font, text, area->width, most);
    for (char **line = lines; *line; line++)
        canvas_text(canvas, cut_top(area, style.font.size + 6), style, *line);
}

void widget_message(Canvas *canvas, Rect area, const char *title, const char *advice)
{
    Rect rect = rect_centred(area, fminf(area.width - 2 * MARGIN, 520), 90);
    TextStyle style = {FONT_TITLE, canvas->theme->text, ALIGN_CENTRE};
    canvas_text(canvas, cut_top(&rect, 30), style, title);
    style = (TextStyle){FONT_BODY, canvas->theme->muted, ALIGN_CENTRE};
    widget_paragraph(canvas, &rect, style, advice, 3);
}
