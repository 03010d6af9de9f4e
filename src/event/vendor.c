#include "event/vendor.h"

#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#include "base/text.h"

#define LIBRARY "libpfm.so.4"
#define FOR_EACH_FUNCTION(apply) \
    apply(initialize) apply(terminate) apply(strerror) apply(get_os_event_encoding) \
        apply(get_pmu_info) apply(get_event_info) apply(get_event_next) apply(get_event_attr_info)

struct vendor_events {
#define DECLARE(name) __typeof__(pfm_##name) *name;
    FOR_EACH_FUNCTION (DECLARE)
};

struct error *vendor_events_open(struct vendor_events **vendor)
{
    if (*vendor)
        return NULL;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library)
        return error_new("%s; install libpfm4 for vendors' event names", dlerror());
    struct vendor_events pfm;
#define LOAD(name) \
    pfm.name = dlsym(library, "pfm_" #name); \
    if (!pfm.name) \
        return error_new(LIBRARY ": lacks pfm_" #name);
    FOR_EACH_FUNCTION (LOAD)
        int status = pfm.initialize();
    if (status != PFM_SUCCESS)
        return error_new(LIBRARY ": %s", pfm.strerror(status));
    *vendor = memory_copy(&pfm, sizeof pfm);
    return NULL;
}

void vendor_events_free(struct vendor_events *vendor)
{
    vendor->terminate();
    free(vendor);
}

struct error *vendor_events_encode(struct vendor_events *vendor, const char *name,
                                   struct event_attr *attr)
{
    struct perf_event_attr encoded = {.size = sizeof encoded};
    pfm_perf_encode_arg_t argument = {.attr = &encoded, .size = sizeof argument};
    int status = vendor->get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                               PFM_OS_PERF_EVENT, &argument);
    if (status == PFM_ERR_NOTFOUND)
        return error_new("no such event; `perch list` shows those of this machine");
    if (status != PFM_SUCCESS)
        return error_new("libpfm4: %s; `perch list` shows its events", vendor->strerror(status));
    attr->type = encoded.type;
    attr->config = encoded.config;
    attr->config1 = encoded.config1;
    attr->config2 = encoded.config2;
    attr->exclude_user = encoded.exclude_user;
    attr->exclude_kernel = encoded.exclude_kernel;
    return NULL;
}

struct visit {
    struct vendor_events *vendor;
    const char *model;
    vendor_event_visitor *visitor;
    void *context;
};

/* libpfm4 ignores case, and perf's tables have taught users the lower one. */
static void visit_name(const struct visit *visit, char *name, const char *description)
{
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    visit->visitor(visit->context, visit->model, name, description);
    free(name);
}

static void visit_event(const struct visit *visit, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (visit->vendor->get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return;
    bool has_masks = false;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (visit->vendor->get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK) {
            has_masks = true;
            visit_name(visit, text_format("%s.%s", event.name, mask.name), mask.desc);
        }
    }
    if (!has_masks)
        visit_name(visit, text_copy(event.name), event.desc);
}

void vendor_events_visit(struct vendor_events *vendor, vendor_event_visitor *visit, void *context)
{
    for (int number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (vendor->get_pmu_info(number, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int index = pmu.first_event; index >= 0; index = vendor->get_event_next(index))
            visit_event(&(struct visit){vendor, pmu.name, visit, context}, index);
    }
}
