// The whole call graph in small, with the part in sight marked. Dragging in it pans.
#include "gui/views/graph/state.h"
#include "gui/widgets.h"

enum { MAP_WIDTH = 170, MAP_HEIGHT = 110, MAP_LEAST = 36, MAP_PADDING = 6 };

static Rect to_map(const Layout *layout, Rect map, Rect rect)
{
    float x_scale = map.width / layout->width;
    float y_scale = map.height / layout->height;
    return (Rect){map.x + rect.x * x_scale, map.y + rect.y * y_scale,
                  fmaxf(rect.width * x_scale, 1), fmaxf(rect.height * y_scale, 1)};
}

static void draw_marks(const Layout *layout, Canvas *canvas, Rect map)
{
    const Graph *graph = layout->graph;
    // Boxes that fall on one pixel get one mark, unless they are hot.
    float pixel = layout->height / map.height;
    uint64_t notable = graph->whole / 200;
    Rect last = {0};
    for (uint32_t i = 0; i < layout->box_count; i++) {
        Rect rect = layout->boxes[i].rect;
        const GraphNode *node = graph_node(graph, layout->boxes[i].node);
        if (rect.x == last.x && rect.y < last.y + pixel && node->self <= notable)
            continue;
        last = rect;
        canvas_fill(canvas, to_map(layout, map, rect),
                    color_mix(look_fill(canvas->theme, graph, node), canvas->theme->text, 0.2));
    }
}

static Rect place_map(const Layout *layout, Rect area, Corner corner)
{
    float scale = fminf(MAP_WIDTH / layout->width, MAP_HEIGHT / layout->height);
    float width = roundf(fmaxf(layout->width * scale, MAP_LEAST));
    float height = roundf(fmaxf(layout->height * scale, MAP_LEAST));
    area = rect_inset(area, MARGIN + MAP_PADDING, MARGIN + MAP_PADDING);
    Rect strip = corner == CORNER_TOP_RIGHT ? cut_top(&area, height) : cut_bottom(&area, height);
    return corner == CORNER_BOTTOM_LEFT ? cut_left(&strip, width) : cut_right(&strip, width);
}

Corner minimap_free_corner(const Layout *layout, Camera camera, Rect area)
{
    Corner best = 0;
    float least = INFINITY;
    area.x = area.y = 0;
    for (Corner corner = 0; corner < CORNER_COUNT && layout->box_count > 0; corner++) {
        Rect map = rect_inset(place_map(layout, area, corner), -MARGIN, -MARGIN);
        Rect under = {camera.origin.x + map.x / camera.zoom, camera.origin.y + map.y / camera.zoom,
                      map.width / camera.zoom, map.height / camera.zoom};
        float hidden = 0;
        for (uint32_t i = 0; i < layout->box_count; i++) {
            Rect common = rect_intersect(under, layout->boxes[i].rect);
            hidden += common.width * common.height;
        }
        if (hidden < least) {
            least = hidden;
            best = corner;
        }
    }
    return best;
}

void graph_view_draw_minimap(const Browser *browser, Canvas *canvas, Rect area)
{
    const GraphView *view = browser->views[VIEW_GRAPH];
    const Layout *layout = view->layout;
    Rect whole = {0, 0, layout->width, layout->height};
    Rect sight = rect_intersect(graph_view_sight(browser), whole);
    if (sight.width * sight.height > 0.97F * whole.width * whole.height)
        return;
    Rect map = place_map(layout, area, view->minimap_corner);
    widget_card(canvas, rect_inset(map, -MAP_PADDING, -MAP_PADDING));
    canvas_hotspot(canvas, (Hotspot){map, .action = action_of(ACTION_SEEK, 0)});
    draw_marks(layout, canvas, map);

    const Box *selected = layout_box(layout, browser_selected(browser));
    if (selected)
        canvas_fill(canvas, rect_inset(to_map(layout, map, selected->rect), -1, -1),
                    canvas->theme->text);
    Rect frame = rect_inset(to_map(layout, map, sight), -1, -1);
    canvas_tint(canvas, frame, 0, canvas->theme->accent, 0.1F);
    const Point corners[] = {{frame.x, frame.y},
                             {rect_right(frame), frame.y},
                             {rect_right(frame), rect_bottom(frame)},
                             {frame.x, rect_bottom(frame)},
                             {frame.x, frame.y}};
    canvas_stroke(canvas, corners, G_N_ELEMENTS(corners), 1.2F, canvas->theme->accent);
}
