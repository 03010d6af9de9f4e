/*
 * Processor vendors' event names, from libpfm4. Its tables take 41,000 relocations to load, so it
 * is loaded only when a name is nothing else. It has process-wide state: use one thread.
 */
#pragma once

#include "base/error.h"
#include "sample/attr.h"

struct vendor_events;

/* Does nothing if `*vendor` is already open. */
struct error *vendor_events_open(struct vendor_events **vendor);
void vendor_events_free(struct vendor_events *vendor);
DEFINE_CLEANUP(vendor_events)

/* Sets the type, configs and exclusions for a name such as "INST_RETIRED.ANY" or "skl::X:Y:c=1". */
struct error *vendor_events_encode(struct vendor_events *vendor, const char *name,
                                   struct event_attr *attr);

/* Visits every event of this machine's processors, once for each of its unit masks. */
typedef void vendor_event_visitor(void *context, const char *model, const char *name,
                                  const char *description);
void vendor_events_visit(struct vendor_events *vendor, vendor_event_visitor *visit, void *context);
