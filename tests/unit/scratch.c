// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tests/unit/scratch.h"

#include <check.h>
#include <unistd.h>

void scratch_enter(void)
{
	g_autofree char *folder = g_dir_make_tmp("gator-test-XXXXXX", NULL);

	ck_assert(folder && !chdir(folder));
}

void scratch_leave(void)
{
	g_autofree char *folder = g_get_current_dir();
	const char *words[] = { "rm", "-rf", "--", folder, NULL };

	ck_assert(strstr(folder, "/gator-test-"));
	g_spawn_sync("/", (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
		     NULL);
}

void scratch_put(const char *path, const char *text)
{
	ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void scratch_expect(const char *path, const char *text)
{
	g_autofree char *content = NULL;

	ck_assert_msg(g_file_get_contents(path, &content, NULL, NULL), "%s is missing", path);
	ck_assert_str_eq(content, text);
}

bool scratch_exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

unsigned int scratch_count(const char *path)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	unsigned int count = 0;

	while (folder && g_dir_read_name(folder))
		count++;
	return count;
}
