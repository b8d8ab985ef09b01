// The call graph view's state, shared by the files that change it and draw it.
#pragma once

#include "gui/browser.h"

typedef enum { CORNER_BOTTOM_RIGHT, CORNER_BOTTOM_LEFT, CORNER_TOP_RIGHT, CORNER_COUNT } Corner;

typedef struct {
    Layout *layout;
    bool *shown;
    uint32_t revision; // of the graph that was laid out
    double asked;      // the place's threshold then
    double threshold;  // the one in force, which for THRESHOLD_AUTO is chosen here
    Focus focus;
    GHashTable *pinned;   // interned names that are shown whatever the threshold
    const char *followed; // the selection that the camera last went to
    Camera start;         // the camera until the user moves it
    Rect start_area;      // the view's size when that was chosen
    bool minimap_hidden;
    Corner minimap_corner;
} GraphView;

// The camera in force.
Camera graph_view_camera(const Browser *browser);

// The part of the layout that is in sight.
Rect graph_view_sight(const Browser *browser);

// A camera that shows the whole layout, at no more than full size.
Camera camera_fitting(const Layout *layout, Rect area);

// A camera at which names can be read, over as much of the cost as it can take in.
Camera camera_on_hot_part(const Layout *layout, Rect area);

Camera camera_centred(Point middle, float zoom, Rect area);

// The camera that moves least to bring a part of the layout into sight.
Camera camera_showing(Camera camera, Rect part, Rect area);

Camera camera_zoomed(Camera camera, const Layout *layout, Rect area, Action zoom);

// The nearest camera that has not lost sight of the layout.
Camera camera_clamped(Camera camera, const Layout *layout, Rect area);

// The corner in which the minimap hides the least.
Corner minimap_free_corner(const Layout *layout, Camera camera, Rect area);

void graph_view_draw(const Browser *browser, Canvas *canvas, Rect area);
void graph_view_draw_minimap(const Browser *browser, Canvas *canvas, Rect area);
