#include "cli/table.h"

#include "cli/messages.h"

static void print_cell(const table *t, const char *text)
{
    (void)fprintf(t->to, t->is_markdown ? "| %s " : "%10s ", text);
}

void start_table(const table *t, const char *title)
{
    (void)fprintf(t->to, t->is_markdown ? "\n### %s\n\n" : "\n%s\n", title);
    for (size_t i = 0; i < t->column_count; i++)
        print_cell(t, t->headings[i]);
    (void)fputs(t->is_markdown ? "| name |\n" : " name\n", t->to);
    for (size_t i = 0; t->is_markdown && i <= t->column_count; i++)
        (void)fputs(i < t->column_count ? "|--:" : "|:--|\n", t->to);
}

static void print_fence(FILE *to, const char *text)
{
    size_t longest = 0;
    for (const char *at = text; *at; at++) {
        const size_t run = strspn(at, "`");
        longest = run > longest ? run : longest;
    }
    for (size_t i = 0; i <= longest; i++)
        (void)putc('`', to);
}

/* Only in a code span is text safe from markup, links and mentions alike. */
static void print_as_code(FILE *to, const char *text)
{
    const char *padding = strchr(text, '`') ? " " : "";
    print_fence(to, text);
    (void)fputs(padding, to);
    for (const char *at = text; *at; at++) {
        if (*at == '|')
            (void)putc('\\', to);
        (void)putc(*at, to);
    }
    (void)fputs(padding, to);
    print_fence(to, text);
}

void print_row(const table *t, const cell *cells, const tc_string *name)
{
    for (size_t i = 0; i < t->column_count; i++)
        print_cell(t, cells[i].text);
    const name_cell shown = name_or(name, "(none)");
    if (!t->is_markdown) {
        (void)fprintf(t->to, " %s\n", shown.text);
        return;
    }
    (void)fputs("| ", t->to);
    print_as_code(t->to, shown.text);
    (void)fputs(" |\n", t->to);
}

void end_table(const table *t, size_t left_out)
{
    if (left_out > 0)
        (void)fprintf(t->to, "%sand %zu more name%s\n", t->is_markdown ? "\n" : "", left_out,
                      plural(left_out));
}
