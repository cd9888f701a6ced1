/* The reader of Perfetto's protobuf format. */
#ifndef TC_PARSER_PERFETTO_READER_H
#define TC_PARSER_PERFETTO_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_perfetto;

#endif
