// The call graph as SVG, by itself or inside the HTML page.
#include "profiler/export/export.h"
#include "profiler/graph/call_graph.h"
#include "profiler/graph/export/picture.h"
#include "profiler/graph/look.h"
#include "profiler/text.h"

#include <math.h>

enum { CAPTION_HEIGHT = 24, CAPTION_WIDTH = 520 };

static const Theme *const theme = &theme_light;

static void append_arrow(GString *out, const Graph *graph, const Arrow *arrow)
{
    const GraphArc *arc = arrow->arc;
    const Point *p = arrow->points;
    ArrowLook look = look_arrow(theme, graph, arc);
    Point head[3];
    arrow_head(arrow, look.width, head);
    g_string_append_printf(
        out,
        "<g class=\"arrow\" data-caller=\"%u\" data-callee=\"%u\" color=\"#%06x\">"
        "<title>%s, %s</title>"
        "<path d=\"M%.1f %.1fL%.1f %.1fC%.1f %.1f %.1f %.1f %.1f %.1fL%.1f %.1f\" fill=\"none\" "
        "stroke=\"currentColor\" stroke-width=\"%.1f\"/>"
        "<path d=\"M%.1f %.1fL%.1f %.1fL%.1f %.1fz\" fill=\"currentColor\"/></g>\n",
        arc->caller, arc->callee, look.color, look_arc_count(graph, arc).text,
        label_counted(arc->cost, "cycle").text, p[0].x, p[0].y, p[1].x, p[1].y, p[2].x, p[2].y,
        p[3].x, p[3].y, p[4].x, p[4].y, (head[1].x + head[2].x) / 2, (head[1].y + head[2].y) / 2,
        look.width, head[0].x, head[0].y, head[1].x, head[1].y, head[2].x, head[2].y);
}

static void append_bullet(GString *out, const Graph *graph, const Box *box, Side side)
{
    uint32_t number = bullet_number(graph_node(graph, box->node), side);
    if (number == 0)
        return;
    bool left = side == SIDE_LEFT;
    g_string_append_printf(out, "<g class=\"bullet %s\" data-node=\"%u\"><title>%s",
                           left ? "left" : "right", box->node, left ? "Calls:" : "Called by:");
    GraphArcs arcs = left ? graph_callees(graph, box->node) : graph_callers(graph, box->node);
    for (uint32_t i = 0; i < arcs.count; i++) {
        const GraphArc *arc = arcs.arcs[i];
        if (!graph_is_bulleted(graph, arc))
            continue;
        g_autofree char *name =
            text_shorten(graph_node(graph, left ? arc->callee : arc->caller)->name, 80);
        g_string_append_c(out, '\n');
        append_markup(out, name);
    }
    Rect rect = bullet_rect(box, side, number);
    g_string_append_printf(out,
                           "</title><rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" "
                           "rx=\"10\" fill=\"#%06x\" stroke=\"#%06x\"/>"
                           "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"middle\" font-size=\"10\" "
                           "font-weight=\"bold\" fill=\"#fff\">%u</text></g>\n",
                           rect.x, rect.y, rect.width, rect.height, theme->arrow, theme->background,
                           rect.x + rect.width / 2, rect.y + 14, number);
}

// Two texts on one line of a box, one at each side.
static void append_line(GString *out, Rect box, float y, const char *left, const char *right)
{
    g_string_append_printf(out, "<text x=\"%.0f\" y=\"%.0f\">", box.x + BOX_PADDING, box.y + y);
    append_markup(out, left);
    g_string_append_printf(out, "</text><text x=\"%.0f\" y=\"%.0f\" text-anchor=\"end\">",
                           box.x + box.width - BOX_PADDING, box.y + y);
    append_markup(out, right);
    g_string_append(out, "</text>");
}

static void append_box(GString *out, const Graph *graph, const Box *box)
{
    const GraphNode *node = graph_node(graph, box->node);
    BoxLook look = look_box(theme, graph, node);
    Rect rect = box->rect;
    g_string_append_printf(out, "<g class=\"box\" data-node=\"%u\" fill=\"#%06x\"><title>",
                           box->node, look.ink);
    append_markup(out, node->name);
    g_string_append_printf(out,
                           "</title><rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" "
                           "rx=\"6\" fill=\"#%06x\" stroke=\"#%06x\"/>"
                           "<text x=\"%.0f\" y=\"%.0f\" font-size=\"12\" font-weight=\"bold\">",
                           rect.x, rect.y, rect.width, rect.height, look.fill, look.border,
                           rect.x + BOX_PADDING, rect.y + 19);
    g_autofree char *name = text_shorten(node->name, BOX_NAME_CHARS);
    append_markup(out, name);
    g_string_append(out, "</text>");
    g_autofree char *self = g_strconcat("self ", look.self.text, NULL);
    g_autofree char *total = g_strconcat("total ", look.total.text, NULL);
    g_autofree char *more = g_strdup_printf("+%u more", box->hidden_callees);
    append_line(out, rect, 35, self, total);
    append_line(out, rect, 50, look.calls.text, box->hidden_callees ? more : "");
    g_string_append(out, "</g>\n");
}

void picture_append_svg(GString *out, const Picture *picture)
{
    const Layout *layout = picture->layout;
    float width = fmaxf(layout->width, CAPTION_WIDTH);
    float height = layout->height + CAPTION_HEIGHT;
    g_string_append_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
        "viewBox=\"0 0 %.0f %.0f\" font-family=\"sans-serif\" font-size=\"11\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
        width, height, width, height, theme->background);
    for (uint32_t i = 0; i < layout->arrow_count; i++)
        append_arrow(out, layout->graph, &layout->arrows[i]);
    for (uint32_t i = 0; i < layout->box_count; i++) {
        append_box(out, layout->graph, &layout->boxes[i]);
        append_bullet(out, layout->graph, &layout->boxes[i], SIDE_LEFT);
        append_bullet(out, layout->graph, &layout->boxes[i], SIDE_RIGHT);
    }
    g_string_append_printf(out, "<text class=\"caption\" x=\"24\" y=\"%.0f\" fill=\"#%06x\">",
                           height - 12, theme->muted);
    append_markup(out, picture->caption);
    g_string_append(out, "</text>\n</svg>\n");
}

bool export_svg(const Profile *profile, ArcSource arcs, GString *out, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Graph) graph = call_graph_new(profile, NULL, arcs, (Focus){0});
    g_auto(Picture) picture = picture_of(graph, PICTURE_FUNCTIONS);
    picture_append_svg(out, &picture);
    return true;
}
