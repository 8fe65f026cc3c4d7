// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/sched.h"

#include <linux/binfmts.h>

#include "driver/follow.h"
#include "driver/probes.h"
#include "driver/spaces.h"

pid_t gator_announced[GATOR_ANNOUNCED];

static pid_t *announced(const struct task_struct *task)
{
	return &gator_announced[(u32)task->pid % GATOR_ANNOUNCED];
}

static void write_thread(struct gator_cpu *cpu, const struct task_struct *task, const char *name,
			 enum gator_thread_event event)
{
	struct gator_thread *thread =
		gator_cpu_reserve_event(cpu, sizeof(*thread), GATOR_ROOM_NAMES);
	bool forked = event == GATOR_THREAD_FORK;

	WRITE_ONCE(*announced(task), thread ? task->pid : 0);
	if (!thread)
		return;
	*thread = (struct gator_thread){
		.pid = task->tgid,
		.parent = forked ? current->tgid : 0,
		.parent_tid = forked ? current->pid : 0,
		.event = event,
		.kernel = !!(task->flags & PF_KTHREAD),
	};
	memcpy(thread->name, name, strnlen(name, sizeof(thread->name) - 1));
	gator_cpu_commit(cpu, &thread->head, GATOR_RECORD_THREAD, sizeof(*thread), task->pid);
}

void gator_sched_announce_slow(struct gator_cpu *cpu, struct task_struct *task)
{
	/*
	 * An exiting thread is left alone: its leader may be gone. The leader goes first, since it
	 * names the process and may never run.
	 */
	bool has_leader = task->pid != task->tgid && !(task->flags & PF_EXITING);

	if (!task->pid)
		return;
	if (has_leader && READ_ONCE(*announced(task->group_leader)) != task->tgid)
		write_thread(cpu, task->group_leader, task->group_leader->comm, GATOR_THREAD_NAME);
	write_thread(cpu, task, task->comm, GATOR_THREAD_NAME);
}

static void write_switch(struct gator_cpu *cpu, struct task_struct *next, bool follows_next,
			 enum gator_switch_reason reason)
{
	u32 size = sizeof(struct gator_switch) + cpu->tally_count * sizeof(u64);
	struct gator_switch *change;

	gator_cpu_count(cpu);
	if (follows_next)
		gator_sched_announce(cpu, next);
	change = gator_cpu_reserve_event(cpu, size, GATOR_ROOM_BULK);
	cpu->following = follows_next;
	cpu->running = follows_next ? next->pid : 0;
	if (unlikely(!change))
		return;
	change->reason = reason;
	change->counters = cpu->tally_count;
	gator_cpu_carry(cpu, change->totals);
	gator_cpu_commit(cpu, &change->head, GATOR_RECORD_SWITCH, size, cpu->running);
}

/* At the thread's last switch, after which no sample can bear its number. */
static void write_exit(struct gator_cpu *cpu, struct task_struct *task)
{
	struct gator_record *exit = gator_cpu_reserve_event(cpu, sizeof(*exit), GATOR_ROOM_NAMES);

	WRITE_ONCE(*announced(task), 0);
	if (task->pid == task->tgid)
		gator_spaces_forget(task->tgid);
	if (exit)
		gator_cpu_commit(cpu, exit, GATOR_RECORD_EXIT, sizeof(*exit), task->pid);
}

static void on_switch(void *unused, bool preempted, struct task_struct *previous,
		      struct task_struct *next GATOR_SWITCH_MORE_ARGUMENTS)
{
	unsigned int state = gator_task_state(previous);
	enum gator_switch_reason reason = GATOR_SWITCH_PREEMPT;
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	bool followed, follows_next;

	if (!cpu)
		return;
	followed = cpu->following;
	follows_next = gator_follows(cpu->capture, next);
	if (followed || follows_next) {
		if (!preempted && state != TASK_RUNNING)
			reason = previous->in_iowait ? GATOR_SWITCH_IO : GATOR_SWITCH_SLEEP;
		cpu->switches++;
		gator_cpu_stamp(cpu);
		if (followed)
			gator_sched_announce(cpu, previous);
		write_switch(cpu, next, follows_next, reason);
		if (unlikely(state == TASK_DEAD) && followed)
			write_exit(cpu, previous);
	}
	gator_cpu_leave(cpu, flags);
}

/* Brings the time and the totals up to date, in case the record has to close a gap first. */
static void write_thread_now(struct gator_cpu *cpu, struct task_struct *task, const char *name,
			     enum gator_thread_event event)
{
	gator_cpu_stamp(cpu);
	if (cpu->pending)
		gator_cpu_count(cpu);
	write_thread(cpu, task, name, event);
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return;
	gator_follow_fork(cpu->capture, parent, child);
	if (child->pid == child->tgid)
		gator_spaces_forget(child->tgid);
	if (gator_follows(cpu->capture, child))
		write_thread_now(cpu, child, child->comm, GATOR_THREAD_FORK);
	gator_cpu_leave(cpu, flags);
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	bool awaited;

	if (!cpu)
		return;
	awaited = gator_follow_exec(cpu->capture, task);
	gator_spaces_forget(task->tgid);
	if (gator_follows(cpu->capture, task)) {
		/* What has been counted so far belongs to the old program. */
		gator_cpu_stamp(cpu);
		gator_cpu_count(cpu);
		if (cpu->tally_count && !awaited)
			gator_cpu_write_totals(cpu, GATOR_ROOM_BULK, 0);
		write_thread_now(cpu, task, task->comm, GATOR_THREAD_EXEC);
		/* A thread that calls exec takes over its leader's number. */
		if (awaited || old_pid != task->pid)
			write_switch(cpu, task, true, GATOR_SWITCH_PREEMPT);
	}
	gator_cpu_leave(cpu, flags);
}

static void on_rename(void *unused, struct task_struct *task, const char *name)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return;
	if (gator_follows(cpu->capture, task) && !(task == current && current->in_execve))
		write_thread_now(cpu, task, name, GATOR_THREAD_NAME);
	gator_cpu_leave(cpu, flags);
}

static struct gator_probe probes[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{ "task_rename", on_rename },
	{ "sched_switch", on_switch },
};

int gator_sched_start(struct gator_capture *capture)
{
	memset(gator_announced, 0, sizeof(gator_announced));
	return gator_probes_attach(probes, ARRAY_SIZE(probes));
}

void gator_sched_stop(struct gator_capture *capture)
{
	gator_probes_detach(probes, ARRAY_SIZE(probes));
}
