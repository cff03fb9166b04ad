/* The private machine that the tests run on. */
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAMS "/run/programs"

static const char *const fresh_folders[] = {"/tmp", "/etc"};

static const char *const first_files[][2] = {
    {"/etc/passwd", "root:x:0:0::/tmp:/bin/sh\nalice:x:2000:2000::/tmp:/bin/sh\nbob:x:2001:2001::/tmp:/bin/sh\n"},
    {"/etc/group", "root:x:0:\nalice:x:2000:\nbob:x:2001:\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
    {"/etc/host.conf", "multi on\n"},
    {"/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 head\n10.2.0.1 login\n10.2.0.2 far\n"
                   "10.1.0.1 n01\n10.1.0.2 n02\n10.1.0.3 n03\n10.1.0.4 n04\n10.1.0.5 n05\n"
                   "10.1.0.6 n06\n10.1.0.7 n07\n10.1.0.8 n08\n10.1.0.9 n09\n"},
    {SANDBOX_HOME "/server_name", "head\n"},
};

static const char *const first_environment[][2] = {
    {"PATH", PROGRAMS ":/usr/sbin:/usr/bin:/sbin:/bin"},
    {"PBS_HOME", SANDBOX_HOME},
    {"TZ", "UTC"},
    {"G_DEBUG", "fatal-criticals"},
    {"G_SLICE", "always-malloc"}, /* sanitizers cannot see into GLib's own allocator */
};

void tell_kernel(const char *path, const char *text)
{
    int fd = must(open(path, O_WRONLY), path);

    must(write(fd, text, strlen(text)), path);
    close(fd);
}

static void become_root_of_new_namespaces(void)
{
    g_autofree char *users = g_strdup_printf("0 %u 1", geteuid());
    g_autofree char *groups = g_strdup_printf("0 %u 1", getegid());

    must(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWPID | CLONE_NEWNET),
         "the system tests need user namespaces: unshare");
    tell_kernel("/proc/self/setgroups", "deny");
    tell_kernel("/proc/self/uid_map", users);
    tell_kernel("/proc/self/gid_map", groups);
}

/* Only the child returns. When the first process of a namespace ends, the kernel ends all the others. */
static void become_first_process(void)
{
    pid_t child = must(fork(), "fork");
    int status;

    if (child > 0)
        _exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
}

void sandbox_enter(const char *programs_folder)
{
    become_root_of_new_namespaces();
    become_first_process();
    must(sethostname("head", strlen("head")), "sethostname");
    must(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), "mount /proc");

    /* The build may lie in one of the folders that are about to be covered. */
    must(chdir(programs_folder), programs_folder);
    must(mount("none", "/run", "tmpfs", 0, NULL), "mount /run");
    must(mkdir(PROGRAMS, 0755), PROGRAMS);
    must(mount(".", PROGRAMS, NULL, MS_BIND, NULL), "mount " PROGRAMS);
}

static void reset_environment(void)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (!g_str_has_suffix(*name, "SAN_OPTIONS"))
            g_unsetenv(*name);
    for (size_t i = 0; i < G_N_ELEMENTS(first_environment); i++)
        g_setenv(first_environment[i][0], first_environment[i][1], TRUE);
}

static void reset_network(void)
{
    static const char commands[] = "link set lo up\n"
                                   "route add local 10.0.0.0/8 dev lo\n"
                                   "route add local fd00::/64 dev lo\n";

    must(unshare(CLONE_NEWNET), "unshare");
    tell_kernel("/proc/sys/net/ipv6/ip_nonlocal_bind", "1");

    struct process_outcome outcome = process_wait(process_start((const char *[]){"ip", "-batch", "-", NULL}, commands));
    if (outcome.status != 0)
        give_up("cannot set up the network: %s", outcome.err);
}

void sandbox_begin_test(void)
{
    umask(022);
    for (size_t i = 0; i < G_N_ELEMENTS(fresh_folders); i++)
        must(mount("none", fresh_folders[i], "tmpfs", 0, NULL), fresh_folders[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(first_files); i++)
        file_write(first_files[i][0], first_files[i][1]);
    must(chdir(SANDBOX_HOME), SANDBOX_HOME);
    reset_environment();
    reset_network();
}

void sandbox_end_test(void)
{
    closefrom(STDERR_FILENO + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(fresh_folders); i++)
        must(umount2(fresh_folders[i], MNT_DETACH), fresh_folders[i]);
    release_kept();
}

void file_write(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;

    must(g_mkdir_with_parents(folder, 0755), folder);
    if (!g_file_set_contents(path, text, -1, &error))
        give_up("%s", error->message);
}

const char *file_read(const char *pattern)
{
    GString *all = g_string_new(NULL);
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(found.gl_pathv[i], &text, NULL, NULL))
            g_string_append(all, text);
    }
    globfree(&found);
    return keep(g_string_free(all, FALSE));
}
