/* How many threads are worth starting. */
#ifndef TC_CLI_PROCESSORS_H
#define TC_CLI_PROCESSORS_H

/* The CPUs that this process may run on; at least 1. */
unsigned available_processors(void);

#endif
