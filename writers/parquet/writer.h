/* A table as Parquet: required columns, text in dictionaries, zstd, and statistics. */
#ifndef TC_WRITERS_PARQUET_WRITER_H
#define TC_WRITERS_PARQUET_WRITER_H

#include "writers/tables/tables.h"

tc_row_writer tc_add_parquet_writer;

#endif
