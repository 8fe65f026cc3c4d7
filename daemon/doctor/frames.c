// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether the system's programs and libraries keep frame pointers. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/doctor/probes.h"
#include "daemon/perf/capture.h"
#include "protocol/tasks.h"

#define ABILITY "frame-pointers"
#define SHELL "/bin/sh"
#define SAMPLES_WANTED 60
#define RATE 1000
#define STEP_MS 20
#define STEPS_MAX 250
/* A shell in its loop is deeper than this, and the C library's frames alone are not. */
#define FRAMES_WANTED 7

struct trial {
	struct gator_sink sink;
	struct gator_tasks *tasks;
	unsigned int samples;
	unsigned int unwound;
};

static void judge(struct trial *trial, const struct gator_sample *sample)
{
	const struct gator_process *process = gator_tasks_process(trial->tasks, sample->pid);
	const uint64_t *frames = sample->data + sample->counters + sample->kernel;
	unsigned int good = 0;

	while (process && good < sample->user && gator_process_find(process, frames[good]))
		good++;
	trial->samples++;
	trial->unwound += good >= FRAMES_WANTED;
}

/* The shell stays on one CPU, so its records are in order. */
static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct trial *trial = container_of(sink, struct trial, sink);
	const struct gator_record *record;

	(void)stream;
	gator_for_each_record(record, records, size) {
		int result = gator_tasks_apply(trial->tasks, record);

		if (result)
			return result;
		if (record->type == GATOR_RECORD_SAMPLE)
			judge(trial, (const struct gator_sample *)record);
	}
	return 0;
}

static void run_shell(int gate, pid_t parent)
{
	cpu_set_t home;
	char go;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	gator_perf_visit(sched_getcpu(), &home);
	if (getppid() == parent && read(gate, &go, 1) == 1)
		execle(SHELL, "sh", "-c", "while :; do i=$((i + 1)); done", NULL,
		       (char *[]){ NULL });
	_exit(1);
}

static bool has_exited(pid_t child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static int sample_shell(const struct gator_perf_machine *machine, pid_t shell, int gate,
			struct trial *trial, struct gator_error *error)
{
	const struct gator_perf_setup setup = { 0 };
	const struct gator_plan plan = {
		.rate = gator_perf_max_rate() < RATE ? gator_perf_max_rate() : RATE,
		.depth = 2 * FRAMES_WANTED,
		.exclude_kernel = true,
		.pids = &shell,
		.pid_count = 1,
		.launched = true,
	};
	struct gator_perf_capture *capture;
	int result = gator_perf_capture_start(&capture, machine, &setup, &plan, error);

	if (result)
		return result;
	if (write(gate, "", 1) != 1)
		result = gator_fail_errno(error, "cannot start " SHELL);
	for (int step = 0; !result && step < STEPS_MAX && trial->samples < SAMPLES_WANTED; step++) {
		uint64_t horizon = gator_now();

		poll(NULL, 0, STEP_MS);
		result = gator_perf_capture_drain(capture, &trial->sink, &horizon, error);
		if (!result && has_exited(shell))
			result = gator_fail(error, -ENOEXEC, "cannot run " SHELL);
	}
	gator_perf_capture_free(capture);
	if (!result && !trial->samples)
		return gator_fail(error, -ENODATA, "the timer took no samples");
	return result;
}

static int run_trial(const struct gator_perf_machine *machine, struct trial *trial,
		     struct gator_error *error)
{
	pid_t parent = getpid(), shell;
	int gate[2], result;

	if (pipe2(gate, O_CLOEXEC))
		return gator_fail_errno(error, "cannot make a pipe");
	shell = fork();
	if (!shell)
		run_shell(gate[0], parent);
	if (shell < 0) {
		result = gator_fail_errno(error, "cannot start " SHELL);
	} else {
		result = sample_shell(machine, shell, gate[1], trial, error);
		kill(shell, SIGKILL);
		waitpid(shell, NULL, 0);
	}
	close(gate[0]);
	close(gate[1]);
	return result;
}

struct gator_finding gator_doctor_frame_pointers(const struct gator_perf_machine *machine)
{
	struct trial trial = { .sink.push = push, .tasks = gator_tasks_new() };
	struct gator_error error = { "out of memory" };
	int result = trial.tasks ? run_trial(machine, &trial, &error) : -ENOMEM;

	if (trial.tasks)
		gator_tasks_free(trial.tasks);
	if (result)
		return gator_finding(ABILITY, GATOR_VERDICT_LIMITED, "mend that, and ask again",
				     "the trial failed: %.400s", error.text);
	if (trial.unwound * 2 > trial.samples)
		return gator_finding(ABILITY, GATOR_VERDICT_OK, "",
				     SHELL
				     " has frame pointers: %u%% of its stacks could be walked",
				     100 * trial.unwound / trial.samples);
	return gator_finding(ABILITY, GATOR_VERDICT_LIMITED,
			     machine->arch == GATOR_PERF_ARCH_ARM ?
				     "build with -marm -fno-omit-frame-pointer, or record with "
				     "--unwind tables" :
				     "build with -fno-omit-frame-pointer, or record with "
				     "--unwind tables",
			     "no frame pointers in " SHELL " or its libraries, so call stacks end "
			     "early in code that was built like them");
}
