// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Like split, but sixty() and thirty() come from a library that it opens.
 *
 * usage: split_dlopen PATH/libsplit_library.so [MILLIONS]
 */
#include <dlfcn.h>

#include "tests/programs/split.h"

DEFINE_SHARE(ten, 10)

int main(int argc, char **argv)
{
	share_fn *first, *second;
	void *library;

	if (argc < 2)
		errx(2, "name the library");
	library = dlopen(argv[1], RTLD_NOW);
	if (!library)
		errx(1, "%s", dlerror());
	first = dlsym(library, "call_sixty");
	second = dlsym(library, "call_thirty");
	if (!first || !second)
		errx(1, "%s is not the library of split", argv[1]);
	run_rounds(number_argument(argc, argv, 2, 1000), first, second);
	return 0;
}
