#include "hwtrace/path.h"

void path_release(struct path *path)
{
    vector_release(&path->steps);
    vector_release(&path->segments);
}
