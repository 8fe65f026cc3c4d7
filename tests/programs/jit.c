// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* jit [MILLIONS]: spends its time in code that only /tmp/perf-PID.map names. Prints its pid. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/programs/work.h"

/* The linker defines these two for a section whose name is an identifier. */
extern const char template_start[] __asm__("__start_template");
extern const char template_end[] __asm__("__stop_template");

static FRAME __attribute__((section("template"), no_stack_protector, used)) void
compiled(unsigned long instructions)
{
	spin(instructions);
}

int main(int argc, char **argv)
{
	size_t size = template_end - template_start;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "we");
	if (code == MAP_FAILED || !map)
		err(1, "cannot set up");
	memcpy(code, template_start, size);
	__builtin___clear_cache(code, code + size);
	fprintf(map, "%lx %zx made_at_run_time\n", (unsigned long)code, size);
	fclose(map);
	printf("%d\n", getpid());
	for (unsigned long left = number_argument(argc, argv, 1, 1000); left; left--)
		((void (*)(unsigned long))code)(1000000);
	return 0;
}
