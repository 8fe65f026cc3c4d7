/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GATOR_TESTS_PROGRAMS_WORK_H
#define GATOR_TESTS_PROGRAMS_WORK_H

#include <err.h>
#include <stdlib.h>

/* A function that keeps its name and its own frame: never inlined, cloned or merged with a twin. */
#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

/* Executes exactly that many instructions, an even number above zero, in the calling function. */
static inline __attribute__((always_inline)) void spin(unsigned long instructions)
{
	/* Going through the stack makes even a leaf set up a frame. */
	volatile unsigned long stored = instructions / 2;
	unsigned long turns = stored;

#if defined(__aarch64__) || defined(__arm__)
	__asm__ volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("1: dec %0\n\tjnz 1b" : "+r"(turns) : : "cc");
#else
#error "no known loop for this architecture"
#endif
}

/* The number in argv[index], or the default where the command line is shorter. */
static inline unsigned long number_argument(int argc, char **argv, int index, unsigned long usual)
{
	unsigned long value;
	char *end;

	if (index >= argc)
		return usual;
	value = strtoul(argv[index], &end, 10);
	if (end == argv[index] || *end)
		errx(2, "'%s' is not a number", argv[index]);
	return value;
}

#endif
