/* --help and manual pages, from the commands' own tables. A NULL command means perch as a whole. */
#pragma once

#include "cli/command.h"

struct error *manual_print_help(const struct command *command);
struct error *manual_print_page(const struct command *command);
