// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/token.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define RANDOM_BYTES 24
#define TOKEN_MAX 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int gator_token_new(char **token, struct gator_error *error)
{
	unsigned char bytes[RANDOM_BYTES];
	GString *text;

	if (getentropy(bytes, sizeof(bytes)))
		return gator_fail_errno(error, "cannot make a token");
	text = g_string_new(NULL);
	for (size_t i = 0; i < sizeof(bytes); i++)
		g_string_append_printf(text, "%02x", bytes[i]);
	*token = g_string_free(text, FALSE);
	return 0;
}

static int create(const char *path, char **token, struct gator_error *error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	int result = gator_token_new(token, error);
	int fd;

	if (result)
		return result;
	g_mkdir_with_parents(folder, 0700);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return gator_fail_errno(error, "cannot create %s", path);
	if (dprintf(fd, "%s\n", *token) < 0) {
		result = gator_fail_errno(error, "cannot write %s", path);
		unlink(path);
	}
	close(fd);
	return result;
}

static int read_token(int fd, const char *path, char **token, struct gator_error *error)
{
	char text[TOKEN_MAX + 2] = "";
	struct stat status;
	char *word = text;
	ssize_t size;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return gator_fail(error, -EINVAL, "%s is not a regular file", path);
	if (status.st_uid != geteuid())
		return gator_fail(error, -EPERM, "%s belongs to another user", path);
	if (status.st_mode & (S_IRWXG | S_IRWXO))
		return gator_fail(error, -EPERM, "other users have access to %s; run: chmod 600 %s",
				  path, path);
	size = read(fd, text, sizeof(text) - 1);
	if (size < 0)
		return gator_fail_errno(error, "cannot read %s", path);
	if (g_str_has_prefix(word, BYTE_ORDER_MARK))
		word += strlen(BYTE_ORDER_MARK);
	if (size > TOKEN_MAX || memchr(text, 0, size) || !*g_strstrip(word) ||
	    !g_regex_match_simple("^[!-~]+$", word, G_REGEX_RAW, 0))
		return gator_fail(error, -EINVAL,
				  "%s must hold one word of at most %d ASCII characters; "
				  "remove it to have one made",
				  path, TOKEN_MAX);
	*token = g_strdup(word);
	return 0;
}

int gator_token_load(const char *path, char **token, struct gator_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	int result;

	if (fd < 0)
		return errno == ENOENT ? create(path, token, error) :
					 gator_fail_errno(error, "cannot open %s", path);
	result = read_token(fd, path, token, error);
	close(fd);
	return result;
}

bool gator_token_matches(const char *token, const char *given)
{
	/* Where two digests first differ tells nothing of the token. */
	g_autofree char *wanted = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
	g_autofree char *found = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given ?: "", -1);

	return g_str_equal(wanted, found);
}

bool gator_token_authorizes(const char *token, const char *header)
{
	g_auto(GStrv) words = g_strsplit(header ?: "", " ", 2);
	const char *colon;
	gsize size;

	if (g_strv_length(words) != 2 || !*g_strstrip(words[1]))
		return false;
	if (!g_ascii_strcasecmp(words[0], "Bearer"))
		return gator_token_matches(token, words[1]);
	if (g_ascii_strcasecmp(words[0], "Basic") || strlen(words[1]) < 2)
		return false;
	g_base64_decode_inplace(words[1], &size);
	words[1][size] = '\0';
	colon = strchr(words[1], ':');
	return colon && gator_token_matches(token, colon + 1);
}
