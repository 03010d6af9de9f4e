/* What `script` shows of a recording made by `stat record`: every reading, unscaled. */
#pragma once

#include "pipeline/session.h"

struct error *stat_readings_print(struct session *session);
