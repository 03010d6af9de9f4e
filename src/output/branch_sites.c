#include "output/branch_sites.h"

#include <inttypes.h>

#include "base/percent.h"
#include "base/text.h"
#include "sample/branch_filter.h"

enum { COUNT_WIDTH = 12, TYPE_WIDTH = 9, MISPREDICT_WIDTH = 9, CYCLES_WIDTH = 8 };

static void write_heading(const struct branch_sites *sites, struct buffer *out)
{
    buffer_format(out, "# %" PRIu64 " taken branches, %s\n#\n", sites->total.count,
                  sites->is_exact ? "counted exactly from a trace" : "sampled");
    buffer_format(out, "#  Share %*s  %-*s", COUNT_WIDTH, "Count", TYPE_WIDTH, "Type");
    if (sites->total.judged)
        buffer_padded(out, "Mispred", MISPREDICT_WIDTH);
    if (sites->total.timed)
        buffer_padded(out, "Cycles", CYCLES_WIDTH);
    buffer_text(out, "  Site, then its targets\n");
}

/* The columns that only some recordings have. */
static void write_measures(const struct branch_tally *total, const struct branch_tally *tally,
                           struct buffer *out)
{
    if (tally->judged)
        buffer_format(out, "%*.2f%%", MISPREDICT_WIDTH - 1,
                      percent_of(tally->mispredicted, tally->judged));
    else if (total->judged)
        buffer_repeat(out, ' ', MISPREDICT_WIDTH);
    if (tally->timed)
        buffer_format(out, "%*.1f", CYCLES_WIDTH, branch_tally_mean_cycles(tally));
    else if (total->timed)
        buffer_repeat(out, ' ', CYCLES_WIDTH);
}

static void write_name(const struct code_name *name, bool shows_dso, struct buffer *out)
{
    buffer_text(out, "0x");
    buffer_hex(out, name->address, 0);
    buffer_char(out, ' ');
    code_name_format(out, name->symbol, name->symbol_offset);
    if (shows_dso)
        buffer_format(out, " (%s)", name->dso);
}

static void write_site(const struct branch_sites *sites, const struct branch_site *site,
                       struct buffer *out)
{
    buffer_format(out, "%7.2f%% %*" PRIu64 "  %-*s",
                  percent_of(site->tally.count, sites->total.count), COUNT_WIDTH, site->tally.count,
                  TYPE_WIDTH, branch_kind_name(site->kind));
    write_measures(&sites->total, &site->tally, out);
    buffer_text(out, "  ");
    write_name(&site->name, true, out);
    if (site->source)
        buffer_format(out, "  %s:%" PRIu32, text_base_name(site->source->file), site->source->line);
    buffer_char(out, '\n');

    VECTOR_FOR_EACH (target, &site->targets) {
        buffer_format(out, "%8s %*" PRIu64 "  %*s", "", COUNT_WIDTH, target->count, TYPE_WIDTH, "");
        write_measures(&sites->total, &(struct branch_tally){0}, out);
        buffer_format(out, "  %7.2f%% -> ", percent_of(target->count, site->tally.count));
        write_name(&target->name, target->place.object != site->place.object, out);
        buffer_char(out, '\n');
    }
}

void branch_sites_write_text(const struct branch_sites *sites, struct buffer *out)
{
    write_heading(sites, out);
    VECTOR_FOR_EACH (site, &sites->list)
        write_site(sites, site, out);
}

void branch_targets_write_json(const branch_target_list *targets, struct json *json)
{
    json_begin_array(json, "targets");
    VECTOR_FOR_EACH (target, targets) {
        json_begin_object(json, NULL);
        json_address(json, "to", target->name.address);
        json_string(json, "symbol", target->name.symbol ?: "[unknown]");
        json_unsigned(json, "count", target->count);
        json_end_object(json);
    }
    json_end_array(json);
}

void branch_site_write_json(const struct branch_site *site, struct json *json)
{
    json_begin_object(json, NULL);
    json_address(json, "from", site->name.address);
    json_string(json, "symbol", site->name.symbol ?: "[unknown]");
    json_string(json, "dso", site->name.dso);
    json_string(json, "type", branch_kind_name(site->kind));
    json_unsigned(json, "count", site->tally.count);
    if (site->source) {
        json_string(json, "file", site->source->file);
        json_unsigned(json, "line", site->source->line);
    }
    if (site->tally.judged)
        json_unsigned(json, "mispredicted", site->tally.mispredicted);
    if (site->tally.timed)
        json_real(json, "cycles", branch_tally_mean_cycles(&site->tally), 2);
    branch_targets_write_json(&site->targets, json);
    json_end_object(json);
}

void branch_sites_write_json(const struct branch_sites *sites, struct buffer *out)
{
    struct json json = {out};
    json_begin_array(&json, NULL);
    VECTOR_FOR_EACH (site, &sites->list)
        branch_site_write_json(site, &json);
    json_end_array(&json);
    buffer_char(out, '\n');
}
