/* Turns the groups that a user wrote into groups that the kernel can schedule. */
#pragma once

#include "event/selection.h"

/*
 * Orders the events from index `first` on and sets their leaders and group sizes. On entry each
 * `leader` holds the number of the written group, counted from 1, or 0.
 *
 * A group is split where its members belong to PMUs that cannot share one. Intel's top-down events
 * are gathered behind `slots`, which must lead them.
 */
void grouping_arrange(struct event_selection *selection, size_t first);
