#include "view/report/report.h"
const struct report_key memory_keys[] = {{0}};
