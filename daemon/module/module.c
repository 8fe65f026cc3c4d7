// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/module/module.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/module/describe.h"
#include "daemon/module/settings.h"
#include "protocol/ring.h"

/* The module renews the annotations' budget at each drain. */
#define DRAIN_INTERVAL_MS 100
/* A horizon this close to the present has no more of the backlog waiting behind it. */
#define CAUGHT_UP_NS (2 * GATOR_NS_PER_MS)

struct module_source {
	struct gator_source source;
	struct gatorfs fs;
	/* From start to release. source.fd is the file `rings`. */
	struct gator_buffer changes;
	bool stopped;
	uint64_t *backlog;
	size_t page_size;
	uint32_t ring_size;
	uint32_t cpu_count; /* one above the highest with a ring */
	struct gator_ring_page *rings[GATOR_CPUS_MAX];
};

static struct module_source *module_of(struct gator_source *source)
{
	return container_of(source, struct module_source, source);
}

static int module_describe(struct gator_source *source, struct gator_inventory *inventory,
			   struct gator_error *error)
{
	return gatorfs_describe(&module_of(source)->fs, inventory, error);
}

static int module_prepare(struct gator_source *source, struct gator_plan *plan,
			  struct gator_error *error)
{
	return gatorfs_prepare(&module_of(source)->fs, plan, error);
}

static void module_release(struct gator_source *source)
{
	struct module_source *module = module_of(source);

	/* The settings go back while the open file still keeps other users out. */
	gatorfs_write(&module->fs, "enable", 0);
	gatorfs_restore(&module->fs, &module->changes);
	while (module->cpu_count--) {
		if (module->rings[module->cpu_count])
			munmap(module->rings[module->cpu_count],
			       module->page_size + module->ring_size);
		module->rings[module->cpu_count] = NULL;
	}
	module->cpu_count = 0;
	free(module->backlog);
	module->backlog = NULL;
	close(source->fd);
	source->fd = -1;
}

static uint32_t ring_size_for(const struct gator_plan *plan, size_t page_size)
{
	uint64_t usual = plan->unwind == GATOR_UNWIND_TABLES ? GATOR_RING_SIZE_USER_STATE :
							       GATOR_RING_SIZE_DEFAULT;
	/* The module reserves room for the largest copy of a stack, in one piece. */
	uint32_t least = GATOR_RING_SIZE_MIN * (plan->unwind == GATOR_UNWIND_TABLES ? 2 : 1);
	uint64_t size = plan->ring_pages ? (uint64_t)plan->ring_pages * page_size : usual;

	if (size < least)
		return least;
	return size < GATOR_RING_SIZE_MAX ? size : GATOR_RING_SIZE_MAX;
}

static int enable(struct module_source *module, const struct gator_plan *plan,
		  struct gator_error *error)
{
	struct gator_rings_start request = {
		.version = GATOR_RINGS_VERSION,
		.flags = (plan->exclude_kernel ? GATOR_RINGS_EXCLUDE_KERNEL : 0) |
			 (plan->kernel_annotations ? 0 : GATOR_RINGS_NO_KERNEL_ANNOTATIONS) |
			 (plan->launched ? GATOR_RINGS_FROM_EXEC : 0),
		.ring_size = module->ring_size,
		.pid_count = plan->system_wide ? 0 : plan->pid_count,
		.pids = (uintptr_t)plan->pids,
	};
	char cause[256];
	int code;

	if (plan->unwind == GATOR_UNWIND_TABLES)
		request.flags |= GATOR_RINGS_USER_STATE;
	if (plan->stack_top)
		request.flags |= GATOR_RINGS_STACK_TOP;
	if (plan->module_traces)
		request.flags |= GATOR_RINGS_TRACE;
	if (plan->module_traces && plan->trace == GATOR_TRACE_SNAPSHOT)
		request.flags |= GATOR_RINGS_TRACE_SNAPSHOT;
	if (!ioctl(module->source.fd, GATOR_RINGS_START, &request))
		return 0;
	code = errno;
	gatorfs_read_text(&module->fs, "error", cause, sizeof(cause));
	cause[strcspn(cause, "\n")] = '\0';
	return gator_fail(error, -code, "gator.ko cannot start: %s",
			  cause[0] ? cause : strerror(code));
}

