/* A listing as a JSON object. docs/annotate.md gives its members. */
#pragma once

#include "base/json.h"
#include "view/annotate/listing.h"

void listing_write_json(const struct listing *listing, struct json *json);
