/* Makes a chosen call to the C library fail. The linker sends the project's calls through here,
 * but not those that shared libraries make. */
#ifndef TC_TESTS_SUPPORT_FAULTS_H
#define TC_TESTS_SUPPORT_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum tc_fault_site {
    TC_FAULT_NONE,
    TC_FAULT_ALLOCATION, /* malloc, calloc and realloc */
    TC_FAULT_READ,
    TC_FAULT_PREAD,
    TC_FAULT_WRITE,
    TC_FAULT_ACCESS,
    TC_FAULT_THREAD, /* pthread_create */
} tc_fault_site;

typedef struct tc_fault {
    tc_fault_site site;
    size_t after;   /* how many calls succeed first */
    bool permanent; /* whether later calls fail too */
    int error;      /* the errno value; allocations always give ENOMEM */
} tc_fault;

/* Call both while no other thread runs. Disarming returns whether any call was made to fail. */
void tc_fault_arm(tc_fault fault);
bool tc_fault_disarm(void);

/* How many bytes have been passed to write(). */
size_t tc_bytes_written(void);

#endif
