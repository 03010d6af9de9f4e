/* Control sequences for output that is redrawn in place. */
#pragma once

#define CLEAR_SCREEN "\033[H\033[2J"
