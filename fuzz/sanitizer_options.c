/* A conversion allocates a few large tables, and mapping their shadow memory anew each time costs
 * far more than clearing it. */

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer looks for this name */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "clear_shadow_mmap_threshold=16777216";
}
/* NOLINTEND(bugprone-reserved-identifier) */
