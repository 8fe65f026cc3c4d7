// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What the module has to withstand, for about half a second each.
 *
 * usage: hostile chains|mappings|forks|scribble|races
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "protocol/ring.h"
#include "tests/programs/work.h"

#define RING_SIZE GATOR_RING_SIZE_MIN

static struct timespec started;

static bool going_on(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (now.tv_sec - started.tv_sec) * 1000 + (now.tv_nsec - started.tv_nsec) / 1000000 <
	       500;
}

static FRAME void spin_with_frame_pointer(uintptr_t fp)
{
	unsigned long turns = 200000;

#if defined(__aarch64__)
	__asm__ volatile("mov x9, x29\n\tmov x29, %1\n1: subs %0, %0, #1\n\tbne 1b\n\tmov x29, x9"
			 : "+r"(turns)
			 : "r"(fp)
			 : "x9", "cc");
#elif defined(__arm__)
	__asm__ volatile("mov ip, fp\n\tmov fp, %1\n1: subs %0, %0, #1\n\tbne 1b\n\tmov fp, ip"
			 : "+r"(turns)
			 : "r"(fp)
			 : "ip", "cc");
#else
	__asm__ volatile(
		"mov %%rbp, %%r11\n\tmov %1, %%rbp\n1: dec %0\n\tjnz 1b\n\tmov %%r11, %%rbp"
		: "+r"(turns)
		: "r"(fp)
		: "r11", "cc");
#endif
}

static void chains(void)
{
	long page = sysconf(_SC_PAGESIZE);
	char *edge = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t loop[8], noise[512];
	const uintptr_t pointers[] = {
		(uintptr_t)&loop[4],
		(uintptr_t)&noise[4],
		1,
		8,
		-8UL,
		-4096UL,
		UINTPTR_MAX / 4 * 3 + 3,
		(uintptr_t)edge + page - sizeof(long),
		(uintptr_t)edge + 2 * page,
	};

	/* A present page, then none, then one that has never been touched. */
	munmap(edge + page + *(volatile char *)edge, page);
	for (size_t i = 0; i < ARRAY_SIZE(loop); i++)
		loop[i] = (uintptr_t)&loop[4];
	while (going_on()) {
		for (size_t i = 0; i < ARRAY_SIZE(noise); i++)
			noise[i] = random() % 8 ? (uintptr_t)&noise[random() % 512] :
						  (uintptr_t)random();
		for (size_t i = 0; i < ARRAY_SIZE(pointers); i++)
			spin_with_frame_pointer(pointers[i]);
	}
}

static void *map_and_unmap(void *unused)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	while (going_on()) {
		size_t size = 1 + random() % 100000;
		void *code = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		if (code == MAP_FAILED)
			err(1, "mmap");
		spin(10000);
		munmap(code, size);
	}
	return unused;
}

static void *fork_and_exec(void *unused)
{
	while (going_on()) {
		pid_t child = fork();

		if (!child && random() % 2)
			execl("/bin/true", "true", NULL);
		if (!child)
			_exit(0);
		random();
		waitpid(child, NULL, 0);
	}
	return unused;
}

static void put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	/* A refusal is as good as success here. */
	if (write(fd, text, 1) < 0 && errno != EINVAL && errno != EBUSY)
		err(1, "%s", path);
	close(fd);
}

static void *open_start_stop(void *unused)
{
	while (going_on()) {
		int buffer = open("/dev/gator/buffer", O_RDONLY);
		char data[300];

		put("/dev/gator/enable", "1");
		put("/dev/gator/annotate", "x");
		put("/dev/gator/enable", random() % 2 ? "0" : "1");
		if (buffer >= 0 && read(buffer, data, sizeof(data)) < 0)
			err(1, "buffer");
		close(buffer);
	}
	return unused;
}

static void in_threads(void *(*work)(void *))
{
	pthread_t threads[3];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			errx(1, "cannot create a thread");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void scribble(void)
{
	struct gator_rings_start start = { .version = GATOR_RINGS_VERSION, .ring_size = RING_SIZE };
	size_t size = sysconf(_SC_PAGESIZE) + RING_SIZE;
	int fd = open("/dev/gator/rings", O_RDWR);
	struct gator_ring_page *page;

	if (fd < 0 || ioctl(fd, GATOR_RINGS_START, &start))
		err(1, "rings");
	if (mmap(NULL, 2 * size, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED)
		errx(1, "more than the ring could be mapped");
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	while (going_on()) {
		uint32_t head = gator_load_acquire(&page->head);

		memset(page, (int)random(), size);
		gator_store_release(&page->tail, head + random() % (2L * RING_SIZE) - RING_SIZE);
		spin(200000);
	}
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	clock_gettime(CLOCK_MONOTONIC, &started);
	if (!strcmp(what, "chains"))
		chains();
	else if (!strcmp(what, "mappings"))
		in_threads(map_and_unmap);
	else if (!strcmp(what, "forks"))
		in_threads(fork_and_exec);
	else if (!strcmp(what, "races"))
		in_threads(open_start_stop);
	else if (!strcmp(what, "scribble"))
		scribble();
	else
		errx(2, "unknown task '%s'", what);
	return 0;
}
