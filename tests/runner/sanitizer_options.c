/* Criterion ignores a test's exit status once its assertions have passed, and that is how a leak
 * is normally reported. It does notice an abort. */

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look for these names. */
const char *__asan_default_options(void)
{
    return "abort_on_error=1";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:print_stacktrace=1";
}

const char *__tsan_default_options(void)
{
    return "halt_on_error=1";
}
/* NOLINTEND(bugprone-reserved-identifier) */
