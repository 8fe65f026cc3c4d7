// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Names to look up: C++, Rust, inlined functions and a call through the PLT. It is never run.
 * The labels mark addresses for the tests.
 */
#include <stdio.h>

#include "tests/programs/work.h"

#define LABEL(name) __asm__ volatile(".globl " name "\n" name ": nop")

namespace shapes
{
template <typename T> struct Grid {
	static FRAME T area(T side)
	{
		return side * side;
	}
};
} // namespace shapes

FRAME int old_rust(int n) __asm__("_ZN5crate6module4work17h0123456789abcdefE");
FRAME int new_rust(int n) __asm__("_RNvNtCs1234_5crate6module4play");

int old_rust(int n)
{
	return n + 1;
}

int new_rust(int n)
{
	return n + 2;
}

extern "C" {
static inline __attribute__((always_inline)) void innermost(void)
{
	LABEL("in_innermost");
}

static inline __attribute__((always_inline)) void middle(void)
{
	LABEL("in_middle");
	innermost();
}

FRAME void holder(void)
{
	LABEL("in_holder");
	middle();
}
}

int main(int argc, char **argv)
{
	holder();
	puts(argv[0]);
	return shapes::Grid<int>::area(old_rust(new_rust(argc)));
}
