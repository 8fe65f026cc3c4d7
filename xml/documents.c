// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading a document from a file, telling its kind, and the request document. */
#include "xml/documents.h"

#include <fcntl.h>
#include <unistd.h>

#include "xml/tree.h"

#define READ_SIZE 65536

static const char *const roots[] = {
	[GATOR_DOCUMENT_REQUEST] = "request",	[GATOR_DOCUMENT_EVENTS] = "events",
	[GATOR_DOCUMENT_COUNTERS] = "counters", [GATOR_DOCUMENT_CONFIGURATION] = "configurations",
	[GATOR_DOCUMENT_SESSION] = "session",	[GATOR_DOCUMENT_CAPTURED] = "captured",
	[GATOR_DOCUMENT_PMUS] = "pmus",
};

static const char *const subjects[] = {
	[GATOR_DOCUMENT_EVENTS] = "events",
	[GATOR_DOCUMENT_COUNTERS] = "counters",
	[GATOR_DOCUMENT_CONFIGURATION] = "configuration",
	[GATOR_DOCUMENT_DEFAULTS] = "defaults",
	[GATOR_DOCUMENT_CAPTURED] = "captured",
};

static int read_bounded(int fd, const char *path, struct gator_buffer *out,
			struct gator_error *error)
{
	for (size_t total = 0; total <= GATOR_XML_MAX;) {
		void *room = gator_buffer_reserve(out, READ_SIZE);
		ssize_t size;

		if (!room)
			return gator_fail(error, -ENOMEM, "out of memory reading %s", path);
		size = TEMP_FAILURE_RETRY(read(fd, room, READ_SIZE));
		if (size <= 0)
			return size ? gator_fail_errno(error, "cannot read %s", path) : 0;
		out->end += size;
		total += size;
	}
	return gator_fail(error, -EFBIG, "%s is larger than %u MiB", path, GATOR_XML_MAX >> 20);
}

int gator_document_read(const char *path, struct gator_buffer *out, struct gator_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int status;

	if (fd < 0)
		return gator_fail_errno(error, "cannot open %s", path);
	status = read_bounded(fd, path, out, error);
	close(fd);
	return status;
}

int gator_document_kind(const void *text, size_t size, struct gator_error *error)
{
	xmlNode *root = gator_xml_parse(text, size, NULL, error);
	int kind = GATOR_DOCUMENT_OTHER;

	if (!root)
		return -EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (roots[i] && gator_xml_is(root, roots[i]))
			kind = (int)i;
	gator_xml_free(root);
	return kind;
}

int gator_request_build(enum gator_document subject, struct gator_buffer *out)
{
	xmlNode *root = gator_xml_start("request");

	gator_xml_set(root, "type", subjects[subject]);
	return gator_xml_finish(root, out);
}

int gator_request_parse(const void *text, size_t size, struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "request", error);
	char type[64];

	if (!root)
		return -EINVAL;
	gator_xml_require(&reader, root, "type", type, sizeof(type));
	gator_xml_free(root);
	if (reader.status)
		return reader.status;
	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		if (subjects[i] && !strcasecmp(type, subjects[i]))
			return (int)i;
	return gator_fail(error, -EINVAL,
			  "there is no document \"%s\": ask for events, counters, configuration, "
			  "defaults or captured",
			  type);
}
