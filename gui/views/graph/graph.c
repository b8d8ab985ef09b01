// The call graph view: what it shows, and what actions do to it.
#include "gui/view.h"
#include "gui/views/graph/state.h"
#include "gui/widgets.h"
#include "profiler/graph/prune.h"

enum { FIRST_SCREEN_FUNCTIONS = 50 };

Camera graph_view_camera(const Browser *browser)
{
    const GraphView *view = browser->views[VIEW_GRAPH];
    return browser->place.camera.zoom > 0 ? browser->place.camera : view->start;
}

Rect graph_view_sight(const Browser *browser)
{
    Camera camera = graph_view_camera(browser);
    Rect area = browser_view_area(browser);
    return (Rect){camera.origin.x, camera.origin.y, area.width / camera.zoom,
                  area.height / camera.zoom};
}

static void clear(void *state)
{
    GraphView *view = state;
    layout_free(view->layout);
    g_free(view->shown);
    g_clear_pointer(&view->pinned, g_hash_table_unref);
}

static void lay_out(Browser *browser, GraphView *view)
{
    const Graph *graph = browser->graph;
    view->revision = browser->revision;
    view->asked = browser->place.threshold;
    view->threshold =
        view->asked >= 0 ? view->asked : prune_threshold_for(graph, FIRST_SCREEN_FUNCTIONS);
    g_free(view->shown);
    view->shown = prune(graph, view->threshold);
    for (uint32_t node = 0; node < graph->nodes->len; node++) {
        if (g_hash_table_contains(view->pinned, graph_node(graph, node)->name))
            prune_reveal(graph, view->shown, node);
    }
    layout_free(view->layout);
    view->layout = layout_new(graph, view->shown);
    view->start_area = (Rect){0};
}

// Lays out the same graph again, and keeps the selected box where it is on the screen.
static void lay_out_in_place(Browser *browser, GraphView *view)
{
    const Box *box = layout_box(view->layout, browser_selected(browser));
    Camera camera = graph_view_camera(browser);
    Rect before = box ? box->rect : (Rect){0};
    bool anchored = box && rect_overlaps(before, graph_view_sight(browser));
    lay_out(browser, view);
    box = layout_box(view->layout, browser_selected(browser));
    browser->place.camera = (Camera){0};
    if (anchored && box) {
        camera.origin.x += box->rect.x - before.x;
        camera.origin.y += box->rect.y - before.y;
        browser->place.camera = camera;
    }
}

static void pin(Browser *browser, GraphView *view, uint32_t node)
{
    g_hash_table_add(view->pinned,
                     (char *)browser_intern(browser, graph_node(browser->graph, node)->name));
}

// The minimap looks for a free corner when the picture jumps, and stays put while it is panned.
static void aim_camera(Browser *browser, GraphView *view)
{
    Place *place = &browser->place;
    Rect area = browser_view_area(browser);
    bool jumped = area.width != view->start_area.width || area.height != view->start_area.height;
    if (jumped) {
        view->start = camera_on_hot_part(view->layout, area);
        view->start_area = area;
    }
    const Box *selected = layout_box(view->layout, browser_selected(browser));
    if (selected && view->followed != place->selected) {
        jumped |= !rect_overlaps(selected->rect, graph_view_sight(browser));
        place->camera = camera_showing(graph_view_camera(browser), selected->rect, area);
    }
    view->followed = place->selected;
    if (place->camera.zoom > 0)
        place->camera = camera_clamped(place->camera, view->layout, area);
    if (jumped)
        view->minimap_corner = minimap_free_corner(view->layout, graph_view_camera(browser), area);
}

static void prepare(Browser *browser)
{
    GraphView *view = browser->views[VIEW_GRAPH];
    Place *place = &browser->place;
    uint32_t selected = browser_selected(browser);
    if (!view->pinned)
        view->pinned = g_hash_table_new(g_str_hash, g_str_equal);
    if (view->focus.name != place->focus.name) {
        view->focus = place->focus;
        view->followed = NULL;
        g_hash_table_remove_all(view->pinned);
    }
    if (view->revision != browser->revision || view->asked != place->threshold)
        lay_out(browser, view);
    if (selected != GRAPH_NONE && !view->shown[selected]) {
        pin(browser, view, selected);
        lay_out(browser, view);
    }

    aim_camera(browser, view);
}

static const Box *nearest_box(const Layout *layout, uint32_t first, uint32_t end, Point to)
{
    const Box *nearest = NULL;
    float least = INFINITY;
    for (const Box *box = &layout->boxes[first]; box < &layout->boxes[end]; box++) {
        Point middle = rect_middle(box->rect);
        float distance = hypotf(middle.x - to.x, middle.y - to.y);
        if (distance < least) {
            least = distance;
            nearest = box;
        }
    }
    return nearest;
}

// Sideways, along the costliest arrow into that column, or failing one to its nearest box.
static const Box *box_beside(const Layout *layout, const Box *from, int direction)
{
    const Graph *graph = layout->graph;
    uint32_t column = graph_node(graph, from->node)->column + direction;
    if (column >= layout->column_count)
        return NULL;
    GraphArcs arcs =
        direction > 0 ? graph_callees(graph, from->node) : graph_callers(graph, from->node);
    for (uint32_t i = 0; i < arcs.count; i++) {
        uint32_t other = direction > 0 ? arcs.arcs[i]->callee : arcs.arcs[i]->caller;
        if (graph_node(graph, other)->column == column && layout_box(layout, other))
            return layout_box(layout, other);
    }
    return nearest_box(layout, layout->column_start[column], layout->column_start[column + 1],
                       rect_middle(from->rect));
}

