/* One config's launch in words and pictures. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/explain/explain.h"

static void add_walk(const struct explanation *why, const struct launch_stats *p,
                     struct text *out) {
    const struct walk *walk = &p->walk;
    text_addf(out, "  A thread's share is %s",
              label_count(walk->vectors * walk->width, "element").text);
    if (walk->width > 1)
        text_addf(out, ", as %s of %" PRId64, label_count(walk->vectors, "vector").text,
                  walk->width);
    if (walk->steps > 1)
        text_addf(out, ", in each of %" PRId64 " steps of the loop", walk->steps);
    text_add(out, ".\n");
    if (walk->strides && walk->steps == 1)
        text_add(out, "  The grid covers this size at once, so the loop takes only one step.\n");
    text_addf(out, "  Idle threads, with no element: %" PRId64 ".\n", walk->idle_threads);
    walk_guard(walk, out);
    if (why->lookup->table.contract->scratch_bytes)
        text_add(out, "  Each block then combines its threads' totals, and the last block those of "
                      "all blocks. An idle thread adds the identity.\n");
    text_addf(out, "\nWhich thread touches which elements%s\n",
              walk->width > 1 ? " (in arrays aligned to 128 bytes)" : "");
    walk_picture(walk, out);
}

static void add_tiles(const struct launch_stats *p, struct text *out) {
    const struct step *step = p->trial->plan->steps;
    int64_t covered[3];
    for (int d = 0; d < 3; d++)
        covered[d] = p->grid[d] * step->tile[d];
    if (step->grid[0])
        text_add(out, "  The script fixes this grid, for the tuned size alone.\n");
    else if (covered[0] < p->size.dim[0])
        text_add(out, "  The grid is capped below the size, so the kernel must loop.\n");
    else
        text_addf(out, "  Tiles of %s elements cover %s, %s.\n", label_triple(step->tile).text,
                  label_triple(covered).text,
                  size_equal(size_3d(covered[0], covered[1], covered[2]), p->size)
                      ? "which is the size exactly"
                      : "so the kernel must guard against the excess");
    text_add(out, "  Which thread touches which element is up to the kernel's own source.\n");
}

static void add_grid(const struct explanation *why, const struct launch_stats *p,
                     struct text *out) {
    const struct step *step = p->trial->plan->steps;
    text_addf(out, "\nThe launch for %s\n", size_label(p->size).text);
    if (!p->has_grid && step->block[0])
        text_addf(out, "  Blocks have %s threads.\n", label_triple(step->block).text);
    if (!p->has_grid) {
        text_add(out, "  Imported results give neither the grid nor the indexing.\n");
    } else if (!p->grid_fits) {
        text_add(out, "  It needs more blocks than CUDA allows, so it cannot be launched.\n");
    } else if (!p->blocks) {
        text_add(out, "  There are no elements, so nothing is launched.\n");
    } else {
        char *story = launch_story(why->lookup, p);
        text_addf(out, "  %s of %s: %" PRId64 " in all.\n", label_count(p->blocks, "block").text,
                  label_count(step_threads(step), "thread").text, p->blocks * step_threads(step));
        if (story)
            add_indented(story, 2, out);
        else if (p->has_walk)
            add_walk(why, p, out);
        else
            add_tiles(p, out);
        free(story);
    }
}

static void add_waves(const struct launch_stats *p, struct text *out) {
    const double waves = p->figures[FIGURE_WAVES], last = waves - (ceil(waves) - 1);
    if (waves > 1)
        text_addf(out,
                  ", so this launch runs in %.1f waves: further blocks start as earlier ones end. "
                  "The last wave, or tail, is %.*f%% full",
                  waves, last < 0.01, 100 * last);
    else if (waves > 0)
        text_addf(out, ", and this launch fills %.3g%% of that", 100 * waves);
}

static void add_occupancy(const struct explanation *why, const struct launch_stats *p,
                          struct text *out) {
    text_add(out, "\nHow many threads are resident at once?\n");
    if (p->trial->registers)
        text_addf(out, "  Each thread has %d registers.\n", p->trial->registers);
    if (!p->resident_per_sm) {
        text_add(out, "  Not known: these results do not give the occupancy.\n");
        return;
    }
    text_add(out, "  Each block runs on one of the GPU's multiprocessors, or SMs, as warps: groups "
                  "of 32 threads that take each instruction together.\n");
    text_addf(out, "  An SM holds %s, or %" PRId64 " threads",
              label_count(p->trial->blocks_per_sm, "block").text, p->resident_per_sm);
    if (p->figures[FIGURE_OCCUPANCY] > 0)
        text_addf(out, ": %.0f%% occupancy", 100 * p->figures[FIGURE_OCCUPANCY]);
    text_add(out, ".\n");
    if (!p->resident)
        return;
    text_addf(out, "  The %d SMs hold %" PRId64 " threads at once",
              why->lookup->series.device.sm_count, p->resident);
    add_waves(p, out);
    text_add(out, ".\n");
}

static void add_memory(const struct explanation *why, const struct launch_stats *p,
                       struct text *out) {
    const double *figures = p->figures;
    if (!p->blocks || (!p->array && !(figures[FIGURE_IN_FLIGHT] > 0)))
        return;
    text_add(out, "\nHow does it ask for memory?\n");
    if (p->array)
        text_addf(
            out,
            "  Memory moves in sectors of %d bytes. A full warp's access to `%s` touches %s and "
            "uses %s of those bytes%s.\n  Loads and stores for each element: %s.\n",
            SECTOR_BYTES, p->array, label_count((long long)figures[FIGURE_SECTORS], "sector").text,
            figure_label(FIGURE_SECTOR_USE, figures[FIGURE_SECTOR_USE]).text,
            figures[FIGURE_SECTOR_USE] < 1 ? "" : ", so it is coalesced",
            figure_label(FIGURE_INSTRUCTIONS, figures[FIGURE_INSTRUCTIONS]).text);
    if (!(figures[FIGURE_IN_FLIGHT] > 0))
        return;
    text_addf(out,
              "  The resident threads can have up to %s in flight, that is, on the way to or from "
              "memory.",
              label_bytes(figures[FIGURE_IN_FLIGHT]).text);
    if (why->evidence.enough_bytes > 0) {
        text_add(out, " ");
        evidence_add_enough(&why->evidence, out);
    }
    text_add(out, "\n");
}

void explanation_add_launch(struct explanation *why, const struct launch_stats *launch,
                            struct text *out) {
    add_grid(why, launch, out);
    add_occupancy(why, launch, out);
    add_memory(why, launch, out);
}
