#include "cli/options.h"

#include "cli/commands.h"
#include "cli/edit_options.h"
#include "cli/processors.h"
#include "cli/suggestion.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long() returns for an operand, and for the first option without a letter. */
enum {
    OPERAND = 1,
    FIRST_LONG_CODE = 256
};

enum {
    DEFAULT_TOP = 10
};

/* The option table, as getopt_long() takes it. */
typedef struct spellings {
    char letters[sizeof "-:" + 2 * MAX_OPTIONS];
    struct option names[MAX_OPTIONS];
} spellings;

static int code_of(const option_entry *entry)
{
    return entry->letter ? entry->letter : FIRST_LONG_CODE + (int)(entry - option_table);
}

static uint64_t bit_of(const option_entry *entry)
{
    return UINT64_C(1) << (entry - option_table);
}

static spellings list_spellings(void)
{
    /* "-" gives operands in their place even with POSIXLY_CORRECT; ":" leaves messages to us. */
    spellings list = {.letters = "-:"};
    char *letter = list.letters + strlen(list.letters);
    for (const option_entry *entry = option_table; entry->name; entry++) {
        /* A flag may come with a value, so that apply() can refuse it by name. */
        list.names[entry - option_table] = (struct option){
            entry->name, entry->set ? required_argument : optional_argument, NULL, code_of(entry)};
        if (entry->letter)
            *letter++ = entry->letter;
        if (entry->letter && entry->set)
            *letter++ = ':';
    }
    return list;
}

/* Refuses the abbreviations that getopt_long() takes, since a new option could break them. */
static const option_entry *find_option(int code, const char *argument)
{
    for (const option_entry *entry = option_table; entry->name; entry++) {
        if (code_of(entry) == code &&
            (argument[1] != '-' || strcspn(argument + 2, "=") == strlen(entry->name)))
            return entry;
    }
    return NULL;
}

/* `value` is NULL if there is none. */
static bool apply(options *given, const option_entry *entry, const char *value)
{
    given->seen |= bit_of(entry);
    given->current = entry;
    if (!entry->set && entry->flag == offsetof(options, has_vs)) {
        if (given->has_vs)
            return usage_error("--vs is given twice");
        given->before_count = given->operand_count;
    }
    if (!entry->set) {
        *(bool *)((char *)given + entry->flag) = true;
        return !value || usage_error("--%s takes no value", entry->name);
    }
    if (!value)
        return usage_error("--%s needs %s", entry->name, entry->expected);
    if (entry->set(given, value))
        return true;
    return usage_error("--%s needs %s, not '%s'%s%s", entry->name, entry->expected,
                       printable(value).text, given->fault ? ": " : "",
                       given->fault ? given->fault : "");
}

static bool parse_arguments(int argc, char **argv, options *given)
{
    const spellings list = list_spellings();
    const char *argument = NULL;
    /* Help and the version end the parsing, after the letters that they came with. */
    while (optind < argc && (argv[optind] == argument || !(given->help || given->version))) {
        argument = argv[optind];
        optarg = NULL;
        const int code = getopt_long(argc, argv, list.letters, list.names, NULL);
        const option_entry *entry = find_option(code == ':' ? optopt : code, argument);
        if (code == -1) { /* at "--" */
            given->first_operand_is_file = given->operand_count == 0;
            while (optind < argc)
                given->operands[given->operand_count++] = argv[optind++];
        } else if (code == OPERAND) {
            given->operands[given->operand_count++] = optarg;
        } else if (!entry) {
            return usage_error("unknown option '%s'", printable(argument).text);
        } else if (!apply(given, entry, code == ':' ? NULL : optarg)) {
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
            given->before_count -= given->before_count > 0;
            return;
        }
    }
}

static bool options_suit_command(const options *given)
{
    const command *chosen = given->command;
    for (const option_entry *entry = option_table; entry->name; entry++) {
        if ((given->seen & bit_of(entry)) && !(entry->commands & chosen->id))
            return usage_error("--%s does not apply to %s", entry->name,
                               chosen->word ? chosen->word : "converting");
    }
    return true;
}

bool parse_options(int argc, char **argv, options *given)
{
    *given = (options){.operands = argv + 1, .jobs = available_processors()};
    if (!parse_arguments(argc, argv, given))
        return false;
    if (given->help || given->version)
        return true;
    choose_command(given);
    given->reading.charts_samples =
        given->reading.prefers_samples && given->command->id == COMMAND_SLOWEST;
    if (given->operand_count == 0)
        return usage_error("no input is given");
    return !refuse_unknown_command(given) && options_suit_command(given) && settle_selection(given);
}

void free_options(options *given)
{
    tc_buffer_free(&given->globs);
    tc_buffer_free(&given->only_globs);
    tc_buffer_free(&given->shifts);
}

const tc_selection *selection_of(const options *given)
{
    return tc_selects_everything(&given->selection) ? NULL : &given->selection;
}

const tc_selection *rows_of(const options *given)
{
    return tc_selects_by(&given->only, TC_BY_NAME) ? &given->only : NULL;
}

size_t top_of(const options *given)
{
    return given->top ? given->top : DEFAULT_TOP;
}
