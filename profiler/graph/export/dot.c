// The call graph for Graphviz. `neato -n2` keeps our positions, and `dot` keeps our columns.
#include "profiler/export/export.h"
#include "profiler/graph/call_graph.h"
#include "profiler/graph/export/picture.h"
#include "profiler/graph/look.h"
#include "profiler/text.h"

enum { POINTS_PER_INCH = 72 };

// Inside quotes, Graphviz reads backslash sequences and HTML entities.
static void append_text(GString *out, const char *text)
{
    g_autofree char *safe = text_safe(text);
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        if (*at == '&')
            g_string_append(out, "amp;");
    }
}

static void append_node(GString *out, const Layout *layout, const Box *box)
{
    enum { TOOLTIP_CHARS = 2000 }; // Graphviz refuses very long strings
    const GraphNode *node = graph_node(layout->graph, box->node);
    BoxLook look = look_box(&theme_light, layout->graph, node);
    g_autofree char *name = text_shorten(node->name, BOX_NAME_CHARS);
    g_autofree char *tooltip = text_shorten(node->name, TOOLTIP_CHARS);
    g_string_append_printf(out, "    n%u [label=\"", box->node);
    append_text(out, name);
    g_string_append_printf(out, "\\nself %s, total %s\\n", look.self.text, look.total.text);
    if (node->left_bullet)
        g_string_append_printf(out, "● %u    ", node->left_bullet);
    g_string_append(out, look.calls.text);
    if (node->right_bullet)
        g_string_append_printf(out, "    %u ●", node->right_bullet);
    g_string_append(out, "\", tooltip=\"");
    append_text(out, tooltip);
    Rect rect = box->rect;
    g_string_append_printf(out,
                           "\", fillcolor=\"#%06x\", color=\"#%06x\", fontcolor=\"#%06x\", "
                           "pos=\"%.1f,%.1f\", width=%.3f, height=%.3f];\n",
                           look.fill, look.border, look.ink, rect.x + rect.width / 2,
                           layout->height - rect.y - rect.height / 2, rect.width / POINTS_PER_INCH,
                           rect.height / POINTS_PER_INCH);
}

static void append_edge(GString *out, const Layout *layout, const Arrow *arrow)
{
    const Graph *graph = layout->graph;
    const GraphArc *arc = arrow->arc;
    ArrowLook look = look_arrow(&theme_light, graph, arc);
    bool forward = graph_node(graph, arc->callee)->column > graph_node(graph, arc->caller)->column;
    Point head[3];
    arrow_head(arrow, look.width, head);
    g_string_append_printf(out,
                           "  n%u -> n%u [color=\"#%06x\", penwidth=%.1f, tooltip=\"%s\", "
                           "constraint=%s, pos=\"e,%.1f,%.1f",
                           arc->caller, arc->callee, look.color, look.width,
                           look_arc_count(graph, arc).text, forward ? "true" : "false", head[0].x,
                           layout->height - head[0].y);
    // A spline of three cubic curves, of which the first and the last are straight.
    const Point *p = arrow->points;
    Point base = {(head[1].x + head[2].x) / 2, (head[1].y + head[2].y) / 2};
    const Point spline[] = {p[0], p[0], p[1], p[1], p[2], p[3], p[4], p[4], base, base};
    for (size_t i = 0; i < G_N_ELEMENTS(spline); i++)
        g_string_append_printf(out, " %.1f,%.1f", spline[i].x, layout->height - spline[i].y);
    g_string_append(out, "\"];\n");
}

bool export_dot(const Profile *profile, ArcSource arcs, GString *out, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Graph) graph = call_graph_new(profile, NULL, arcs, (Focus){0});
    g_auto(Picture) picture = picture_of(graph, PICTURE_FUNCTIONS);
    const Layout *layout = picture.layout;
    g_string_append_printf(out,
                           "digraph calls {\n"
                           "  graph [rankdir=LR, fontname=\"sans-serif\", label=\"%s\"];\n"
                           "  node [shape=box, style=\"rounded,filled\", fixedsize=true, "
                           "fontname=\"sans-serif\", fontsize=11];\n"
                           "  edge [arrowsize=0.6];\n",
                           picture.caption);
    for (uint32_t column = 0; column < layout->column_count; column++) {
        g_string_append(out, "  {\n    rank=same;\n");
        for (uint32_t i = layout->column_start[column]; i < layout->column_start[column + 1]; i++)
            append_node(out, layout, &layout->boxes[i]);
        g_string_append(out, "  }\n");
    }
    for (uint32_t i = 0; i < layout->arrow_count; i++)
        append_edge(out, layout, &layout->arrows[i]);
    g_string_append(out, "}\n");
    return true;
}
