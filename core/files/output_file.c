#include "core/files/output_file.h"

#include "core/files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DRAFT_NAME_ATTEMPTS = 100
};

static tc_status fail(tc_context *context, const char *action)
{
    return tc_fail_system(context, TC_ERR_WRITE, action, errno);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool would_change(const struct stat *target, const struct stat *input)
{
    const bool is_two_way = S_ISCHR(target->st_mode) || S_ISSOCK(target->st_mode);
    return is_same_file(target, input) && !is_two_way;
}

bool tc_would_change(int fd, const char *path)
{
    struct stat target;
    struct stat input;
    const int error = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input);
    return !error && fstat(fd, &target) == 0 && would_change(&target, &input);
}

tc_status tc_protect_input(tc_context *context, const tc_output_file *output,
                           const tc_input_file *input)
{
    if (input && output->exists && would_change(&output->identity, &input->identity))
        return tc_fail(context, TC_ERR_WRITE, "is the input file, which is never overwritten");
    return TC_OK;
}

/* Shares the descriptor, so that its position and append mode hold, as for `>> log`. */
static tc_status open_descriptor(tc_context *context, int fd, const tc_input_file *input,
                                 tc_output_file *output)
{
    output->fd = dup(fd);
    if (output->fd < 0 || fstat(output->fd, &output->identity) != 0)
        return fail(context, "cannot write");
    output->exists = true;
    return tc_protect_input(context, output, input);
}

/* The draft's name does not grow from the target's, which may be as long as names can be. */
static tc_status create_draft(tc_context *context, mode_t mode, tc_output_file *output)
{
    const size_t serial = output->guard ? output->guard->serial : 0;
    for (size_t attempt = 1;; attempt++) {
        char name[80];
        (void)snprintf(name, sizeof name, ".traceconv-%ld-%zu", (long)getpid(),
                       serial * DRAFT_NAME_ATTEMPTS + attempt);
        char *draft = tc_path_beside(output->target, name);
        if (!draft)
            return TC_ERR_MEMORY;
        output->fd = output->guard ? output->guard->create(draft, mode)
                                   : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (output->fd >= 0) {
            output->draft = draft;
            return TC_OK;
        }
        const int error = errno;
        free(draft);
        if (error != EEXIST || attempt == DRAFT_NAME_ATTEMPTS)
            return tc_fail_system(context, TC_ERR_WRITE, "cannot create a file in its folder",
                                  error);
    }
}

/* As far as this user and the file system allow. */
static void copy_ownership(int fd, const struct stat *old)
{
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    /* What the old group could do is not handed to another. */
    if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0)
        mode &= (mode_t)~S_IRWXG | (mode & S_IRWXO) << 3;
    (void)fchmod(fd, mode);
}

static tc_status open_replacement(tc_context *context, const struct stat *old,
                                  tc_output_file *output)
{
    /* Renaming asks only the folder's permission, so the file's own is checked here. */
    if (!(old->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return tc_fail(context, TC_ERR_WRITE, "is read-only");
    if (access(output->target, W_OK) != 0)
        return fail(context, "cannot write");
    TC_TRY(create_draft(context, S_IRUSR | S_IWUSR, output));
    copy_ownership(output->fd, old);
    return TC_OK;
}

static tc_status open_path(tc_context *context, const char *path, const tc_input_file *input,
                           tc_output_file *output)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? create_draft(context, 0666, output)
                               : fail(context, "cannot write");
    output->exists = true;
    output->identity = old;
    TC_TRY(tc_protect_input(context, output, input));

    /* A link under /proc can lead to a file that has no name to rename to. */
    struct stat named;
    if (S_ISREG(old.st_mode) && stat(output->target, &named) == 0 && is_same_file(&old, &named))
        return open_replacement(context, &old, output);
    output->fd = open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
    return output->fd < 0 ? fail(context, "cannot write") : TC_OK;
}

tc_status tc_open_output(tc_context *context, const char *path, const tc_input_file *input,
                         const tc_draft_guard *guard, tc_output_file *output)
{
    *output = (tc_output_file){.guard = guard, .fd = -1};
    if (strcmp(path, "-") == 0)
        return open_descriptor(context, STDOUT_FILENO, input, output);
    output->target = tc_follow_links(path);
    if (!output->target)
        return fail(context, "cannot write");
    const int fd = tc_descriptor_named_by(output->target);
    return fd >= 0 ? open_descriptor(context, fd, input, output)
                   : open_path(context, path, input, output);
}

static void forget_draft(tc_output_file *output)
{
    if (output->guard && output->draft)
        output->guard->forget();
    free(output->draft);
    output->draft = NULL;
}

tc_status tc_finish_output(tc_context *context, tc_output_file *output)
{
    /* A network file system may report a full disk only now. */
    const int fd = output->fd;
    output->fd = -1;
    return fd < 0 || close(fd) == 0 ? TC_OK : fail(context, "cannot write");
}

tc_status tc_commit_output(tc_context *context, tc_output_file *output)
{
    TC_TRY(tc_finish_output(context, output));
    if (output->draft && rename(output->draft, output->target) != 0)
        return fail(context, "cannot move the result into place");
    forget_draft(output);
    return TC_OK;
}

static tc_status back_up(tc_output_file *output)
{
    static const char ending[] = "-old";
    if (!output->draft || !output->exists)
        return TC_OK;
    const size_t room = strlen(output->draft) + sizeof ending;
    char *backup = malloc(room);
    if (!backup)
        return TC_ERR_MEMORY;
    (void)snprintf(backup, room, "%s%s", output->draft, ending);
    if (link(output->target, backup) == 0)
        output->backup = backup;
    else
        free(backup);
    return TC_OK;
}

static void undo_commit(const tc_output_file *output)
{
    if (output->backup)
        (void)rename(output->backup, output->target);
    else if (!output->exists)
        (void)unlink(output->target);
}

tc_status tc_commit_outputs(tc_context *context, tc_output_file *outputs, size_t count,
                            size_t *at_fault)
{
    tc_status status = TC_OK;
    size_t left = count; /* from the last, as a guard forgets them */
    while (left > 0 && (status = back_up(&outputs[left - 1])) == TC_OK &&
           (status = tc_commit_output(context, &outputs[left - 1])) == TC_OK)
        left--;
    *at_fault = left - 1;
    for (size_t i = 0; i < count; i++) {
        if (status != TC_OK && i >= left)
            undo_commit(&outputs[i]);
        if (outputs[i].backup)
            (void)unlink(outputs[i].backup);
        free(outputs[i].backup);
        outputs[i].backup = NULL;
    }
    return status;
}

void tc_close_output(tc_output_file *output)
{
    if (output->fd >= 0)
        (void)close(output->fd);
    if (output->draft)
        (void)unlink(output->draft);
    forget_draft(output);
    free(output->target);
    *output = (tc_output_file){.fd = -1};
}
