// Where the call graph view looks.
#include "gui/views/graph/state.h"

static const float READABLE_ZOOM = 0.8F;
static const float MAX_ZOOM = 3;

Camera camera_centred(Point middle, float zoom, Rect area)
{
    return (Camera){{middle.x - area.width / zoom / 2, middle.y - area.height / zoom / 2}, zoom};
}

Camera camera_fitting(const Layout *layout, Rect area)
{
    float zoom =
        fminf(area.width / fmaxf(layout->width, 1), area.height / fmaxf(layout->height, 1));
    return camera_centred((Point){layout->width / 2, layout->height / 2}, fminf(zoom, 1), area);
}

// Self cost counts most, but the callers that lead to it are worth seeing too.
static double worth_of(const Graph *graph, const GraphNode *node)
{
    double self = graph_share(graph, node->self) - graph_share(graph, node->old_self);
    return fabs(self) + 0.08 * graph_share(graph, node->total) + 0.002;
}

static double worth_in_sight(const Layout *layout, Rect sight)
{
    double worth = 0;
    for (uint32_t i = 0; i < layout->box_count; i++) {
        Rect rect = layout->boxes[i].rect;
        if (rect.x >= sight.x && rect.y >= sight.y && rect_right(rect) <= rect_right(sight) &&
            rect_bottom(rect) <= rect_bottom(sight))
            worth += worth_of(layout->graph, graph_node(layout->graph, layout->boxes[i].node));
    }
    return worth;
}

// Within the layout, or about its middle if that is shorter than the view.
static float keep_within(float start, float length, float layout_length)
{
    return length >= layout_length ? (layout_length - length) / 2
                                   : CLAMP(start, 0, layout_length - length);
}

enum { CANDIDATES = 16, EDGE = 28 };

// The boxes most worth seeing, in no order. Gives how many.
static uint32_t find_candidates(const Layout *layout, const Box *candidates[CANDIDATES])
{
    double worths[CANDIDATES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < layout->box_count; i++) {
        double worth = worth_of(layout->graph, graph_node(layout->graph, layout->boxes[i].node));
        uint32_t slot = 0;
        for (uint32_t j = 1; j < count; j++)
            slot = worths[j] < worths[slot] ? j : slot;
        if (count < CANDIDATES)
            slot = count++;
        else if (worth <= worths[slot])
            continue;
        candidates[slot] = &layout->boxes[i];
        worths[slot] = worth;
    }
    return count;
}

Camera camera_on_hot_part(const Layout *layout, Rect area)
{
    Camera best = camera_fitting(layout, area);
    if (best.zoom >= READABLE_ZOOM * 0.9F)
        return best;
    const Box *candidates[CANDIDATES];
    uint32_t count = find_candidates(layout, candidates);
    Rect sight = {0, 0, area.width / READABLE_ZOOM, area.height / READABLE_ZOOM};
    double most = -1;
    // Try each candidate in each corner of the view, and in the middle of each side.
    for (uint32_t i = 0; i < count; i++) {
        Rect box = rect_inset(candidates[i]->rect, -EDGE, -EDGE);
        for (int place = 0; place < 6; place++) {
            const float heights[] = {0.5F, 0, 1};
            float x = place % 2 ? rect_right(box) - sight.width : box.x;
            float y = box.y - (sight.height - box.height) * heights[place / 2];
            sight.x = keep_within(x, sight.width, layout->width);
            sight.y = keep_within(y, sight.height, layout->height);
            double worth = worth_in_sight(layout, sight);
            if (worth > most) {
                most = worth;
                best = (Camera){{sight.x, sight.y}, READABLE_ZOOM};
            }
        }
    }
    return best;
}

Camera camera_showing(Camera camera, Rect part, Rect area)
{
    Rect sight = {camera.origin.x, camera.origin.y, area.width / camera.zoom,
                  area.height / camera.zoom};
    if (!rect_overlaps(sight, part))
        return camera_centred(rect_middle(part), fmaxf(camera.zoom, READABLE_ZOOM), area);
    part = rect_inset(part, -EDGE, -EDGE);
    camera.origin.x = fminf(fmaxf(sight.x, rect_right(part) - sight.width), part.x);
    camera.origin.y = fminf(fmaxf(sight.y, rect_bottom(part) - sight.height), part.y);
    return camera;
}

Camera camera_zoomed(Camera camera, const Layout *layout, Rect area, Action zoom)
{
    Point at = rect_contains(area, zoom.at) ? zoom.at : rect_middle(area);
    float least = fminf(camera_fitting(layout, area).zoom, 0.25F);
    float wanted = CLAMP(camera.zoom * zoom.amount, least, MAX_ZOOM);
    float change = 1 / camera.zoom - 1 / wanted;
    return (Camera){
        {camera.origin.x + (at.x - area.x) * change, camera.origin.y + (at.y - area.y) * change},
        wanted};
}

Camera camera_clamped(Camera camera, const Layout *layout, Rect area)
{
    const float kept = 0.15F; // of the view
    float width = area.width / camera.zoom;
    float height = area.height / camera.zoom;
    camera.origin.x = CLAMP(camera.origin.x, (kept - 1) * width, layout->width - kept * width);
    camera.origin.y = CLAMP(camera.origin.y, (kept - 1) * height, layout->height - kept * height);
    return camera;
}
