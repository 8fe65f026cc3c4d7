// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/follow.h"

#include <linux/sched/signal.h>

#include "driver/notices.h"
#include "driver/probes.h"

/* The process's number in the first namespace, which the records use; 0 if there is none. */
static pid_t find_process(u32 pid)
{
	struct task_struct *task;
	pid_t tgid;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	tgid = task ? task->tgid : 0;
	rcu_read_unlock();
	return tgid;
}

int gator_follow_init(struct gator_capture *capture, const u32 __user *pids, u32 count)
{
	if (!gator_probe_exists("sched_switch"))
		return gator_refuse(-EOPNOTSUPP, "following processes needs CONFIG_TRACEPOINTS");
	capture->followed = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL);
	if (!capture->followed)
		return -ENOMEM;

	for (u32 i = 0; i < count; i++) {
		pid_t tgid;
		u32 pid;

		if (get_user(pid, pids + i))
			return -EFAULT;
		tgid = find_process(pid);
		if (!tgid)
			return gator_refuse(-ESRCH, "there is no process %u", pid);
		if (!i && (capture->flags & GATOR_RINGS_FROM_EXEC))
			capture->awaited = tgid;
		else
			set_bit(tgid, capture->followed);
	}
	return 0;
}

void gator_follow_uninit(struct gator_capture *capture)
{
	kvfree(capture->followed);
}

int gator_follow_descendants(struct gator_capture *capture)
{
	struct task_struct *process;

	if (!capture->followed)
		return 0;
	/* The list is in order of birth, so a parent is met before its children. */
	rcu_read_lock();
	for_each_process(process)
		if (gator_follows(capture, rcu_dereference(process->real_parent)))
			set_bit(process->tgid, capture->followed);
	rcu_read_unlock();
	return 0;
}
