// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writing a number of rounds to the parameter `spin` spends them under a known chain of calls. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

static unsigned long sink;

/* It makes a call, so that it has a frame on every architecture. */
static noinline void chain_inner(void)
{
	for (unsigned long i = 0; i < 100000; i++)
		WRITE_ONCE(sink, i);
	WRITE_ONCE(sink, ktime_get_real_seconds());
	cond_resched();
}

static noinline void chain_middle(void)
{
	chain_inner();
}

static noinline void chain_outer(void)
{
	chain_middle();
}

static int chain_root(const char *text, const struct kernel_param *parameter)
{
	unsigned int rounds;
	int result = kstrtouint(text, 0, &rounds);

	while (!result && rounds--)
		chain_outer();
	return result;
}

static const struct kernel_param_ops spin_ops = { .set = chain_root };
module_param_cb(spin, &spin_ops, NULL, 0200);

MODULE_DESCRIPTION("A known kernel call chain for gator's tests");
MODULE_LICENSE("Dual MIT/GPL");
