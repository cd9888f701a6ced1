/* For sched_getaffinity(), which alone knows what taskset or a container allows. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "cli/processors.h"

#include <sched.h>
#include <unistd.h>

unsigned available_processors(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}
