/* The formats that hold only a profile. */
#ifndef TC_PARSER_PROFILES_READERS_H
#define TC_PARSER_PROFILES_READERS_H

#include "parser/format.h"

extern const tc_input_format tc_input_cpuprofile;
extern const tc_input_format tc_input_folded;
extern const tc_input_format tc_input_perf;
extern const tc_input_format tc_input_pprof;
extern const tc_input_format tc_input_speedscope;

#endif
