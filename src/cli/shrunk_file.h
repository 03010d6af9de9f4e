/* A mapped file that someone truncates faults when it is read. That becomes an error message. */
#pragma once

void shrunk_file_catch(void);
