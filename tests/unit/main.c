// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "tests/unit/suite.h"

int main(void)
{
	SRunner *runner;
	int passed;

	/* Check's four seconds are too few under sanitizers on a busy machine. */
	setenv("CK_DEFAULT_TIMEOUT", "120", 0);
	runner = srunner_create(test_suite());
	srunner_run_all(runner, CK_ENV);
	passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
	srunner_free(runner);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
