#include "account.h"
#include "error.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A group that the server only filled in may not exist on this host, and stands for the login group. */
static const char *chosen_group(const struct order *order)
{
    for (guint i = 0; i < order->attributes->len; i++) {
        const struct attribute *attribute = order->attributes->pdata[i];
        if (g_str_equal(attribute->name, "egroup") && attribute->op != ATTRIBUTE_DEFAULT && *attribute->value)
            return attribute->value;
    }
    return NULL;
}

static bool choose_group(struct account *account, const char *name, GError **error)
{
    const struct group *group = getgrnam(name);

    if (!group)
        return refuse_because(error, PBSE_BADGRP, "there is no group %s on this node", name);
    account->gid = group->gr_gid;
    if (account->gid != account->login_gid && !g_strv_contains((const char *const *)group->gr_mem, account->name))
        return refuse_because(error, PBSE_BADGRP, "%s is not in the group %s on this node", account->name, name);
    return geteuid() == 0 || account->gid == getegid() || account->gid == account->login_gid ||
           refuse_because(error, PBSE_BADGRP, "this mom is not root, so it cannot change to the group %s", name);
}

bool account_look_up(struct account *account, const struct order *order, GError **error)
{
    const char *name = order_attribute(order, "euser"), *group = chosen_group(order);
    const struct passwd *user = getpwnam(name);

    if (!user)
        return refuse_because(error, PBSE_BADUSER, "there is no user \"%s\" on this node", name);
    if (geteuid() != 0 && geteuid() != user->pw_uid)
        return refuse_because(error, PBSE_BADUSER, "this mom is not root, so it cannot act for %s", name);
    *account = (struct account){
        .name = g_strdup(user->pw_name),
        .home = g_strdup(user->pw_dir),
        .shell = g_strdup(*user->pw_shell ? user->pw_shell : "/bin/sh"),
        .uid = user->pw_uid,
        .gid = user->pw_gid,
        .login_gid = user->pw_gid,
    };
    return !group || choose_group(account, group, error);
}

void account_clear(struct account *account)
{
    g_free(account->name);
    g_free(account->home);
    g_free(account->shell);
}

bool account_become(const struct account *account, GError **error)
{
    bool is_already = geteuid() == account->uid && (account->uid != 0 || getegid() == account->gid);
    sigset_t none;

    if (!is_already &&
        (initgroups(account->name, account->login_gid) < 0 || setgid(account->gid) < 0 || setuid(account->uid) < 0))
        return fail_errno(error, "cannot become %s", account->name);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return true;
}

void account_add_trouble(GString *trouble, const char *text)
{
    g_string_append_printf(trouble, "%s%s", trouble->len ? "; " : "", text);
}

G_NORETURN static void run_task(const struct account *account, account_task *task, const void *data, int report)
{
    GString *trouble = g_string_new(NULL);
    GError *error = NULL;

    /* What the helper holds is not the user's to have. */
    dup3(report, STDERR_FILENO + 1, O_CLOEXEC);
    closefrom(STDERR_FILENO + 2);
    if (!account_become(account, &error))
        account_add_trouble(trouble, error->message);
    else if (chdir(account->home) == 0 || chdir("/") == 0)
        task(data, trouble);
    dprintf(STDERR_FILENO + 1, "%.*s", PIPE_BUF, trouble->str);
    _exit(trouble->len ? EXIT_FAILURE : EXIT_SUCCESS);
}

bool account_run(const struct account *account, account_task *task, const void *data, GString *trouble)
{
    char text[PIPE_BUF + 1] = "";
    int ends[2] = {-1, -1}, status = -1;
    pid_t child = pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0 ? -1 : fork();

    if (child == 0)
        run_task(account, task, data, ends[1]);
    /* The user can stop the child, and must not be able to halt the shepherd by that. */
    while (child > 0 && waitpid(child, &status, WUNTRACED) > 0 && WIFSTOPPED(status))
        kill(child, SIGKILL);
    if (status != 0)
        account_add_trouble(trouble, read(ends[0], text, PIPE_BUF) > 0 ? text : "work on the files was cut short");
    close(ends[0]);
    close(ends[1]);
    return status == 0;
}
