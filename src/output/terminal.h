/* Control sequences for output that is redrawn in place. */
#pragma once

#define CLEAR_SCREEN "\033[H\033[2J"
#define CUT_LONG_LINES "\033[?7l"
#define WRAP_LONG_LINES "\033[?7h"
