/* Everyday recording: slices, instants, counters, and intervals in the manner of signposts.
 *
 * Any thread may use anything here, and records with traceconv_recorder_of_thread(). A category
 * that is NULL or switched off records nothing, and the macro's other arguments are then not
 * evaluated. An event that cannot be recorded counts as dropped.
 *
 * Names are string literals or __func__. They are recognised by address, so the code that holds
 * them must stay loaded while the recording is open. Where a macro ends with `...`, that is a name
 * and optionally a printf format with up to 14 values. The message, cut to 1,023 bytes, becomes the
 * argument "message", or "end_message" at an end. */
#ifndef TRACECONV_MACROS_H
#define TRACECONV_MACROS_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_category traceconv_category;

/* Finds the category of this name, or adds it, switched on. It lasts as long as the recording.
 * Fails, with *category NULL, with TRACECONV_ERR_MEMORY, or TRACECONV_ERR_LIMIT for a name of over
 * 32,000 bytes. */
TRACECONV_API traceconv_status traceconv_category_get(traceconv_recording *recording,
                                                      const char *name,
                                                      traceconv_category **category);

/* Both accept NULL, which is always off. The test is one load, without a lock. */
TRACECONV_API void traceconv_category_switch(traceconv_category *category, bool on);
TRACECONV_API bool traceconv_category_is_on(const traceconv_category *category);

/* Names the calling thread, in place of its pthread name. Fails with TRACECONV_ERR_MEMORY, or
 * TRACECONV_ERR_LIMIT for over 32,000 bytes. */
TRACECONV_API traceconv_status traceconv_trace_name_thread(traceconv_recording *recording,
                                                           const char *name);

/* A slice from here to the end of the block, even if the category is switched off before then. It
 * is a declaration, and there may be one on a line. */
#define TRACECONV_TRACE_SCOPE(category, ...)                                                       \
    TRACECONV_SCOPE_(TRACECONV_JOIN_(traceconv_scope_, __LINE__), category, __VA_ARGS__)

#define TRACECONV_TRACE_INSTANT(category, ...)                                                     \
    TRACECONV_IF_ON_(category, TRACECONV_EVENT_(traceconv_on_, TRACECONV_INSTANT, 0, __VA_ARGS__))

/* `value` is a double, in the series "value". */
#define TRACECONV_TRACE_COUNTER(category, name, value)                                             \
    TRACECONV_IF_ON_(category, traceconv_trace_counter(traceconv_on_, TRACECONV_NAME_(name), value))

/* Intervals may overlap, and end on another thread. An end, or an event within an interval, belongs
 * to the begin with the same category, name and id. Viewers match on category and id alone, so the
 * id in the trace is this one mixed with a hash of the name and the process. */
#define TRACECONV_INTERVAL_BEGIN(category, id, ...)                                                \
    TRACECONV_IF_ON_(category,                                                                     \
                     TRACECONV_EVENT_(traceconv_on_, TRACECONV_ASYNC_BEGIN, id, __VA_ARGS__))
#define TRACECONV_INTERVAL_EVENT(category, id, ...)                                                \
    TRACECONV_IF_ON_(category,                                                                     \
                     TRACECONV_EVENT_(traceconv_on_, TRACECONV_ASYNC_INSTANT, id, __VA_ARGS__))
#define TRACECONV_INTERVAL_END(category, id, ...)                                                  \
    TRACECONV_IF_ON_(category,                                                                     \
                     TRACECONV_EVENT_(traceconv_on_, TRACECONV_ASYNC_END, id, __VA_ARGS__))

/* The id for a name of which only one interval is open at a time. */
#define TRACECONV_INTERVAL_EXCLUSIVE 0u

/* An id that the recording has not given before, and that no pointer gives. Accepts NULL. */
TRACECONV_API uint64_t traceconv_interval_id_new(traceconv_category *category);

/* The id for intervals that concern one object. */
TRACECONV_API uint64_t traceconv_interval_id_of(const void *object);

/* --- What the macros are made of. These record whether or not the category, which is not NULL, is
 * on, and return whether they did. `kind` is that of an instant, a slice's begin or end, or an
 * async event. Names are not copied. --- */

TRACECONV_API bool traceconv_trace_event(traceconv_category *category, traceconv_event_kind kind,
                                         uint64_t id, const char *name);
TRACECONV_API bool traceconv_trace_message(traceconv_category *category, traceconv_event_kind kind,
                                           uint64_t id, const char *name, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
TRACECONV_API bool traceconv_trace_counter(traceconv_category *category, const char *name,
                                           double value);

/* *scope is NULL if no slice was begun. */
static inline void traceconv_end_scope_(traceconv_category *const *scope)
{
    if (*scope)
        (void)traceconv_trace_event(*scope, TRACECONV_SLICE_END, 0, "");
}

#define TRACECONV_SCOPE_(scope, category, ...)                                                     \
    __attribute__((cleanup(traceconv_end_scope_))) traceconv_category *scope = (category);         \
    (scope) = traceconv_category_is_on(scope) &&                                                   \
                      TRACECONV_EVENT_(scope, TRACECONV_SLICE_BEGIN, 0, __VA_ARGS__)               \
                  ? (scope)                                                                        \
                  : NULL

#define TRACECONV_IF_ON_(category, call)                                                           \
    do {                                                                                           \
        traceconv_category *const traceconv_on_ = (category);                                      \
        if (traceconv_category_is_on(traceconv_on_))                                               \
            (void)(call);                                                                          \
    } while (0)

/* Compiles only for text that never moves or changes. */
#ifdef __cplusplus
extern "C++" {
char traceconv_is_const_(const char *);
int traceconv_is_const_(char *);
}
#define TRACECONV_NAME_(name)                                                                      \
    __extension__({                                                                                \
        __attribute__((unused)) constexpr const char *traceconv_literal_ = (name);                 \
        static_assert(sizeof traceconv_is_const_(name) == 1, "a name is a literal or __func__");   \
        traceconv_literal_;                                                                        \
    })
#else
#define TRACECONV_NAME_(name)                                                                      \
    __extension__({                                                                                \
        __attribute__((unused)) static const char *const traceconv_literal_ = (name);              \
        _Static_assert(__builtin_constant_p(name) ||                                               \
                           __builtin_types_compatible_p(__typeof__(&(name)), const char(*)[]),     \
                       "a name is a literal or __func__");                                         \
        traceconv_literal_;                                                                        \
    })
#endif

/* Picks the function by whether anything follows the name. */
#define TRACECONV_EVENT_(category, kind, id, ...)                                                  \
    ((void)TRACECONV_NAME_(TRACECONV_FIRST_(__VA_ARGS__, ~)),                                      \
     TRACECONV_PICK_(traceconv_trace_event, traceconv_trace_message,                               \
                     __VA_ARGS__)(category, kind, id, __VA_ARGS__))
#define TRACECONV_FIRST_(first, ...) first
#define TRACECONV_PICK_(one, m, ...)                                                               \
    TRACECONV_17TH_(__VA_ARGS__, m, m, m, m, m, m, m, m, m, m, m, m, m, m, m, one, ~)
#define TRACECONV_17TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define TRACECONV_JOIN_(a, b) TRACECONV_PASTE_(a, b)
#define TRACECONV_PASTE_(a, b) a##b

#ifdef __cplusplus
}
#endif

#endif
