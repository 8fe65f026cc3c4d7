// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/configuration.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/beside.h"
#include "daemon/log.h"
#include "protocol/io.h"
#include "xml/documents.h"

#define FILE_NAME "configuration.xml"

/* @name is what messages call the file at @path. An empty file is fine where it may be missing. */
static int read_file(struct gator_configuration *configuration, const char *path, const char *name,
		     bool optional, struct gator_error *error)
{
	struct gator_buffer text = { 0 };
	int result = gator_document_read(path, &text, error);

	if (optional && (result == -ENOENT || (!result && !text.end))) {
		result = 0;
	} else if (!result) {
		result = gator_configuration_parse(&configuration->selection, text.data, text.end,
						   error);
		if (result)
			gator_fail(error, result, "%s: %s", name, error->text);
		configuration->given = !result;
	}
	gator_buffer_clear(&text);
	return result;
}

int gator_configuration_load(struct gator_configuration *configuration,
			     const struct gator_options *options, struct gator_error *error)
{
	char path[PATH_MAX], opened[32];
	int fd, result;

	if (options->configuration)
		return read_file(configuration, options->configuration, options->configuration,
				 options->mode == GATOR_MODE_SERVER, error);
	if (options->mode == GATOR_MODE_STDIO)
		return 0;
	fd = gator_beside_open(FILE_NAME, path, error);
	if (fd < 0) {
		if (fd != -ENOENT)
			gator_log("%s", error->text);
		return 0;
	}
	snprintf(opened, sizeof(opened), "/proc/self/fd/%d", fd);
	result = read_file(configuration, opened, path, true, error);
	close(fd);
	if (configuration->given && options->mode == GATOR_MODE_LOCAL)
		gator_log("counters are those of %s", path);
	return result;
}

/* A reader sees the old file or the new, never a part. */
static int replace_file(const char *path, const struct gator_buffer *text,
			struct gator_error *error)
{
	char temporary[PATH_MAX + sizeof(".XXXXXX")];
	struct stat status;
	int fd, result = 0;

	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return gator_fail(error, -EINVAL, "%s is not a regular file", path);
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return gator_fail_errno(error, "cannot write %s", path);
	if (gator_write_all(fd, text->data, text->end) || fchmod(fd, 0644) || fdatasync(fd) ||
	    rename(temporary, path)) {
		result = gator_fail_errno(error, "cannot write %s", path);
		unlink(temporary);
	}
	close(fd);
	return result;
}

int gator_configuration_store(const struct gator_configuration *configuration,
			      const struct gator_options *options, struct gator_error *error)
{
	const char *path = options->configuration;
	struct gator_buffer text = { 0 };
	char beside[PATH_MAX];
	int result = path ? 0 : gator_beside_path(FILE_NAME, beside, error);

	if (!result && gator_configuration_build(&configuration->selection, &text))
		result = gator_no_memory(error);
	if (!result)
		result = replace_file(path ?: beside, &text, error);
	gator_buffer_clear(&text);
	return result;
}
