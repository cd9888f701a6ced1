/* The few GCC and Clang extensions that the code relies on. */
#ifndef TC_CORE_COMPILER_H
#define TC_CORE_COMPILER_H

#define TC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For the small steps of a per-record loop, whose state must stay in registers. */
#define TC_INLINE static inline __attribute__((always_inline))
/* For what such a loop calls seldom, and should not have to make room for. */
#define TC_COLD __attribute__((noinline))
/* For such a loop that is spread over many files: takes in all that it calls and is not TC_COLD. */
#define TC_FLATTEN __attribute__((flatten))
#define TC_PRINTF(format_index, first_value)                                                       \
    __attribute__((format(printf, format_index, first_value)))

/* For a loop that waits: leaves the core to its other hardware thread. */
#if defined(__x86_64__)
#define TC_RELAX() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define TC_RELAX() __asm__ volatile("isb")
#else
#define TC_RELAX() ((void)0)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define TC_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TC_ADDRESS_SANITIZER
#endif
#endif

#define TC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__extension__ typedef unsigned __int128 tc_uint128;
__extension__ typedef __int128 tc_int128;

#endif
