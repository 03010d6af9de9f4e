#pragma once

/* All of the page but its data. tools/embed-web makes it from web/. */
extern const char page_template[];
