// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs call_sixty() of each library in turn, closing one before it opens the next, so that
 * libraries of one size come to lie at one address.
 *
 * usage: swap_libraries LIBRARY...
 */
#include <dlfcn.h>

#include "tests/programs/split.h"

int main(int argc, char **argv)
{
	share_fn *first = NULL;

	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		share_fn *work = library ? dlsym(library, "call_sixty") : NULL;

		if (!work || (first && work != first))
			errx(1, "%s did not take the place of the first library", argv[i]);
		first = work;
		work(1000000);
		dlclose(library);
	}
	return 0;
}
