#include "profiler/graph/prune.h"

#include "profiler/graph/label.h"

static const double STEPS[] = {0,    0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01,
                               0.02, 0.03,   0.05,   0.1,    0.2,   0.3,   0.5};

static bool is_hot(const Graph *graph, uint32_t index, double threshold)
{
    const GraphNode *node = graph_node(graph, index);
    return graph_share(graph, MAX(node->total, node->old_total)) >= threshold;
}

double prune_threshold_for(const Graph *graph, uint32_t count)
{
    for (size_t step = 0; step < G_N_ELEMENTS(STEPS); step++) {
        uint32_t hot = 0;
        for (uint32_t node = 0; node < graph->nodes->len; node++)
            hot += is_hot(graph, node, STEPS[step]);
        // In a flat profile one step can take nearly everything; too many is the lesser evil.
        if (hot <= count)
            return step > 0 && hot < count / 8 ? STEPS[step - 1] : STEPS[step];
    }
    return STEPS[G_N_ELEMENTS(STEPS) - 1];
}

double prune_step(double threshold, int direction)
{
    double below = 0;
    for (size_t step = 0; step < G_N_ELEMENTS(STEPS); step++) {
        if (direction > 0 && STEPS[step] > threshold)
            return STEPS[step];
        if (STEPS[step] < threshold)
            below = STEPS[step];
    }
    return direction > 0 ? threshold : below;
}

// A caller in the column to the left: one that is shown if there is one, else the costliest.
static uint32_t parent_of(const Graph *graph, const bool *shown, uint32_t node)
{
    uint32_t parent = GRAPH_NONE;
    GraphArcs callers = graph_callers(graph, node);
    for (uint32_t i = 0; i < callers.count; i++) {
        uint32_t caller = callers.arcs[i]->caller;
        if (graph_node(graph, caller)->column + 1 != graph_node(graph, node)->column)
            continue;
        if (shown[caller])
            return caller;
        if (parent == GRAPH_NONE)
            parent = caller;
    }
    return parent;
}

void prune_reveal(const Graph *graph, bool *shown, uint32_t node)
{
    do {
        shown[node] = true;
        node = parent_of(graph, shown, node);
    } while (node != GRAPH_NONE && !shown[node]);
}

bool *prune(const Graph *graph, double threshold)
{
    bool *shown = g_new0(bool, graph->nodes->len + 1);
    for (uint32_t node = 0; node < graph->nodes->len; node++)
        shown[node] = is_hot(graph, node, threshold);
    for (uint32_t node = 0; node < graph->nodes->len; node++) {
        if (is_hot(graph, node, threshold))
            prune_reveal(graph, shown, node);
    }
    return shown;
}

char *prune_describe(const Graph *graph, const bool *shown)
{
    uint32_t all = graph->nodes->len;
    uint32_t hidden = 0;
    uint64_t cost = 0;
    for (uint32_t node = 0; node < all; node++) {
        if (!shown[node]) {
            hidden++;
            cost += graph_node(graph, node)->self;
        }
    }
    if (hidden == 0)
        return all == 1 ? g_strdup("1 function")
                        : g_strdup_printf("All %s functions shown", label_count(all).text);
    return g_strdup_printf("%s of %s functions hidden, with %s of the cycles",
                           label_count(hidden).text, label_count(all).text,
                           label_share(graph_share(graph, cost)).text);
}
