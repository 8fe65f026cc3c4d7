// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/launch.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/keeper.h"
#include "daemon/loop.h"
#include "daemon/user.h"

#define EXIT_NOT_RUN 127

/* From the command to gatord: once when it is ready, and once more if exec fails. */
struct report {
	pid_t pid;
	int result;
	struct gator_error error;
};

void gator_origin_save(struct gator_origin *origin)
{
	origin->priority = getpriority(PRIO_PROCESS, 0);
	getrlimit(RLIMIT_NOFILE, &origin->files);
}

/* Closes every descriptor above standard error but two. */
static int close_others(int first, int second, struct gator_error *error)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;

	if (!folder)
		return gator_fail_errno(error, "cannot list /proc/self/fd");
	while ((entry = readdir(folder))) {
		int fd = atoi(entry->d_name);

		if (fd > STDERR_FILENO && fd != first && fd != second && fd != dirfd(folder))
			close(fd);
	}
	closedir(folder);
	return 0;
}

static int redirect(const struct gator_launch_options *options, struct gator_error *error)
{
	if (!options->foreground) {
		int null = open("/dev/null", O_RDONLY | O_CLOEXEC);

		if (null < 0 || dup2(null, STDIN_FILENO) < 0)
			return gator_fail_errno(error, "cannot open /dev/null");
	}
	if (options->output && (dup2(options->output[0], STDOUT_FILENO) < 0 ||
				dup2(options->output[1], STDERR_FILENO) < 0))
		return gator_fail_errno(error, "cannot redirect the command's output");
	return 0;
}

static int take_user(const char *name, struct gator_error *error)
{
	struct gator_user user;

	if (!name)
		gator_user_find_starter(&user);
	else if (gator_user_find(name, &user, error))
		return -ENOENT;
	return user.uid == geteuid() ? 0 : gator_user_become(&user, error);
}

static int enter_folder(const char *folder, struct gator_error *error)
{
	char path[PATH_MAX];

	if (chdir(folder))
		return gator_fail_errno(error, "cannot enter the folder %s", folder);
	if (getcwd(path, sizeof(path)))
		setenv("PWD", path, 1);
	return 0;
}

static int set_up_command(const struct gator_settings *settings,
			  const struct gator_launch_options *options, struct gator_error *error)
{
	int result;

	if (!options->foreground)
		setsid();
	setpriority(PRIO_PROCESS, 0, options->origin->priority);
	setrlimit(RLIMIT_NOFILE, &options->origin->files);
	result = take_user(settings->user, error);
	if (!result && settings->folder)
		result = enter_folder(settings->folder, error);
	/* In case the keeper is killed. A change of user clears this, so it comes last. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* SIGHUP stays ignored under nohup. */
	for (int number = 1; number < NSIG; number++)
		if (number != SIGHUP)
			signal(number, SIG_DFL);
	return result;
}

/* Returns only if the command was not run. */
static void run_command(int gate, const struct gator_settings *settings,
			const struct gator_launch_options *options)
{
	struct report report = { .pid = getpid() };
	sigset_t none;
	char go;

	report.result = set_up_command(settings, options, &report.error);
	send(gate, &report, sizeof(report), MSG_NOSIGNAL);
	if (report.result || read(gate, &go, 1) != 1)
		return;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(settings->argv[0], settings->argv);
	report.result = gator_fail_errno(&report.error, "cannot run %s", settings->argv[0]);
	send(gate, &report, sizeof(report), MSG_NOSIGNAL);
}

static void run_keeper(int fd, int gate, const struct gator_settings *settings,
		       const struct gator_launch_options *options)
{
	struct report report = { 0 };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* With a name of its own, it survives a killall of gatord. */
	prctl(PR_SET_NAME, "gator-keeper");
	report.result = redirect(options, &report.error) ?: close_others(fd, gate, &report.error);
	if (!report.result && (report.pid = fork()) < 0)
		report.result = gator_fail_errno(&report.error, "cannot start the command");
	if (report.result) {
		send(gate, &report, sizeof(report), MSG_NOSIGNAL);
		return;
	}
	if (report.pid == 0) {
		close(fd);
		run_command(gate, settings, options);
		_exit(EXIT_NOT_RUN);
	}
	close(gate);
	/* Likewise a signal to gatord's process group. */
	setpgid(0, 0);
	gator_keeper_run(fd, report.pid);
}

/* Returns @at_end if the command has closed the gate, by exec or by dying. */
static int read_report(struct gator_launch *launch, int at_end, struct gator_error *error)
{
	struct report report;

	if (read(launch->gate, &report, sizeof(report)) != sizeof(report))
		return at_end ? gator_fail(error, at_end, "the command died while starting") : 0;
	launch->pid = report.pid;
	if (report.result)
		*error = report.error;
	return report.result;
}

int gator_launch_hold(struct gator_launch *launch, const struct gator_settings *settings,
		      const struct gator_launch_options *options, struct gator_error *error)
{
	int keeper[2] = { -1, -1 }, gate[2] = { -1, -1 };
	int result = 0;

	*launch = (struct gator_launch){ .foreground = options->foreground };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, keeper) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate) ||
	    (launch->keeper = fork()) < 0) {
		result = gator_fail_errno(error, "cannot start the command");
		gator_close(&keeper[0]);
	} else if (launch->keeper == 0) {
		run_keeper(keeper[1], gate[1], settings, options);
		_exit(0);
	}
	gator_close(&keeper[1]);
	gator_close(&gate[1]);
	launch->fd = keeper[0];
	launch->gate = gate[0];
	if (!result)
		result = read_report(launch, -ECHILD, error);
	if (result)
		gator_launch_finish(launch);
	return result;
}

int gator_launch_release(struct gator_launch *launch, struct gator_error *error)
{
	int result;

	if (send(launch->gate, "", 1, MSG_NOSIGNAL) != 1)
		result = gator_fail_errno(error, "the command died while starting");
	else
		result = read_report(launch, 0, error);
	gator_close(&launch->gate);
	return result;
}

static void receive(struct gator_launch *launch, int flags)
{
	while (launch->fd >= 0) {
		ssize_t size = recv(launch->fd, &launch->status, sizeof(launch->status), flags);

		if (size < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		/* A keeper that left a request unread; its messages are still to be had. */
		if (size < 0 && errno == ECONNRESET)
			continue;
		if (size <= 0) {
			gator_close(&launch->fd);
			waitpid(launch->keeper, NULL, 0);
			if (!launch->exited)
				launch->status = SIGKILL;
		}
		launch->exited = true;
	}
}

void gator_launch_update(struct gator_launch *launch)
{
	receive(launch, MSG_DONTWAIT);
}

void gator_launch_end(struct gator_launch *launch)
{
	gator_close(&launch->gate);
	gator_launch_update(launch);
	if (launch->fd < 0 || launch->stopped)
		return;
	launch->stopped = !launch->exited;
	if (launch->exited && launch->foreground)
		send(launch->fd, "", 1, MSG_NOSIGNAL);
	shutdown(launch->fd, SHUT_WR);
}

void gator_launch_finish(struct gator_launch *launch)
{
	gator_launch_end(launch);
	receive(launch, 0);
}
