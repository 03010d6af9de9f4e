/* A profile's quality, for people and for programs. */
#pragma once

#include "base/json.h"
#include "view/quality.h"

/* The few lines that matter, or nothing if all is well. */
void quality_summary(struct buffer *out, const struct quality *quality);

void quality_table(struct buffer *out, const struct quality *quality);
void quality_json(struct json *json, const char *key, const struct quality *quality);

/* Logs the summary and any damage to the recording. It replaces session_explain_problems. */
void quality_explain(struct session *session, struct quality_tally *tally);
