/* Expands a tally into what a sink takes: flows, or samples that each stand for many. */
#pragma once

#include "hwtrace/synth/samples.h"
#include "hwtrace/synth/tally.h"
#include "pipeline/delivery.h"

void trace_totals_as_flows(const struct tally *tally, struct delivery *delivery, unsigned worker);
void trace_totals_as_samples(const struct tally *tally, const struct sample_recipe *recipe,
                             unsigned worker);
