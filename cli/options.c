#include "cli/options.h"

#include "cli/commands.h"
#include "cli/edit_options.h"
#include "cli/processors.h"

#include <string.h>

typedef struct parser {
    char **next; /* the arguments left; ends with NULL */
    options *given;
    uint64_t seen; /* a bit for each entry of option_table */
} parser;

static const option *find_by_name(const char *name, size_t length)
{
    for (const option *entry = option_table; entry->name; entry++) {
        if (strlen(entry->name) == length && memcmp(entry->name, name, length) == 0)
            return entry;
    }
    return NULL;
}

static const option *find_by_letter(char letter)
{
    for (const option *entry = option_table; entry->name; entry++) {
        if (entry->letter == letter)
            return entry;
    }
    return NULL;
}

static uint64_t bit_of(const option *entry)
{
    return UINT64_C(1) << (entry - option_table);
}

/* `value` is what was attached to the option, or NULL. */
static bool apply(parser *p, const option *entry, const char *value)
{
    p->seen |= bit_of(entry);
    p->given->current = entry;
    if (!entry->set) {
        if (value)
            return usage_error("--%s takes no value", entry->name);
        *(bool *)((char *)p->given + entry->flag) = true;
        return true;
    }
    if (!value && !*p->next)
        return usage_error("--%s needs %s", entry->name, entry->expected);
    if (!value)
        value = *p->next++;
    if (entry->set(p->given, value))
        return true;
    const char *fault = p->given->fault;
    return usage_error("--%s needs %s, not '%s'%s%s", entry->name, entry->expected,
                       printable(value).text, fault ? ": " : "", fault ? fault : "");
}

/* "--name" or "--name=value" */
static bool parse_long(parser *p, const char *argument)
{
    const char *name = argument + 2;
    const size_t length = strcspn(name, "=");
    const option *entry = find_by_name(name, length);
    if (!entry)
        return usage_error("unknown option '%s'", printable(argument).text);
    return apply(p, entry, name[length] ? name + length + 1 : NULL);
}

/* "-q", "-j2" or "-qj2" */
static bool parse_letters(parser *p, const char *argument)
{
    for (const char *at = argument + 1; *at; at++) {
        const option *entry = find_by_letter(*at);
        if (!entry)
            return usage_error("unknown option '%s'", printable(argument).text);
        if (entry->set)
            return apply(p, entry, at[1] ? at + 1 : NULL);
        apply(p, entry, NULL);
    }
    return true;
}

static bool parse_arguments(parser *p)
{
    options *given = p->given;
    bool only_operands = false;
    while (*p->next && !given->help && !given->version) {
        char *argument = *p->next++;
        if (only_operands || argument[0] != '-' || argument[1] == '\0') {
            given->operands[given->operand_count++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            only_operands = true;
            given->first_operand_is_file = given->operand_count == 0;
        } else if (!(argument[1] == '-' ? parse_long(p, argument) : parse_letters(p, argument))) {
            return false;
        }
    }
    return true;
}

static void choose_command(options *given)
{
    given->command = &commands[0];
    if (given->operand_count == 0 || given->first_operand_is_file)
        return;
    for (const command *entry = commands; entry->run; entry++) {
        if (entry->word && strcmp(entry->word, given->operands[0]) == 0) {
            given->command = entry;
            given->operands++;
            given->operand_count--;
            return;
        }
    }
}

static bool options_suit_command(const parser *p)
{
    const command *chosen = p->given->command;
    for (const option *entry = option_table; entry->name; entry++) {
        if ((p->seen & bit_of(entry)) && !(entry->commands & chosen->id))
            return usage_error("--%s does not apply to %s", entry->name,
                               chosen->word ? chosen->word : "converting");
    }
    return true;
}

bool parse_options(int argc, char **argv, options *given)
{
    char **arguments = argc > 0 ? argv + 1 : argv;
    *given = (options){.operands = arguments, .jobs = available_processors()};
    parser p = {.next = arguments, .given = given};
    if (!parse_arguments(&p))
        return false;
    if (given->help || given->version)
        return true;
    choose_command(given);
    if (given->operand_count == 0)
        return usage_error("no input is given");
    return options_suit_command(&p) && check_selection(&given->selection);
}

void free_options(options *given)
{
    tc_buffer_free(&given->globs);
    tc_buffer_free(&given->shifts);
}
