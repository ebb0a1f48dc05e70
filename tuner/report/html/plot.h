/* The axes of a plot for report_plot.html. Positions are percentages from its left and its top. */
#ifndef REPORT_HTML_PLOT_H
#define REPORT_HTML_PLOT_H

#include "base/expand.h"

struct plot {
    struct scope *scope;
    double free_from; /* where the labels of the horizontal axis end so far */
};

struct plot plot_start(struct scope *owner, const char *list, const char *title);
/* From left to right. A label that would touch the one before it on a phone is left out. */
void plot_x_tick(struct plot *plot, double x, const char *text);
void plot_y_tick(struct plot *plot, double y, const char *text);
/* 1, 2 or 5 times a power of ten, of which so many steps reach `highest`. */
double plot_step(double highest, int steps);
/* Marks the vertical axis from 0 in such steps, and returns the value at its top. */
double plot_y_axis(struct plot *plot, double highest, double least_step);

#endif
