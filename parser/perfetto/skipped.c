#include "parser/perfetto/skipped.h"

tc_finding pftrace_skipped_payload(uint64_t number)
{
    switch (number) {
    case 37: /* profile_packet */
    case 54: /* streaming_profile_packet */
    case 56: /* heap_graph */
    case 61: /* module_symbols */
    case 64: /* deobfuscation_mapping */
    case 68: /* smaps_packet */
    case 73: /* memory_tracker_snapshot */
    case 74: /* streaming_allocation */
    case 75: /* streaming_free */
        return TC_FOUND_SKIPPED_PROFILE;
    case 7:   /* sys_stats */
    case 9:   /* process_stats */
    case 38:  /* battery */
    case 40:  /* power_rails */
    case 52:  /* gpu_counter_event */
    case 71:  /* gpu_mem_total_event */
    case 77:  /* android_energy_estimation_breakdown */
    case 91:  /* entity_state_residency */
    case 115: /* kernel_wakelock_data */
    case 118: /* generic_kernel_cpu_freq_event */
    case 119: /* cpu_per_uid_data */
    case 129: /* generic_gpu_frequency_event */
        return TC_FOUND_SKIPPED_STATS;
    case 33:  /* trace_config */
    case 34:  /* ftrace_stats */
    case 35:  /* trace_stats */
    case 45:  /* system_info */
    case 46:  /* trigger */
    case 51:  /* chrome_metadata */
    case 67:  /* cpu_info */
    case 69:  /* service_event */
    case 72:  /* extension_descriptor */
    case 89:  /* trace_uuid */
    case 90:  /* track_event_range_of_interest */
    case 124: /* trace_provenance */
    case 126: /* trace_attributes */
    case 134: /* concurrent_session_event */
        return TC_FOUND_SKIPPED_SERVICE;
    default:
        return TC_FOUND_SKIPPED_PACKET;
    }
}
