/* A table as JSON Lines: an object for each row. */
#ifndef TC_WRITERS_JSONL_WRITER_H
#define TC_WRITERS_JSONL_WRITER_H

#include "writers/tables/tables.h"

tc_row_writer tc_add_jsonl_writer;

#endif