static int map_rings(struct module_source *module, struct gator_error *error)
{
	int64_t left;

	gatorfs_read(&module->fs, "cpu_cores", &left);
	for (uint32_t cpu = 0; left > 0 && cpu < GATOR_CPUS_MAX; cpu++) {
		void *ring =
			mmap(NULL, module->page_size + module->ring_size, PROT_READ | PROT_WRITE,
			     MAP_SHARED, module->source.fd, (off_t)(cpu * GATOR_RING_STRIDE));

		if (ring == MAP_FAILED && errno == ENXIO)
			continue;
		if (ring == MAP_FAILED)
			return gator_fail_errno(error, "cannot map the ring of CPU %u", cpu);
		/* A child that kept the mapping would keep the capture running after we died. */
		madvise(ring, module->page_size + module->ring_size, MADV_DONTFORK);
		module->rings[cpu] = ring;
		module->cpu_count = cpu + 1;
		left--;
	}
	return 0;
}

static int module_start(struct gator_source *source, const struct gator_plan *plan,
			struct gator_error *error)
{
	struct module_source *module = module_of(source);
	int result;

	source->fd = openat(module->fs.fd, "rings", O_RDWR | O_CLOEXEC);
	if (source->fd < 0 && errno == EBUSY)
		return gator_fail(error, -EBUSY, "gator.ko is busy with another capture");
	if (source->fd < 0)
		return gator_fail_errno(error, "cannot open " GATORFS_PATH "/rings");
	source->interval_ms = DRAIN_INTERVAL_MS;
	module->stopped = false;
	module->ring_size = ring_size_for(plan, module->page_size);
	module->backlog = malloc(GATOR_RINGS_READ_SIZE);

	if (module->backlog)
		result = gatorfs_apply(&module->fs, plan, &module->changes, error);
	else
		result = gator_fail(error, -ENOMEM, "no memory to read gator.ko");
	if (!result)
		result = enable(module, plan, error);
	if (!result)
		result = map_rings(module, error);
	if (result)
		module_release(source);
	return result;
}

/* Sets *reached to the module's horizon. */
static int drain_backlog(struct module_source *module, struct gator_sink *sink, uint64_t now,
			 uint64_t *reached)
{
	uint64_t goal = module->stopped ? GATOR_HORIZON_END : now - CAUGHT_UP_NS;
	size_t size;

	do {
		ssize_t length = read(module->source.fd, module->backlog, GATOR_RINGS_READ_SIZE);
		int result;

		if (length < 0)
			return -errno;
		*reached = module->backlog[0];
		size = length - sizeof(*reached);
		result =
			size ? sink->push(sink, GATOR_STREAM_SOURCE, module->backlog + 1, size) : 0;
		if (result)
			return result;
	} while (size && *reached < goal);
	return 0;
}

static int module_drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
			struct gator_error *error)
{
	struct module_source *module = module_of(source);
	uint64_t reached = 0;
	int result = drain_backlog(module, sink, *horizon, &reached);

	for (uint32_t cpu = 0; !result && cpu < module->cpu_count; cpu++) {
		struct gator_ring_page *page = module->rings[cpu];

		if (page)
			result = gator_ring_drain(page, (uint8_t *)page + module->page_size,
						  module->ring_size, sink, GATOR_STREAM_CPU0 + cpu);
	}
	if (result)
		return gator_fail(error, result, "cannot pass on the records of gator.ko: %s",
				  strerror(-result));
	if (reached == GATOR_HORIZON_END && !module->stopped)
		return gator_fail(error, -ECANCELED,
				  "the capture was stopped through " GATORFS_PATH "/enable");
	if (reached < *horizon)
		*horizon = reached;
	return 0;
}

static void module_stop(struct gator_source *source)
{
	struct module_source *module = module_of(source);

	gatorfs_write(&module->fs, "enable", 0);
	module->stopped = true;
}

static void module_destroy(struct gator_source *source)
{
	gatorfs_close(&module_of(source)->fs);
	free(module_of(source));
}

static const struct gator_source_ops module_ops = {
	.name = "module",
	.describe = module_describe,
	.prepare = module_prepare,
	.start = module_start,
	.drain = module_drain,
	.stop = module_stop,
	.release = module_release,
	.destroy = module_destroy,
};

int gator_module_source_new(int module_fd, bool replace, struct gator_source **source,
			    struct gator_error *error)
{
	struct module_source *module = calloc(1, sizeof(*module));
	int result;

	if (!module)
		return gator_fail(error, -ENOMEM, "no memory for the module source");
	result = gatorfs_open(&module->fs, module_fd, replace, error);
	if (result) {
		free(module);
		return result;
	}
	module->source.ops = &module_ops;
	module->source.fd = -1;
	module->page_size = sysconf(_SC_PAGESIZE);
	if (faccessat(module->fs.fd, "rings", F_OK, 0)) {
		module_destroy(&module->source);
		return gator_fail(error, -ENODEV, "the loaded gator module is Arm's, not ours");
	}
	*source = &module->source;
	return 0;
}
