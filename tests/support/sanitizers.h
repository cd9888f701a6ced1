/* Whether a sanitizer is built in. It multiplies time, and reserves terabytes of address space. */
#ifndef TC_TESTS_SUPPORT_SANITIZERS_H
#define TC_TESTS_SUPPORT_SANITIZERS_H

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TC_IS_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TC_IS_SANITIZED 1
#endif
#endif

#ifndef TC_IS_SANITIZED
#define TC_IS_SANITIZED 0
#endif

#endif
