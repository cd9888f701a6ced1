#include "core/linux_state.h"

static const char letters[] = "SDTtXZxKWPN"; /* by bit */

TC_COLD bool tc_parse_linux_state(tc_bytes text, unsigned *state)
{
    *state = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *letter = memchr(letters, text.data[i], sizeof letters - 1);
        if (letter) {
            *state |= 1U << (letter - letters);
        } else if (text.data[i] == 'I') {
            *state |= TC_LINUX_IDLE;
        } else if (text.data[i] == '+') {
            *state = *state ? *state : TC_LINUX_PREEMPTED;
        } else if (text.data[i] != 'R' && text.data[i] != '|') {
            *state = TC_LINUX_SLEEPING;
            return false;
        }
    }
    return true;
}

uint8_t *tc_put_linux_state(uint8_t *to, unsigned state)
{
    if (state == TC_LINUX_IDLE || state % TC_LINUX_PREEMPTED == 0) {
        to[0] = state == TC_LINUX_IDLE ? 'I' : 'R';
        to[1] = '+';
        return to + 1 + (state == TC_LINUX_PREEMPTED);
    }
    for (state %= TC_LINUX_PREEMPTED; state; state &= state - 1) {
        *to++ = (uint8_t)letters[__builtin_ctz(state)];
        *to++ = '|';
    }
    return to - 1;
}

static unsigned nearest_to(uint8_t state)
{
    static const uint8_t states[] = {[TC_THREAD_SUSPENDED] = TC_LINUX_STOPPED,
                                     [TC_THREAD_BLOCKED] = TC_LINUX_SLEEPING,
                                     [TC_THREAD_DYING] = TC_LINUX_ZOMBIE,
                                     [TC_THREAD_DEAD] = TC_LINUX_DEAD};
    return state < TC_COUNT_OF(states) ? states[state] : TC_LINUX_SLEEPING;
}

bool tc_set_linux_state(tc_sched *sched, unsigned state)
{
    if (state % TC_LINUX_PREEMPTED == 0)
        sched->state = TC_THREAD_RUNNING;
    else if (state & (TC_LINUX_DEAD | TC_LINUX_EXITING))
        sched->state = TC_THREAD_DEAD;
    else if (state & TC_LINUX_ZOMBIE)
        sched->state = TC_THREAD_DYING;
    else
        sched->state =
            state & (TC_LINUX_STOPPED | TC_LINUX_TRACED) ? TC_THREAD_SUSPENDED : TC_THREAD_BLOCKED;
    return nearest_to(sched->state) != state;
}

unsigned tc_linux_state_of(const tc_record *context_switch)
{
    const tc_arg *arg = tc_find_arg_of_type(context_switch, TC_ARG_STRING);
    unsigned state = 0;
    const bool is_stated = arg && tc_string_equals(arg->name, "linux_state") &&
                           tc_parse_linux_state(tc_string_bytes(arg->value.string), &state);
    return is_stated ? state : nearest_to(context_switch->as.sched.state);
}
