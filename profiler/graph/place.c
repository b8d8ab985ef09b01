// Gives boxes their coordinates: each as level with its neighbours as its column allows.
#include "profiler/graph/stages.h"

#include "profiler/text.h"

#include <math.h>

enum {
    ROW_PITCH = BOX_HEIGHT + 20, // leaves room for a recursion loop
    MIN_BOX_WIDTH = 174,
    MIN_COMPARED_WIDTH = 200, // a change is longer than a share
    MIN_GAP = 2 * BULLET_MARGIN + SWING,
    MAX_GAP = 260,
    BORDER = 24,
    SWEEPS = 5,
};

static const float LETTER_WIDTH = 8.0F; // generous for a name's font

// Boxes that touch, and so move as one. `sum / weight` is where row 0 would be.
typedef struct {
    double sum;
    double weight;
    uint32_t rows;
} Run;

// Where a box's neighbours in `column` would have it. Costly arcs pull harder, which keeps the
// hot path straight.
static Run pull_on(const Layout *layout, const Box *box, uint32_t column, uint32_t row)
{
    const Graph *graph = layout->graph;
    const double inertia = 0.001;
    double offset = (double)row * ROW_PITCH;
    Run run = {inertia * (box->rect.y - offset), inertia, 1};
    const GraphArcs sides[] = {graph_callers(graph, box->node), graph_callees(graph, box->node)};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (uint32_t i = 0; i < sides[side].count; i++) {
            const GraphArc *arc = sides[side].arcs[i];
            uint32_t other = layout->box_of[side == 0 ? arc->caller : arc->callee];
            if (other < layout->column_start[column] || other >= layout->column_start[column + 1])
                continue;
            double weight = 0.05 + graph_share(graph, arc->cost);
            run.sum += weight * (layout->boxes[other].rect.y - offset);
            run.weight += weight;
        }
    }
    return run;
}

// The least-squares placement that keeps order and pitch, by pooling adjacent violators.
static void level_column(Layout *layout, uint32_t column, uint32_t fixed, Run *runs)
{
    Box *boxes = &layout->boxes[layout->column_start[column]];
    uint32_t rows = layout->column_start[column + 1] - layout->column_start[column];
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        Run run = pull_on(layout, &boxes[row], fixed, row);
        while (count > 0 && runs[count - 1].sum / runs[count - 1].weight > run.sum / run.weight) {
            Run above = runs[--count];
            run = (Run){run.sum + above.sum, run.weight + above.weight, run.rows + above.rows};
        }
        runs[count++] = run;
    }
    uint32_t row = 0;
    for (uint32_t i = 0; i < count; i++) {
        double top = round(runs[i].sum / runs[i].weight);
        for (uint32_t end = row + runs[i].rows; row < end; row++)
            boxes[row].rect.y = (float)(top + (double)row * ROW_PITCH);
    }
}

static void place_rows(Layout *layout)
{
    g_autofree Run *runs = g_new(Run, layout->box_count);
    uint32_t last = layout->column_count - 1;
    for (uint32_t box = 0; box < layout->column_start[1]; box++)
        layout->boxes[box].rect.y = (float)box * ROW_PITCH;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t step = 1; step <= last; step++) {
            if (sweep % 2 == 0)
                level_column(layout, step, step - 1, runs);
            else
                level_column(layout, last - step, last - step + 1, runs);
        }
    }
    float top = INFINITY;
    for (uint32_t box = 0; box < layout->box_count; box++)
        top = fminf(top, layout->boxes[box].rect.y);
    for (uint32_t box = 0; box < layout->box_count; box++) {
        Rect *rect = &layout->boxes[box].rect;
        rect->y += BORDER - top;
        rect->height = BOX_HEIGHT;
        layout->height = fmaxf(layout->height, rect->y + BOX_HEIGHT + BORDER);
    }
}

// The gap to the right of each column. Steep arrows need a wider one to be told apart.
static float *measure_gaps(const Layout *layout)
{
    float *gaps = g_new0(float, layout->column_count);
    for (uint32_t i = 0; i < layout->arrow_count; i++) {
        const GraphArc *arc = layout->arrows[i].arc;
        uint32_t column = MIN(graph_node(layout->graph, arc->caller)->column,
                              graph_node(layout->graph, arc->callee)->column);
        float rise =
            layout_box(layout, arc->caller)->rect.y - layout_box(layout, arc->callee)->rect.y;
        gaps[column] = fmaxf(gaps[column], fabsf(rise));
    }
    for (uint32_t column = 0; column < layout->column_count; column++)
        gaps[column] = roundf(fminf(MIN_GAP + gaps[column] / 10, MAX_GAP));
    return gaps;
}

static float column_width(const Layout *layout, uint32_t column)
{
    size_t longest = 0;
    uint32_t end = layout->column_start[column + 1];
    for (uint32_t box = layout->column_start[column]; box < end; box++) {
        const char *name = graph_node(layout->graph, layout->boxes[box].node)->name;
        g_autofree char *label = text_shorten(name, BOX_NAME_CHARS);
        longest = MAX(longest, text_width(label));
    }
    return fmaxf(layout->graph->compared ? MIN_COMPARED_WIDTH : MIN_BOX_WIDTH,
                 ceilf((float)longest * LETTER_WIDTH) + 2 * BOX_PADDING);
}

void stage_place(Layout *layout)
{
    place_rows(layout);
    g_autofree float *gaps = measure_gaps(layout);
    float x = BORDER;
    for (uint32_t column = 0; column < layout->column_count; column++) {
        float width = column_width(layout, column);
        for (uint32_t box = layout->column_start[column]; box < layout->column_start[column + 1];
             box++) {
            layout->boxes[box].rect.x = x;
            layout->boxes[box].rect.width = width;
        }
        layout->width = x + width + BULLET_MARGIN + SWING;
        x += width + gaps[column];
    }
}
