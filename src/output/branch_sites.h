/* Branch sites as a table and as JSON. */
#pragma once

#include "base/json.h"
#include "view/branch_sites.h"

void branch_sites_write_text(const struct branch_sites *sites, struct buffer *out);
void branch_sites_write_json(const struct branch_sites *sites, struct buffer *out);
void branch_site_write_json(const struct branch_site *site, struct json *json);

/* The member "targets". */
void branch_targets_write_json(const branch_target_list *targets, struct json *json);