static void move_selection(Browser *browser, const Layout *layout, Point direction)
{
    const Box *from = layout_box(layout, browser_selected(browser));
    const Box *to = NULL;
    if (!from) {
        to = nearest_box(layout, 0, layout->box_count, rect_middle(graph_view_sight(browser)));
    } else if (direction.x != 0) {
        to = box_beside(layout, from, (int)direction.x);
    } else {
        uint32_t index = layout->box_of[from->node] + (int)direction.y;
        if (index < layout->box_count && layout->boxes[index].rect.x == from->rect.x)
            to = &layout->boxes[index];
    }
    if (to)
        browser_select(browser, graph_node(layout->graph, to->node)->name, false);
}

static void expand(Browser *browser, GraphView *view)
{
    uint32_t node = browser_selected(browser);
    if (node == GRAPH_NONE)
        return;
    GraphArcs callers = graph_callers(browser->graph, node);
    GraphArcs callees = graph_callees(browser->graph, node);
    for (uint32_t i = 0; i < callers.count; i++)
        pin(browser, view, callers.arcs[i]->caller);
    for (uint32_t i = 0; i < callees.count; i++)
        pin(browser, view, callees.arcs[i]->callee);
    lay_out_in_place(browser, view);
}

static void step_threshold(Browser *browser, GraphView *view, int direction)
{
    browser->place.threshold = prune_step(view->threshold, direction);
    if (direction > 0)
        g_hash_table_remove_all(view->pinned);
    if (browser_selected(browser) != GRAPH_NONE)
        pin(browser, view, browser_selected(browser));
    lay_out_in_place(browser, view);
}

static Camera moved_camera(const Browser *browser, const Layout *layout, Action action)
{
    Camera camera = graph_view_camera(browser);
    Rect area = browser_view_area(browser);
    switch (action.kind) {
    case ACTION_PAN:
        camera.origin.x -= action.at.x / camera.zoom;
        camera.origin.y -= action.at.y / camera.zoom;
        return camera;
    case ACTION_PAGE:
        camera.origin.y += (float)action.index * 0.8F * area.height / camera.zoom;
        return camera;
    case ACTION_END:
        if (layout->box_count == 0)
            return camera;
        return camera_showing(
            camera, layout->boxes[action.index < 0 ? 0 : layout->box_count - 1].rect, area);
    case ACTION_SEEK:
        return camera_centred((Point){action.at.x * layout->width, action.at.y * layout->height},
                              camera.zoom, area);
    case ACTION_ZOOM:
        return camera_zoomed(camera, layout, area, action);
    case ACTION_FIT:
        return camera_fitting(layout, area);
    case ACTION_HOTTEST:
        return (Camera){0};
    default:
        return browser->place.camera;
    }
}

static void act(Browser *browser, Action action)
{
    GraphView *view = browser->views[VIEW_GRAPH];
    switch (action.kind) {
    case ACTION_MOVE:
        move_selection(browser, view->layout, action.at);
        break;
    case ACTION_OPEN:
        browser_act(browser, action_on(ACTION_FOCUS, NULL));
        break;
    case ACTION_THRESHOLD:
        step_threshold(browser, view, action.index);
        break;
    case ACTION_EXPAND:
        browser_select(browser, action.name ? action.name : browser->place.selected, true);
        expand(browser, view);
        break;
    case ACTION_MINIMAP:
        view->minimap_hidden = !view->minimap_hidden;
        break;
    default:
        browser->place.camera = moved_camera(browser, view->layout, action);
    }
}

static void draw_tools(const Browser *browser, Canvas *canvas, Rect bar)
{
    const GraphView *view = browser->views[VIEW_GRAPH];
    const char *meaning = "Functions whose total is below this share are hidden";
    widget_caption(canvas, &bar, "Threshold");
    widget_button_left(canvas, &bar,
                       (Button){NULL, ICON_MINUS, action_of(ACTION_THRESHOLD, -1),
                                "Show more functions (<)", .disabled = view->threshold == 0});
    Rect value = cut_left(&bar, 44);
    canvas_hotspot(canvas, (Hotspot){value, .tooltip = meaning});
    canvas_text(canvas, value, style_body(canvas, ALIGN_CENTRE),
                canvas_format(canvas, "%.3g%%", view->threshold * 100));
    widget_button_left(canvas, &bar,
                       (Button){NULL, ICON_PLUS, action_of(ACTION_THRESHOLD, 1),
                                .tooltip = "Show fewer functions (>)"});
    view_zoom_tools(canvas, &bar);
    widget_button_right(
        canvas, &bar,
        (Button){"Hot", .action = {.kind = ACTION_HOTTEST}, .tooltip = "Go to the hot part (h)"});
    widget_button_right(canvas, &bar,
                        (Button){"Map", .action = {.kind = ACTION_MINIMAP},
                                 "Show a minimap when the graph does not fit (m)",
                                 .on = !view->minimap_hidden});
}

static const char *describe(const Browser *browser, Canvas *canvas)
{
    const GraphView *view = browser->views[VIEW_GRAPH];
    g_autofree char *text = prune_describe(browser->graph, view->shown);
    return canvas_format(canvas, "%s", text);
}

const View view_graph = {
    .name = "graph",
    .title = "Graph",
    .state_size = sizeof(GraphView),
    .prepare = prepare,
    .act = act,
    .clear = clear,
    .draw = graph_view_draw,
    .draw_tools = draw_tools,
    .describe = describe,
};
