// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * chain MODE MILLISECONDS: spends that much CPU time at the end of a known chain of calls.
 *
 *   sort    main > first > second > qsort > compare > fourth > fifth
 *   thread  the same from a thread's function, in place of main
 *   signal  main > first > await > (a signal) > handler > fourth > fifth
 *   clock   main > first > read_clock > clock_gettime > (the vDSO)
 *   calls   main > first > call_often > brief > briefer, mostly in prologues and epilogues
 *   deep    main > first > descend, 50 times with 2 KB each > fourth > fifth
 *
 * The stack holds the text of SECRET all the while.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "tests/programs/work.h"

#ifdef __cplusplus
#define LINK extern "C" FRAME
#else
#define LINK static FRAME
#endif

/* Arm and Thumb code are mixed, though not in C++, where GCC 12 then fails. */
#if defined(__thumb2__) && !defined(__cplusplus)
#define OTHER_SET __attribute__((target("arm")))
#else
#define OTHER_SET
#endif

#define SECRET "the stack's own secret"

static volatile unsigned long sink;
static volatile sig_atomic_t handled;
static long milliseconds;

LINK unsigned long fifth(unsigned long rounds)
{
	while (rounds--)
		sink += rounds;
	return sink;
}

LINK OTHER_SET unsigned long fourth(unsigned long rounds)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only moves the stack pointer */
	volatile char *scratch = (char *)__builtin_alloca(rounds % 64 + 8);

	scratch[0] = 1;
	return fifth(rounds) + scratch[0];
}

LINK int compare(const void *a, const void *b)
{
	sink += fourth(20000);
	return *(const int *)a - *(const int *)b;
}

LINK void second(void)
{
	int numbers[32];

	for (int i = 0; i < 32; i++)
		numbers[i] = i * 7 % 32;
	qsort(numbers, 32, sizeof(numbers[0]), compare);
	sink += numbers[0];
}

LINK void handler(int number)
{
	sink += fourth(5000000) + number;
	handled = 1;
}

LINK void await(void)
{
	while (!handled)
		sink++;
	handled = 0;
}

LINK void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < 20000; i++)
		sink += clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

LINK unsigned long briefer(unsigned long value)
{
	return value + 1;
}

LINK OTHER_SET unsigned long brief(unsigned long value)
{
	volatile unsigned long local = value;

	return briefer(local) + value;
}

LINK void call_often(void)
{
	for (unsigned long i = 0; i < 500000; i++)
		sink = brief(i);
}

LINK unsigned long descend(int levels)
{
	char room[2048];

	memset(room, levels, sizeof(room));
	__asm__ volatile("" : : "r"(room) : "memory");
	return (levels ? descend(levels - 1) : fourth(2000000)) + room[1];
}

LINK void *first(void *mode)
{
	const struct itimerval soon = { { 0, 0 }, { 0, 1000 } };
	clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	while (clock() < end) {
		if (!strcmp((char *)mode, "signal") && !setitimer(ITIMER_REAL, &soon, NULL))
			await();
		else if (!strcmp((char *)mode, "clock"))
			read_clock();
		else if (!strcmp((char *)mode, "calls"))
			call_often();
		else if (!strcmp((char *)mode, "deep"))
			sink += descend(49);
		else
			second();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	char secret[] = SECRET;
	pthread_t thread;

	if (argc != 3)
		return 2;
	__asm__ volatile("" : : "r"(secret) : "memory");
	milliseconds = strtol(argv[2], NULL, 10);
	signal(SIGALRM, handler);
	if (!strcmp(argv[1], "thread"))
		return pthread_create(&thread, NULL, first, argv[1]) || pthread_join(thread, NULL);
	return first(argv[1]) != NULL;
}
